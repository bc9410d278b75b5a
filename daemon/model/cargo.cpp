#include "model/cargo.hpp"

#include "model/graph.hpp"

namespace afk {

Cargo cargo_of(const State& state) {
  const Graph graph(state.tasks);
  Cargo cargo;
  std::set<std::size_t> held_by_others;
  std::set<std::string> left_out;
  for (const auto index : graph.order) {
    const auto& task = state.tasks[index];
    if (!task.is_whole() || task.spec.done || task.merged || task.state != TaskState::proven) continue;
    cargo.tasks.push_back(index);
    left_out.insert(task.spec.id);
    for (const auto blocker : foundations(state.tasks, graph, index)) held_by_others.insert(blocker);
  }
  if (cargo.tasks.empty()) return {.obstacle = "nothing is sealed with a GO"};

  const auto& integration = state.session.integration;
  const auto& included = integration.coverage.included;
  const bool has_passed = integration.verdict == Verdict::green || integration.verdict == Verdict::partial;
  for (const auto& id : included) left_out.erase(id);
  if (state.integration_task() != nullptr && integration.verdict != Verdict::none &&
      (!has_passed || !left_out.empty())) {
    return {.obstacle = cat("the integration is ", name_of(integration.verdict))};
  }
  const auto brings_a_doubt = [&](const std::string& id) {
    return state.tasks[graph.position.at(id)].state == TaskState::unproven;
  };
  const auto is_a_tip = [&](std::size_t index) { return !held_by_others.contains(index); };
  const Task* carrier = nullptr;
  if (has_passed && integration.doubts.empty() && std::ranges::none_of(included, brings_a_doubt)) {
    carrier = state.integration_task();
  } else if (std::ranges::count_if(cargo.tasks, is_a_tip) == 1) {
    carrier = &state.tasks[cargo.tasks.back()];
  } else {
    return {.obstacle = "no gated commit holds all the proven work and nothing in doubt"};
  }
  cargo.commit = carrier->branch().wanted;
  cargo.branch = carrier->branch().name;
  return cargo;
}

std::string describe_shipping(const State& state, const Cargo& cargo) {
  const auto& base = state.charter.repository.base_branch;
  const auto what = cat(cargo.branch, " (", short_commit(cargo.commit), ')');
  const auto& forge = state.charter.ships_to;
  return forge ? cat("push ", what, " to ", forge->path(), ", and open its pull request into ", base)
               : cat("fast-forward ", base, " from ", short_commit(state.charter.repository.base), " to ", what);
}

}  // namespace afk
