#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/text.hpp"

namespace YAML {  // NOLINT(readability-identifier-naming): the library's
struct Mark;
}

namespace afk {

struct FrontMatter {
  struct Field {
    std::string key;
    /// The scalar, or the scalars of a list. Empty for a map.
    Strings values;
    /// Whether `values` misses something that is nested deeper.
    bool nested = false;
    /// Positions among the file's lines.
    std::size_t begin = 0;
    std::size_t end = 0;
    /// The keys under "metadata" and the like.
    std::vector<Field> extras;
  };

  std::vector<Field> fields;
  /// The position of the first line after it; 0 when the file has none.
  std::size_t end = 0;
};

FrontMatter read_front_matter(const std::vector<std::string_view>& lines, const std::string& path);
/// Those lines without the "#" of "blocked_by: #3", which YAML would read as a comment, losing the blocker.
std::string yaml_between(const std::vector<std::string_view>& lines, std::size_t begin, std::size_t end);

/// To YAML, the "!" of `verify: ! grep TODO` is a tag, and without it the command means the opposite. Throws the
/// library's exception.
void refuse_yaml_tag(std::string_view yaml, const YAML::Mark& mark);

}  // namespace afk
