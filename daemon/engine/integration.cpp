#include "engine/integration.hpp"

#include <algorithm>
#include <limits>

#include "engine/errands.hpp"
#include "engine/rehearsal.hpp"
#include "engine/verdict.hpp"

namespace afk {
namespace {

constexpr int most_repairs = 3;

std::size_t own_index(const Turn& turn) { return *turn.state.session.integration_at; }
Assembly& assembly_of(Turn& turn) { return turn.edit(own_index(turn)).assembly; }

Strings first(const Strings& ids, int count) { return {ids.begin(), ids.begin() + count}; }

void combine(Turn& turn, const std::string& onto, const Strings& ids, std::string doing) {
  const auto index = own_index(turn);
  Combine effect{.task = index};
  if (!onto.empty()) effect.parts.push_back({"", onto});
  for (const auto& id : ids) {
    const auto& task = turn.task(turn.board.graph.position.at(id));
    // A part that the base already holds merges as the base does: trivially.
    effect.parts.push_back({id, task.merged ? turn.state.charter.repository.base : task.work.commit});
  }
  turn.board.graph.chain[index] = std::numeric_limits<int>::max();
  turn.announce(index, TaskState::running, std::move(doing));
  turn.edit(index).busy_with = turn.start(std::move(effect));
}

/// Leaves out work that brought its own gate, and all that builds on something left out. Returns what remains.
Strings sift(Turn& turn) {
  auto& left_out = assembly_of(turn).left_out;
  std::set<std::string> gone;
  for (const auto& exclusion : left_out) gone.insert(exclusion.id);
  Strings rest;
  for (const auto& id : undecided(turn.state, turn.board.graph)) {
    const auto index = turn.board.graph.position.at(id);
    const auto& task = turn.task(index);
    const auto under = foundations(turn.state.tasks, turn.board.graph, index);
    const auto lost =
        std::ranges::find_if(under, [&](std::size_t blocker) { return gone.contains(turn.task(blocker).spec.id); });
    if (task.merged || (lost == under.end() && !task.needs_own_scripts)) {
      rest.push_back(id);
      continue;
    }
    gone.insert(id);
    left_out.push_back({id, lost != under.end() ? cat("builds on ", turn.task(*lost).spec.id, ", which was left out")
                                                : cat("passes only with its own version of ",
                                                      list_some(task.work.inspection.scripts, 5))});
  }
  return rest;
}

bool base_may_be_red(const Turn& turn) {
  const auto& settings = turn.settings();
  return settings.allow_red_base ||
         (!settings.integration_verify_cmd.empty() && settings.integration_verify_cmd != settings.verify_cmd);
}

void blame(Turn& turn, const Strings& partners, bool is_alone) {
  auto& assembly = assembly_of(turn);
  const auto search = *std::exchange(assembly.search, std::nullopt);
  const auto company = partners.empty() ? "the work before it" : partners.front();
  const auto trouble =
      is_alone ? "fails the integration gate on its own" : cat("breaks the gate together with ", company);
  if (++assembly.repairs > most_repairs) return leave_out(turn, search.culprit, trouble);
  start_errand(turn, own_index(turn),
               {.kind = ErrandKind::repair,
                .subject = search.culprit,
                .others = partners,
                .trouble = trouble,
                .ids = search.red.ids},
               search.red.commit, turn.state.attempts.at(search.red.gate).seen.excerpt);
}

void look_for_partner(Search& search, const Strings& held) {
  search.quarry = Quarry::partner;
  search.order = held;
  // Even with none of them, it is not known to pass this gate.
  search.low = -1;
  search.high = static_cast<int>(held.size());
}

void go_on_searching(Turn& turn) {
  auto& assembly = assembly_of(turn);
  auto& search = *assembly.search;
  if (search.quarry == Quarry::culprit && search.high - search.low == 1) {
    search.culprit = search.order[static_cast<std::size_t>(search.low)];
    look_for_partner(search, assembly.good.ids);
    if (assembly.good.commit.empty() && base_may_be_red(turn)) search.quarry = Quarry::base;
  }
  if (search.quarry == Quarry::base) return combine(turn, "", {}, "trying the integration gate on the base");
  if (search.high - search.low == 1) {
    return blame(turn, search.high == 0 ? Strings{} : Strings{search.order[static_cast<std::size_t>(search.low)]},
                 search.high == 0);
  }
  auto ids = first(search.order, search.middle());
  if (search.quarry == Quarry::culprit)
    return combine(turn, assembly.good.commit, ids,
                   cat("looking for the culprit among ", search.high - search.low, " tasks"));
  ids.push_back(search.culprit);
  combine(turn, "", ids, cat("looking for what ", search.culprit, " breaks with"));
}

}  // namespace

Time last_call(const State& state) {
  // Room for a gate that is in the way, then for its own.
  return state.session.deadline - 3 * state.session.longest_gate - 5s;
}

bool integration_is_owed(const State& state, const Board& board) {
  const auto* task = state.integration_task();
  return task != nullptr && board.delivered > task->assembly.good.ids.size() + task->assembly.left_out.size();
}

void consider_integration(Turn& turn) {
  const auto may_move = [&] {
    if (!turn.is_open() || !integration_is_owed(turn.state, turn.board)) return false;
    const auto& task = turn.task(own_index(turn));
    const bool is_due = turn.board.in_flight == 0 || turn.board.is_at_a_standstill || turn.now >= last_call(turn.state);
    return !task.busy_with && task.base.empty() && task.not_before <= turn.now && (is_due || task.assembly.search);
  };
  call_off_a_stale_rehearsal(turn);
  if (const auto ids = begin_rehearsal(turn); !ids.empty())
    combine(turn, "", ids, cat("merging ", count_of(ids.size(), "task"), " ahead of the last gates"));
  while (may_move()) {
    if (assembly_of(turn).search) {
      go_on_searching(turn);
    } else if (const auto rest = sift(turn); !rest.empty()) {
      combine(turn, assembly_of(turn).good.commit, rest, cat("merging ", count_of(rest.size(), "delivered task")));
    } else {
      record_verdict(turn);
    }
  }
}

void take_combination(Turn& turn, const Combination& combination) {
  const auto index = own_index(turn);
  auto& task = turn.edit(index);
  auto& assembly = task.assembly;
  const auto& included = combination.included;
  if (combination.conflict && ends_a_rehearsal(turn)) return;
  if (!assembly.search && included.empty())
    return start_resolving(turn, index, combination.conflict.value(), assembly.good.ids);
  if (assembly.search && assembly.search->quarry == Quarry::partner && combination.conflict)
    return blame(turn, {}, false);

  assembly.trying = {.commit = combination.commit, .ids = assembly.good.ids, .tree = combination.tree};
  const std::set<std::string> held(std::from_range, assembly.good.ids);
  std::ranges::copy_if(included, std::back_inserter(assembly.trying.ids),
                       [&](const std::string& id) { return !held.contains(id); });
  task.base = combination.commit;
  task.work = {
      .commit = combination.commit, .tree = combination.tree, .inspection = {.first_checks = combination.first_checks}};
  task.evidence.clear();
}

void take_probe(Turn& turn, bool passed, const std::string& reason) {
  if (ends_a_rehearsal(turn)) return;
  auto& task = turn.edit(own_index(turn));
  auto& assembly = task.assembly;
  auto probe = std::exchange(assembly.trying, {});
  probe.reason = reason;
  probe.doubts = std::exchange(task.doubts, {});
  probe.gate = last_gate_of(turn.state, task);
  task.base.clear();

  auto& search = assembly.search;
  if (search && search->quarry == Quarry::base) {
    if (!passed) return abandon_integration(turn, "could not be judged: the integration gate fails on the base too");
    assembly.good = std::move(probe);
    search->quarry = Quarry::partner;
    return;
  }
  if (search) (passed ? search->low : search->high) = search->middle();
  if (search && search->quarry == Quarry::partner) return;
  if (passed) return take_good(turn, std::move(probe));
  if (!search) {
    const Strings order(probe.ids.begin() + std::ssize(assembly.good.ids), probe.ids.end());
    search = Search{.order = order, .high = static_cast<int>(order.size())};
    turn.tell(task.spec.id, reason);
  }
  if (!assembly.first_red) assembly.first_red = probe;
  search->red = std::move(probe);
  record_verdict(turn);
}

void take_good(Turn& turn, Probe good) {
  assembly_of(turn).good = std::move(good);
  record_verdict(turn);
}

void leave_out(Turn& turn, const std::string& id, std::string reason) {
  assembly_of(turn).left_out.push_back({id, std::move(reason)});
  record_verdict(turn);
}

void abandon_integration(Turn& turn, const std::string& reason) {
  if (ends_a_rehearsal(turn)) return;
  auto& task = turn.edit(own_index(turn));
  task.base.clear();
  task.faults = 0;
  task.assembly.search.reset();
  for (const auto& id : undecided(turn.state, turn.board.graph)) task.assembly.left_out.push_back({id, reason});
  record_verdict(turn);
}

}  // namespace afk
