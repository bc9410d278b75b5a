#include "engine/integration.hpp"

#include <algorithm>

#include "engine/exports.hpp"

namespace afk {
namespace {

std::size_t size_of(const Coverage& coverage) { return coverage.included.size() + coverage.excluded.size(); }

bool takes_part(const Task& task) { return is_delivered(task.state) && !task.spec.done && !task.is_integration(); }

bool is_under_way(const Task& integration) {
  return is_in_flight(integration.state) && (integration.busy_with || !integration.base.empty());
}

Combine combine_delivered(const Turn& turn, std::size_t index) {
  Combine combine{.task = index};
  for (const auto position : turn.board.graph.order) {
    const auto& task = turn.task(position);
    if (!takes_part(task)) continue;
    // A part that the base already holds merges as the base does: trivially.
    combine.parts.push_back({task.spec.id, task.merged ? turn.state.charter.repository.base : task.work.commit});
  }
  return combine;
}

std::string describe(const Integration& integration) {
  const auto& [included, excluded] = integration.coverage;
  auto text =
      cat(name_of(integration.verdict), " for ", count_of(included.size(), "task"), " (", list_some(included), ')');
  return excluded.empty() ? text : cat(text, ", with ", excluded.size(), " left out");
}

}  // namespace

Time last_call(const State& state) {
  // Room for a gate that is in the way, then for its own.
  return state.session.deadline - 3 * state.session.longest_gate - 5s;
}

bool integration_is_owed(const State& state, const Board& board) {
  const auto* task = state.integration_task();
  return task != nullptr && (is_under_way(*task) || board.delivered > size_of(state.session.integration.coverage));
}

void consider_integration(Turn& turn) {
  if (!turn.is_open() || !integration_is_owed(turn.state, turn.board)) return;
  const auto index = turn.state.tasks.size() - 1;
  if (is_under_way(turn.task(index)) || turn.task(index).not_before > turn.now) return;
  if (turn.board.in_flight > 0 && turn.now < last_call(turn.state)) return;

  auto combine = combine_delivered(turn, index);
  auto& task = turn.edit(index);
  turn.state.session.candidate = {};
  for (const auto& part : combine.parts) turn.state.session.candidate.included.push_back(part.id);
  task.base.clear();
  // Each combination earns its own pass. Failures are kept, so that a flaky gate is noticed.
  std::erase_if(task.evidence, [](const Evidence& evidence) { return evidence.passed; });
  turn.board.graph.chain[index] = static_cast<int>(turn.state.tasks.size());
  turn.announce(index, TaskState::running, cat("merging ", count_of(combine.parts.size(), "delivered task")));
  task.busy_with = turn.start(std::move(combine));
}

void take_combination(Turn& turn, const Combination& combination) {
  auto& task = turn.edit(turn.state.tasks.size() - 1);
  task.base = combination.commit;
  task.work = {.commit = combination.commit, .tree = combination.tree};
  turn.state.session.candidate = combination.coverage;
}

void record_verdict(Turn& turn) {
  const auto index = turn.state.tasks.size() - 1;
  auto& task = turn.edit(index);
  auto& integration = turn.state.session.integration;
  integration = {Verdict::red, task.reason, turn.state.session.candidate};
  if (task.state == TaskState::proven) {
    integration.verdict = integration.coverage.excluded.empty() ? Verdict::green : Verdict::partial;
  }
  task.faults = 0;
  if (!task.base.empty()) want_branch(turn, index, task.work.commit);
  turn.tell(task.spec.id, describe(integration));
}

void close_integration(Turn& turn) {
  auto& integration = turn.state.session.integration;
  if (integration.verdict == Verdict::none) {
    if (turn.state.integration_task() == nullptr) {
      integration.reason = "INTEGRATION=0 switched it off";
    } else {
      integration.reason =
          turn.board.delivered == 0 ? "nothing was delivered" : "the session ended before its gate did";
    }
    return;
  }
  auto& [included, excluded] = integration.coverage;
  std::set<std::string> covered(included.begin(), included.end());
  for (const auto& exclusion : excluded) covered.insert(exclusion.id);
  for (const auto& task : turn.state.tasks) {
    if (!takes_part(task) || covered.contains(task.spec.id)) continue;
    excluded.push_back({task.spec.id, "was delivered too late to be gated with the others"});
    if (integration.verdict == Verdict::green) integration.verdict = Verdict::partial;
  }
}

}  // namespace afk
