#include "engine/delivery.hpp"

#include "engine/flow.hpp"
#include "engine/publishing.hpp"
#include "engine/questions.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

constexpr std::size_t most_inherited_doubts = 5;
constexpr std::string_view inherited = "it builds on ";

bool has_been_vouched_for(const Charter& charter, const Task& task) {
  return needs_vouching(charter, task) && std::ranges::any_of(stages_of(charter, task), [&](const Stage& stage) {
           const auto* verdict = stage.gives_verdict() ? fresh_evidence(charter, task, stage) : nullptr;
           return verdict != nullptr && verdict->doubt.empty() &&
                  verdict->vouched == task.work.inspection.checks_digest;
         });
}

Strings own_doubts(const Charter& charter, const Task& task) {
  auto doubts = task.assembly.errand ? Strings{} : task.lasting_doubts;
  if (!task.assembly.errand && task.work.tree == task.carried.reviewed_tree) doubts = task.carried.doubts;
  for (const auto& stage : stages_of(charter, task)) {
    const auto* evidence = fresh_evidence(charter, task, stage);
    if (evidence == nullptr || evidence->doubt.empty() || holds(doubts, evidence->doubt) ||
        stage.subject == Subject::base_scripts)
      continue;
    if (stage.subject != Subject::base_checks || !has_been_vouched_for(charter, task))
      doubts.push_back(evidence->doubt);
  }
  if (const auto& files = task.work.inspection.settings; !files.empty())
    doubts.push_back(cat("it changes how later work is judged, in ", list_some(files, 3)));
  if (task.has_dropped_work)
    doubts.emplace_back("its agent reset the branch below where the task began, which undoes earlier work");
  if (auto doubt = ci_doubt(charter, task); !doubt.empty()) doubts.push_back(std::move(doubt));
  std::set<std::string> seen;
  std::erase_if(doubts, [&](const std::string& doubt) { return !seen.insert(doubt).second; });
  return doubts;
}

Strings inherited_doubts(const Turn& turn, std::size_t index) {
  Strings doubts;
  for (const auto position : foundations(turn.state.tasks, turn.board.graph, index)) {
    const auto& blocker = turn.task(position);
    for (const auto& doubt : blocker.doubts) {
      auto text =
          doubt.starts_with(inherited) ? doubt : cat(inherited, blocker.spec.id, ", which is unproven (", doubt, ')');
      if (doubts.size() < most_inherited_doubts && !holds(doubts, text)) doubts.push_back(std::move(text));
    }
  }
  return doubts;
}

}  // namespace

bool keeps_its_bounds(Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  const auto& found = task.work.inspection;
  const auto* maker = maker_of(turn.state.charter, task);
  if (maker == nullptr) return true;
  const auto& first = *maker;
  if (!found.forbidden.empty()) {
    send_back(turn, index, first,
              {first.name, cat("it adds what may not be delivered: ", list_some(found.forbidden, 5)),
               "Take all of these out:\n" + join(found.forbidden, "\n")});
    return false;
  }
  if (const auto* made = fresh_evidence(turn.state.charter, task, first);
      made != nullptr && !task.has_change() && made->tree != task.work.tree && first.need == Need::required) {
    send_back(turn, index, first, {first.name, "a later stage undid the whole change"});
    return false;
  }
  auto outside = found.out_of_scope;
  std::erase_if(outside, [&](const std::string& path) { return holds(task.allowed_paths, path); });
  if (outside.empty()) return true;
  // Its scope is a planner's and not its owner's, and other slices count on it.
  if (task.is_slice()) {
    send_back(turn, index, first,
              {first.name, cat("it changed files outside its scope: ", list_some(outside, 5)),
               "Put these back as they were:\n" + join(outside, "\n")});
    return false;
  }
  on(turn,
     Asked{{.kind = DecisionClass::scope_creep_deferred,
            .topic = Topic::scope,
            .task = index,
            .title = cat("It changed files outside its scope: ", list_some(outside, 5)),
            .context = cat("Its scope is ", join(task.spec.scope, ", "), ". The work is on ", task.branch().name, '.'),
            .options = {{"A", "allow these files"}, {"B", "have the agent take them out"}},
            .status = DecisionStatus::deferred}});
  return false;
}

void weigh_doubts(Turn& turn, std::size_t index) {
  const auto& charter = turn.state.charter;
  auto& task = turn.edit(index);
  task.doubts = own_doubts(charter, task);
  if (task.carried.gated_tree.empty() || task.work.tree != task.carried.gated_tree) {
    task.needs_own_scripts = needs_its_own_scripts(charter, task);
    task.needs_own_checks = task.needs_own_scripts || needs_vouching(charter, task);
  }
  if (!task.assembly.errand) std::ranges::move(inherited_doubts(turn, index), std::back_inserter(task.doubts));
  const auto& gate = *std::ranges::find_if(stages_of(charter, task), &Stage::is_projects_gate);
  task.gated_by = commands_of(charter, task, gate);
  task.built_on.clear();
  for (const auto blocker : foundations(turn.state.tasks, turn.board.graph, index))
    task.built_on.push_back(turn.task(blocker).fingerprint);
}

void deliver(Turn& turn, std::size_t index) {
  const auto& charter = turn.state.charter;
  const auto& task = turn.task(index);
  const auto& pipeline = pipeline_of(charter, task);
  const auto* seal = !pipeline.seals ? "" : task.doubts.empty() ? "GO: " : "NO-GO: ";
  const auto rounds = task.rounds.is_last
                          ? cat("its agent said ", pipeline.repeat_until, " after ",
                                count_of(static_cast<std::size_t>(task.rounds.green), "round"), ", and ")
                          : "";
  const auto passed =
      cat(quote_commands(task.gated_by), " passed on a clean checkout of ", short_commit(task.work.commit));
  if (pipeline.seals && task.doubts.empty()) turn.sealed.push_back(index);
  if (!task.doubts.empty()) {
    settle(turn, index, TaskState::unproven, cat(seal, rounds, passed, ", but ", join(task.doubts, "; ")));
  } else if (task.has_change() || !task.is_listed()) {
    settle(turn, index, TaskState::proven,
           cat(seal, rounds, passed,
               has_been_vouched_for(charter, task) ? cat(", and the reviewer accepted its changes to ",
                                                         list_some(task.work.inspection.base_checks.files, 5))
                                                   : ""));
  } else {
    settle(turn, index, TaskState::unchanged, cat(seal, "the agent found it already done, and ", passed));
  }
}

Carried carried_from(const Progress& old) {
  Carried carried{.is_made = true, .gated_tree = old.work.tree, .reviewed_tree = old.work.tree, .doubts = old.doubts};
  // These are weighed anew.
  std::erase_if(carried.doubts,
                [](const std::string& doubt) { return doubt.starts_with(inherited) || doubt.starts_with(about_ci); });
  return carried;
}

}  // namespace afk
