#pragma once

// How task ids are spelled, ordered and looked up.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "intake/draft.hpp"

namespace afk {

std::string_view leading_digits(std::string_view text);
/// "tasks/01-parser.md" gives "01-parser".
std::string_view stem_of(std::string_view path);
/// Runs of digits compare as numbers: "2-b" comes before "10-a".
bool naturally_before(std::string_view left, std::string_view right);
/// "03 Search" and "Task 3: Search" give "Search". "404 page" keeps its number, unless that is the task's id.
std::string_view without_number(std::string_view title, std::string_view id);

/// Finds tasks by the names that people give them. Building it refuses reserved, unprintable and duplicate ids.
class TaskIndex {
 public:
  explicit TaskIndex(const std::vector<Draft>& drafts);

  [[nodiscard]] std::optional<std::size_t> with_id(std::string_view id) const;
  /// Also by "#2" for "02", in another letter case, or by an alias or title that only one task has.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;

 private:
  using Positions = std::unordered_map<std::string, std::optional<std::size_t>>;
  Positions ids_;
  Positions loose_ids_;
  Positions aliases_;
};

}  // namespace afk
