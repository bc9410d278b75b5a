#include "engine/opening.hpp"

#include <set>

#include "engine/delivery.hpp"
#include "engine/names.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

/// The integration runs tonight's gate on old work too. Where it does not, a changed gate has never seen that work.
void weigh_old_gate(const Settings& settings, Task& task) {
  constexpr std::string_view doubt = "it was gated only by ";
  std::erase_if(task.doubts, [&](const std::string& text) { return text.starts_with(doubt); });
  if (!settings.integration && !task.merged && task.gated_by != gate_commands(settings, task.spec))
    task.doubts.push_back(cat(doubt, quote_commands(task.gated_by)));
  if (task.state != TaskState::unchanged || !task.doubts.empty())
    task.state = task.doubts.empty() ? TaskState::proven : TaskState::unproven;
}

void inherit(Charter& charter, Task& task, const Precedent& precedent, const std::set<std::string>& fingerprints) {
  const auto& old = precedent.progress;
  task.plan = old.plan;
  for (auto& slice : task.plan.slices) slice.task.clear();
  task.spent = old.spent;
  if (old.publication.number != 0 || !old.publication.pushed.empty()) task.publication = carried_on(old);
  const bool is_unpublished = charter.forge && old.has_change() && !old.merged &&
                              (old.publication.number == 0 || !old.publication.problem.empty());
  if (is_delivered(old.state) && is_unpublished) return take_up_again(charter.settings, task, old);
  if (!is_delivered(old.state)) {
    task.carried = old.carried;
    task.rounds = old.rounds;
    task.rounds.stalls = 0;
    task.summary = old.summary;
    task.unvalidated = old.unvalidated;
    task.lasting_doubts = old.lasting_doubts;
    task.saved_work = old.has_change() ? old.work : old.saved_work;
    task.answers = old.answers;
    task.allowed_paths = old.allowed_paths;
    task.saved_base = old.has_change() ? old.base : old.saved_base;
    task.findings = old.findings;
    task.setbacks = old.setbacks;
    task.remarks = old.remarks;
    for (auto& remark : task.remarks) remark.attempt = 0;
    return;
  }
  task.state = old.state;
  task.delivered_by = old.delivered_by.empty() ? precedent.session : old.delivered_by;
  task.merged = old.merged;
  task.base = old.base;
  task.work = old.work;
  task.summary = old.summary;
  task.doubts = old.doubts;
  task.needs_own_scripts = old.needs_own_scripts;
  task.needs_own_checks = old.needs_own_checks;
  task.gated_by = old.gated_by;
  task.built_on = old.built_on;
  weigh_old_gate(charter.settings, task);
  if (!task.merged &&
      !std::ranges::all_of(task.built_on, [&](const std::string& under) { return fingerprints.contains(under); })) {
    charter.notices.push_back(cat(task.spec.id,
                                  " was built on a task that has since been edited or removed, and still holds that "
                                  "task's commits. --fresh redoes it."));
  }
  task.reason = cat("delivered by session ", task.delivered_by, task.merged ? ", and already in the base" : "",
                    task.doubts.empty() ? "" : cat(", but ", join(task.doubts, "; ")));
  if (!old.branch().exported.empty()) {
    task.branches.front() = old.branch();
  } else if (!task.merged && task.has_change()) {
    task.branches.front().wanted = task.work.commit;
  }
}

}  // namespace

void take_up_again(const Settings& settings, Task& task, const Progress& old) {
  task.saved_work = {old.work.commit, old.work.tree};
  task.saved_base = old.base;
  task.summary = old.summary;
  task.answers = old.answers;
  task.allowed_paths = old.allowed_paths;
  task.needs_own_scripts = old.needs_own_scripts;
  task.needs_own_checks = old.needs_own_checks;
  task.carried = carried_from(old);
  if (old.gated_by != gate_commands(settings, task.spec)) task.carried.gated_tree.clear();
}

Publication carried_on(const Progress& old) {
  auto publication = old.publication;
  publication.earlier_cost_usd += old.cost_usd;
  publication.problem.clear();
  publication.failures = 0;
  publication.is_withdrawn = publication.is_under_way = publication.is_owed = publication.has_had_its_repair = false;
  return publication;
}

State opening_state(Charter charter, Time deadline, std::vector<Task> tasks,
                    const std::map<std::string, Precedent>& precedents) {
  std::set<std::string> fingerprints;
  for (const auto& task : tasks) fingerprints.insert(task.fingerprint);
  BranchNames names;
  for (auto& task : tasks) {
    task.branches.front().name = charter.branch_prefix + names.claim_for(task.spec.id);
    if (task.spec.done) {
      task.state = TaskState::unchanged;
      if (task.reason.empty()) task.reason = "marked done in the list";
    } else if (const auto found = precedents.find(task.fingerprint); found != precedents.end()) {
      inherit(charter, task, found->second, fingerprints);
    }
  }
  const auto& settings = charter.settings;
  const auto created = charter.created;
  Session session{.deadline = deadline,
                  .updated = created,
                  .jobs = settings.jobs,
                  .caps = {settings.max_cost, static_cast<std::int64_t>(settings.max_tokens), settings.max_weekly},
                  .last_heard = created,
                  .last_checkpoint = created};
  if (std::ranges::any_of(tasks, [](const Task& task) { return is_in_flight(task.state); })) {
    session.base_at = tasks.size();
    auto& base = tasks.emplace_back();
    base.spec = {.id = std::string(base_id), .title = "The base"};
    base.base = charter.repository.base;
    base.work = {.commit = base.base, .tree = charter.base_tree};
    base.branches.front().name = charter.branch_prefix + "base";
  }
  if (charter.settings.integration && charter.driver == Driver::daemon) {
    session.integration_at = tasks.size();
    auto& integration = tasks.emplace_back();
    integration.spec = {.id = std::string(integration_id), .title = "Integration"};
    integration.reason = "it runs when the tasks have ended";
    integration.branches.front().name = charter.branch_prefix + "integration";
  }
  return {.charter = std::move(charter), .session = std::move(session), .tasks = std::move(tasks)};
}

}  // namespace afk
