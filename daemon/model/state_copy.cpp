#include "model/state_copy.hpp"

#include <utility>

namespace afk {
namespace {

template <class Row>
void copy_further_rows(const std::vector<Row>& original, std::vector<Row>& copy, std::size_t& room) {
  // With the original's spare room, so that a row which is added meanwhile does not move the others.
  copy.reserve(original.capacity());
  for (; room > 0 && copy.size() < original.size(); --room) copy.push_back(original[copy.size()]);
}

template <class Row>
void copy_changed_rows(const std::vector<Row>& original, std::vector<Row>& copy, const auto& changed) {
  for (const auto index : changed) {
    if (index < copy.size()) copy[index] = original[index];
  }
}

}  // namespace

std::optional<State> StateCopy::advance(const State& original, std::size_t most) {
  copy_further_rows(original.tasks, copy_.tasks, most);
  copy_further_rows(original.decisions, copy_.decisions, most);
  copy_further_rows(original.journal, copy_.journal, most);
  // A new attempt has a higher number than all before it.
  auto next = copy_.attempts.empty() ? original.attempts.begin()
                                     : original.attempts.upper_bound(copy_.attempts.rbegin()->first);
  for (; most > 0 && next != original.attempts.end(); --most) copy_.attempts.insert(copy_.attempts.end(), *next++);
  if (most == 0) return std::nullopt;
  copy_.charter = original.charter;
  copy_.session = original.session;
  copy_.pending = original.pending;
  return std::exchange(copy_, {});
}

void StateCopy::keep_up(const State& original, const Changes& changes) {
  copy_changed_rows(original.tasks, copy_.tasks, changes.tasks);
  copy_changed_rows(original.decisions, copy_.decisions, changes.decisions);
  copy_changed_rows(original.journal, copy_.journal, changes.journal);
  for (const auto id : changes.attempts) {
    if (const auto copied = copy_.attempts.find(id); copied != copy_.attempts.end())
      copied->second = original.attempts.at(id);
  }
}

}  // namespace afk
