#include "report/next_step.hpp"

#include <ranges>

#include "model/cargo.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

std::string advice(std::string_view purpose, const std::string& command) {
  return cat(purpose, ":\n  ", command, '\n');
}

std::string logs_command(const std::string& id) {
  return cat("afkctl logs ", id.starts_with('-') ? "-- " : "", shell_quote(id));
}

std::string forge_advice(const State& state, const std::vector<const Task*>& tasks) {
  const auto is_stuck = [](const Task* task) {
    return !task->publication.problem.empty() && !task->publication.is_withdrawn;
  };
  std::string command;
  for (const auto* task : tasks | std::views::filter(is_stuck)) {
    if (task->publication.number != 0 || task->spec.issue.number == 0) {
      command = task->publication.number != 0 ? "afkctl sync" : state.charter.command;
      break;
    }
    // They have lost their label.
    command += cat(command.empty() ? "afkctl run --issues " : " ", task->spec.issue.number);
  }
  if (!command.empty()) return advice("Once the forge takes it, publish what is left, without redoing it", command);
  const bool has_published = std::ranges::any_of(tasks, [](const Task* task) { return task->publication.number != 0; });
  return has_published
             ? advice("Review the pull requests. After merging or commenting, bring the rest in step", "afkctl sync")
             : "";
}

std::string merge_advice(const State& state, const std::vector<const Task*>& tasks) {
  if (state.charter.forge) return forge_advice(state, tasks);
  if (!state.session.shipped.empty()) return advice("It is shipped. For the next change", "afkctl auto OBJECTIVE");
  if (state.charter.pipeline.seals && !cargo_of(state).commit.empty())
    return advice("Release what is sealed", "afkctl ship");
  const auto& integration = state.session.integration;
  const auto& base = state.charter.repository;
  const auto into = base.base_branch.empty() ? "" : cat(" into ", base.base_branch);
  if (integration.verdict == Verdict::green || integration.verdict == Verdict::partial) {
    const auto& branch = state.integration_task()->branch();
    if (branch.exported.empty() || branch.exported == base.base) return "";
    const auto is_doubted = [&](const Task* task) {
      return task->state == TaskState::unproven && holds(integration.coverage.included, task->spec.id);
    };
    return advice(std::ranges::any_of(tasks, is_doubted) ? cat("Once you have settled the doubts above, merge", into)
                                                         : cat("Merge the verified branch", into),
                  "git merge " + branch.name);
  }
  const auto first = std::ranges::find_if(tasks, [](const Task* task) {
    return task->state == TaskState::proven && !task->merged && !task->branch().exported.empty();
  });
  if (first == tasks.end() || integration.verdict == Verdict::red) return "";
  return advice("The branches were not gated together, so take them one at a time",
                "git merge " + (*first)->branch().name);
}

}  // namespace

std::string next_step(const State& state) {
  if (state.session.status == SessionStatus::active) return advice("Follow it to its end", "afkctl wait");
  auto tasks = listed_tasks(state);
  std::erase_if(tasks, [](const Task* task) { return task->is_slice(); });
  const auto& run_again = state.charter.command;
  const auto first_in = [&](TaskState wanted) { return std::ranges::find(tasks, wanted, &Task::state); };

  if (state.is_base_red() && !state.charter.settings.allow_red_base) {
    return advice("See why the base fails", logs_command(cat(base_id))) +
           advice("Mend it and run the list again; or, if mending it is the night's job",
                  run_again + " --allow-red-base");
  }
  std::string text;
  if (const auto failed = first_in(TaskState::failed); failed != tasks.end()) {
    text += advice(cat("See why ", (*failed)->spec.id, " failed"), logs_command((*failed)->spec.id));
  }
  if (state.session.integration.verdict == Verdict::red) {
    text += advice("See why the branches fail together", logs_command(cat(integration_id)));
  }
  if (const auto open = std::ranges::find_if(
          state.decisions, [](const Decision& one) { return one.is_left_open() && one.topic != Topic::ship; });
      open != state.decisions.end()) {
    const auto answer = open->options.empty() ? "'YOUR ANSWER'" : open->pick.empty() ? "LETTER" : open->pick;
    text +=
        advice("Answer what is open, and carry on", cat("afkctl answer ", open->id, ' ', answer, " && ", run_again));
  } else if (!state.session.export_problem.empty()) {
    text += advice("Once the repository can be written to, get the branches", run_again);
  } else if (state.session.status != SessionStatus::completed || first_in(TaskState::deferred) != tasks.end() ||
             first_in(TaskState::unfinished) != tasks.end()) {
    text += advice("Carry on from where it ended", run_again);
  }
  text += merge_advice(state, tasks);
  if (const auto doubted = first_in(TaskState::unproven);
      text.empty() && doubted != tasks.end() && !(*doubted)->merged) {
    return advice(cat("Weigh the doubt about ", (*doubted)->spec.id),
                  cat("git diff ", short_commit((*doubted)->base), ' ', (*doubted)->branch().name));
  }
  return text.empty() ? advice("Nothing is left to merge. Add to the list, then", run_again) : text;
}

}  // namespace afk
