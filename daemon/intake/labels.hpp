#pragma once

// How the per-task lines and keys are spelled.

#include <cstdint>
#include <optional>
#include <string_view>

namespace afk {

enum class Label : std::uint8_t {
  blocked_by,
  /// "Dependencies" and the like, which list libraries as often as tasks.
  dependencies,
  status,
  verify,
  timeout,
  agent,
  model,
  effort,
  scope,
  changes_gate,
};

struct Labelled {
  Label label;
  /// As in the source, markup included.
  std::string_view value;
};

constexpr bool names_blockers(Label label) { return label == Label::blocked_by || label == Label::dependencies; }

/// "Blocked by", "blocked_by" and "blockedBy" are the same.
std::optional<Label> label_named(std::string_view name);
/// Reads "Name: value", plain or emphasised. Blockers need no colon: "Depends on #8".
std::optional<Labelled> labelled_line(std::string_view line);

}  // namespace afk
