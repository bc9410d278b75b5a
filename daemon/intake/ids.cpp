#include "intake/ids.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "common/error.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_name = 1024;

bool is_number(std::string_view text) { return !text.empty() && leading_digits(text).size() == text.size(); }

std::string_view without_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

std::string loose_spelling(std::string_view name) {
  if (name.starts_with('#')) name.remove_prefix(1);
  return is_number(name) ? std::string(without_zeros(name)) : lower(name);
}

void check_spelling(const TaskSpec& task) {
  if (task.id.starts_with('_')) {
    refuse(task.origin, ": the id ", in_quotes(task.id), " is reserved, like all that start with \"_\". Rename it.");
  }
  if (trim(task.id).empty() || !is_utf8(task.id) || printable(task.id) != task.id ||
      task.id.find_first_of("\n\t") != std::string::npos) {
    refuse(one_line(task.origin), ": an id must be printable UTF-8 text on one line. Rename the task.");
  }
}

}  // namespace

std::string_view leading_digits(std::string_view text) { return text.substr(0, text.find_first_not_of("0123456789")); }

std::string_view stem_of(std::string_view path) {
  const auto name = name_in(path);
  return name.substr(0, name.rfind('.'));
}

bool naturally_before(std::string_view left, std::string_view right) {
  auto a = left;
  auto b = right;
  while (!a.empty() && !b.empty()) {
    const auto digits_a = leading_digits(a);
    const auto digits_b = leading_digits(b);
    if (!digits_a.empty() && !digits_b.empty()) {
      const auto x = without_zeros(digits_a);
      const auto y = without_zeros(digits_b);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
      a.remove_prefix(digits_a.size());
      b.remove_prefix(digits_b.size());
    } else {
      if (a[0] != b[0]) return a < b;
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() == b.empty() ? left < right : a.empty();
}

std::string_view without_number(std::string_view title, std::string_view id) {
  static const RE2 numbered(R"((?i)((?:task|issue|ticket|step)[ -]*#?|#|)(\d+(?:\.\d+)*[a-z]?))"
                            R"((\s*[:—–]\s*|[.)]\s+|\s+-\s+|\s+))");
  re2::StringPiece rest(title);
  std::string noun;
  std::string number;
  std::string separator;
  if (!RE2::Consume(&rest, numbered, &noun, &number, &separator)) return title;
  const bool places_the_task = !noun.empty() || !trim(separator).empty() || number.starts_with('0') ||
                               loose_spelling(number) == loose_spelling(id);
  return places_the_task ? title.substr(title.size() - rest.size()) : title;
}

TaskIndex::TaskIndex(const std::vector<Draft>& drafts) {
  for (std::size_t at = 0; at < drafts.size(); ++at) {
    const auto& task = drafts[at].spec;
    check_spelling(task);
    // "1" and "01" are one id, or "#1" could mean either.
    if (const auto twin = is_number(task.id) ? find(task.id) : with_id(task.id)) {
      refuse(task.origin, ": duplicate id ", in_quotes(task.id), ", also used by ", drafts[*twin].spec.origin,
             ". Give one of them another.");
    }
    ids_.emplace(task.id, at);
    if (const auto [entry, is_new] = loose_ids_.emplace(loose_spelling(task.id), at); !is_new) entry->second.reset();
  }
  for (std::size_t at = 0; at < drafts.size(); ++at) {
    const auto add = [&](std::string_view name) {
      auto& position = aliases_.try_emplace(loose_spelling(name), at).first->second;
      if (position != at) position.reset();
    };
    const auto& task = drafts[at].spec;
    std::ranges::for_each(drafts[at].aliases, add);
    add(task.title);
    add(without_number(task.title, task.id));
  }
}

std::optional<std::size_t> TaskIndex::with_id(std::string_view id) const {
  const auto found = ids_.find(std::string(id));
  return found == ids_.end() ? std::nullopt : found->second;
}

std::optional<std::size_t> TaskIndex::find(std::string_view name) const {
  if (name.empty() || name.size() > longest_name) return std::nullopt;
  if (const auto exact = with_id(name)) return exact;
  const auto spelling = loose_spelling(name);
  for (const auto* positions : {&loose_ids_, &aliases_}) {
    if (const auto found = positions->find(spelling); found != positions->end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace afk
