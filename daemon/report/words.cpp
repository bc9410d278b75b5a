#include "report/words.hpp"

#include <cmath>

namespace afk {

std::vector<const Task*> listed_tasks(const State& state) {
  std::vector<const Task*> tasks;
  for (const auto& task : state.tasks) {
    if (!task.is_integration() && !task.spec.done) tasks.push_back(&task);
  }
  return tasks;
}

std::string tally(const State& state) {
  std::map<TaskState, int> counts;
  for (const auto* task : listed_tasks(state)) ++counts[task->state];
  Strings parts;
  for (const auto& [which, count] : counts) parts.push_back(cat(count, ' ', name_of(which)));
  return parts.empty() ? "no tasks to do" : join(parts, ", ");
}

std::string describe_base(const Repository& repository) {
  return cat(repository.base_branch.empty() ? "HEAD" : repository.base_branch, " at ", short_commit(repository.base));
}

std::string describe_integration(const State& state) {
  const auto& [verdict, reason, coverage] = state.session.integration;
  const auto* task = state.integration_task();
  if (verdict == Verdict::none) {
    const bool is_to_come = reason.empty() && task != nullptr;
    return is_to_come ? cat("no verdict yet; ", task->reason) : cat("none", reason.empty() ? "" : "; ", reason);
  }
  auto text =
      cat(name_of(verdict), " for ", coverage.included.size(), " of ", count_of(listed_tasks(state).size(), "task"),
          " (", list_some(coverage.included, 20), ")\n  ", reason);
  for (const auto& [id, why] : coverage.excluded) text += cat("\n  Left out: ", id, ' ', why);
  return text;
}

std::string dollars(double amount) {
  const auto cents = std::llround(amount * 100);
  return cat('$', cents / 100, '.', cents % 100 / 10, cents % 10);
}

std::string indent(std::string_view text, std::size_t margin) {
  std::string out;
  for (const auto line : lines_of(text)) out.append(margin, ' ').append(line).append("\n");
  return out;
}

std::string padded(std::string text, std::size_t width) {
  text.resize(std::max(width, text.size()), ' ');
  return text;
}

std::size_t id_width(const State& state) {
  std::size_t width = 0;
  for (const auto& task : state.tasks) width = std::max(width, task.is_integration() ? 0 : task.spec.id.size());
  return std::min<std::size_t>(width, 24);
}

}  // namespace afk
