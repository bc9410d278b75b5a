#include "engine/verdict.hpp"

#include "engine/exports.hpp"

namespace afk {
namespace {

/// "db/034" for db/034_users.sql, and "db/2.1" for db/V2.1__users.sql. Empty when the name has no such number.
std::string numbered_place(const std::string& path) {
  const auto folder = cat(folder_of(path));
  const auto name = path.substr(folder.size() + (path[folder.size()] == 'V' ? 1 : 0));
  auto number = name.substr(0, name.find_first_not_of("0123456789._-"));
  const bool is_a_date = number.size() >= 10 && number[4] == '-' && number[7] == '-';
  if (is_a_date || number.find_first_of("0123456789") != 0 || !std::string_view("._-").contains(number.back()))
    return "";
  return folder + number.substr(0, number.find_last_of("0123456789") + 1);
}

/// What git merges without a word, and what then goes wrong in production.
Strings find_clashes(const State& state) {
  std::map<std::string, Strings> adders;
  std::map<std::string, std::map<std::string, std::string>> numbered;
  for (const auto& task : state.tasks) {
    if (!task.is_whole() || !is_delivered(task.state)) continue;
    for (const auto& path : task.work.inspection.added) {
      adders[path].push_back(task.spec.id);
      if (const auto place = numbered_place(path); !place.empty() && adders[path].size() == 1)
        numbered[place].emplace(task.spec.id, path);
    }
  }
  Strings clashes;
  for (const auto& [path, ids] : adders) {
    if (ids.size() > 1) clashes.push_back(cat(path, " was added by each of ", list_some(ids)));
  }
  for (const auto& [place, files] : numbered) {
    Strings named;
    for (const auto& [id, path] : files) named.push_back(cat(path, " (", id, ')'));
    if (named.size() > 1) clashes.push_back(cat("these have the same number: ", list_some(named)));
  }
  return clashes;
}

Integration judge(const Turn& turn, const Assembly& assembly) {
  const bool is_red = assembly.good.ids.empty() && assembly.first_red;
  const auto& probe = is_red ? *assembly.first_red : assembly.good;
  Integration integration{.reason = probe.reason,
                          .coverage = {probe.ids, assembly.left_out},
                          .doubts = probe.doubts,
                          .clashes = find_clashes(turn.state),
                          .gate = probe.gate};
  auto& excluded = integration.coverage.excluded;
  for (const auto& id : undecided(turn.state, turn.board.graph))
    excluded.push_back({id, "has not been gated with the others"});
  if (is_red) {
    integration.verdict = Verdict::red;
    // They are in the red combination; what was learned of them belongs to its reason.
    for (std::size_t shown = 0; shown < std::min<std::size_t>(assembly.left_out.size(), 5); ++shown) {
      integration.reason += cat("; ", assembly.left_out[shown].id, ' ', assembly.left_out[shown].reason);
    }
    const std::set<std::string> held(std::from_range, probe.ids);
    std::erase_if(excluded, [&](const Exclusion& exclusion) { return held.contains(exclusion.id); });
  } else if (probe.ids.empty()) {
    integration.reason = "nothing that was delivered could be taken in";
  } else {
    integration.verdict = excluded.empty() ? Verdict::green : Verdict::partial;
  }
  for (const auto& id : probe.ids) {
    const auto& doubts = turn.task(turn.board.graph.position.at(id)).doubts;
    if (!doubts.empty()) integration.doubts.push_back(cat(id, ": ", join(doubts, "; ")));
  }
  return integration;
}

}  // namespace

void record_verdict(Turn& turn) {
  const auto index = *turn.state.session.integration_at;
  const auto& assembly = turn.task(index).assembly;
  const auto& integration = turn.state.session.integration = judge(turn, assembly);
  const auto& [included, excluded] = integration.coverage;
  if (integration.verdict != Verdict::none)
    want_branch(turn, index, (integration.verdict == Verdict::red ? *assembly.first_red : assembly.good).commit);
  if (turn.board.delivered > assembly.good.ids.size() + assembly.left_out.size()) return;
  const bool has_passed = integration.verdict == Verdict::green || integration.verdict == Verdict::partial;
  turn.set_state(index, has_passed ? TaskState::proven : TaskState::failed, integration.reason);
  turn.tell(cat(integration_id),
            cat(name_of(integration.verdict), " for ", count_of(included.size(), "task"), " (", list_some(included),
                ')', excluded.empty() ? "" : cat(", with ", excluded.size(), " left out")));
}

void close_integration(Turn& turn) {
  auto& integration = turn.state.session.integration;
  const auto* task = turn.state.integration_task();
  if (task != nullptr &&
      (!task->assembly.good.ids.empty() || task->assembly.first_red || !task->assembly.left_out.empty())) {
    integration = judge(turn, task->assembly);
    return;
  }
  integration.clashes = find_clashes(turn.state);
  if (task == nullptr) {
    integration.reason = "INTEGRATION=0 switched it off";
  } else {
    integration.reason = turn.board.delivered == 0 ? "nothing was delivered" : "the session ended before its gate did";
  }
}

Strings undecided(const State& state, const Graph& graph) {
  const auto& assembly = state.integration_task()->assembly;
  std::set<std::string> decided(std::from_range, assembly.good.ids);
  for (const auto& exclusion : assembly.left_out) decided.insert(exclusion.id);
  Strings ids;
  for (const auto index : graph.order) {
    const auto& task = state.tasks[index];
    if (task.is_whole() && !task.spec.done && is_delivered(task.state) && !decided.contains(task.spec.id))
      ids.push_back(task.spec.id);
  }
  return ids;
}

}  // namespace afk
