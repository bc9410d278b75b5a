#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace afk {

struct ShellToken {
  enum class Kind : std::uint8_t {
    word,
    /// A line's end, a bracket, `;`, `&`, `|`, or several of them that go together.
    separator,
    /// With its target.
    redirection,
    redirection_into_a_file,
  };

  Kind kind = Kind::word;
  /// As it stands in the text, and pointing into it.
  std::string_view source;
  /// Without its quotes, and with "$()" for each substitution.
  std::string value;
  /// What those substitutions run, one line's end after each.
  std::vector<ShellToken> inner;
};

/// How deep substitutions are read. The word "?" stands for all that lies deeper, and for the rest of the text.
constexpr int deepest_shell = 16;

/// Comments and here-documents are left out, and nothing is expanded. `depth` is how deep the text itself lies.
std::vector<ShellToken> shell_tokens(std::string_view text, int depth = 0);

}  // namespace afk
