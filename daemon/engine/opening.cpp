#include "engine/opening.hpp"

#include <cctype>

namespace afk {
namespace {

/// Valid in a ref's name on every file system, whatever the id holds.
std::string slug(const std::string& id) {
  std::string plain = id.substr(0, 80);
  for (char& letter : plain) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '_') letter = '-';
  }
  const auto joined = join(split(plain, "-"), "-");
  return joined.empty() ? "task" : joined;
}

void inherit(Task& task, const Precedent& precedent) {
  const auto& old = precedent.progress;
  if (!is_delivered(old.state)) {
    if (old.has_change()) task.saved_work = old.work;
    task.answers = old.answers;
    task.saved_base = old.base;
    task.findings = old.findings;
    return;
  }
  task.state = old.state;
  task.delivered_by = old.delivered_by.empty() ? precedent.session : old.delivered_by;
  task.merged = old.merged;
  task.base = old.base;
  task.work = old.work;
  task.summary = old.summary;
  task.doubts = old.doubts;
  task.reason = cat("delivered by session ", task.delivered_by, task.merged ? ", and already in the base" : "",
                    old.doubts.empty() ? "" : cat(", but ", join(old.doubts, "; ")));
  if (!old.branch().exported.empty()) {
    task.branches.front() = old.branch();
  } else if (!task.merged && task.has_change()) {
    task.branches.front().wanted = task.work.commit;
  }
}

}  // namespace

State opening_state(Charter charter, Time deadline, std::vector<Task> tasks,
                    const std::map<std::string, Precedent>& precedents) {
  std::map<std::string, int> uses{{"integration", 1}};
  for (auto& task : tasks) {
    const auto name = slug(task.spec.id);
    const int use = ++uses[lower(name)];
    task.branches.front().name = cat(charter.branch_prefix, name, use == 1 ? "" : cat('.', use));
    if (task.spec.done) {
      task.state = TaskState::unchanged;
      task.reason = "marked done in the list";
    } else if (const auto found = precedents.find(task.fingerprint); found != precedents.end()) {
      inherit(task, found->second);
    }
  }
  if (charter.settings.integration && charter.driver == Driver::daemon) {
    auto& integration = tasks.emplace_back();
    integration.spec = {.id = std::string(integration_id), .title = "Integration"};
    integration.reason = "it runs when the tasks have ended";
    integration.branches.front().name = charter.branch_prefix + "integration";
  }
  const auto created = charter.created;
  return {.charter = std::move(charter),
          .session = {.deadline = deadline, .updated = created, .last_heard = created, .last_checkpoint = created},
          .tasks = std::move(tasks)};
}

}  // namespace afk
