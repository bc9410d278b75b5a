// retry, skip, add and jobs.

#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/commands/protocol.hpp"
#include "git/digest.hpp"
#include "intake/settings.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

/// `decide` returns the event, and the task to show afterwards.
void control(Daemon& daemon, const CallPtr& call, std::function<std::pair<Event, std::size_t>(const State&)> decide) {
  with_session(daemon, call, [call, decide = std::move(decide)](const SessionPtr& session) {
    const auto& state = session->state();
    if (state.charter.driver == Driver::agent)
      refuse("session ", state.charter.id, " is driven by an agent, and has no tasks.");
    if (state.session.ending) {
      throw Error(Exit::no_session,
                  cat("no active session. What was not delivered is tried again by: ", state.charter.run_again()));
    }
    const auto [event, index] = decide(state);
    session->feed(event, [call, session, index] {
      const auto& task = session->state().tasks[index];
      call->reply({.text = cat(task.spec.id, " is ",
                               task.skipped && task.busy_with ? "being interrupted"
                                                              : cat(name_of(task.state), ": ", task.reason),
                               '\n')});
    });
  });
}

std::size_t listed_task(const State& state, const std::string& id) {
  const auto index = task_named(state, id);
  if (!state.tasks[index].is_listed()) refuse(id, " is afkd's own task, and not one of the list's.");
  return index;
}

/// Read as a task file would be, so that it has the same limits, and its brief may have lines such as Verify:.
TaskSpec task_in(const Call& call, const State& state) {
  const auto id = words_in(call, "id");
  if (id.size() > 80 || id.starts_with('_') || id.find_first_of(" \t\n/,") != std::string::npos ||
      id != printable(id)) {
    refuse("--id must be one word of at most 80 letters, with no slash or comma, and may not start with _.");
  }
  if (capture([&] { task_named(state, id); })) refuse("session ", state.charter.id, " already has a task ", id, '.');
  const auto text = cat("# ", one_line(words_in(call, "title"), 1000), "\n\n", call.text("brief"), '\n');
  const auto list = read_task_folder("", {{"--brief.md", text}});
  if (list.tasks.empty() || list.tasks[0].done) refuse("--brief says that the task is done or dropped.");
  auto spec = list.tasks[0];
  spec.id = id;
  if (!spec.agent.empty()) refuse("a task that is added runs with the session's own agent.");
  for (const auto& blocker : split(call.text("blocked-by"), ", "))
    spec.blocked_by.push_back(state.tasks[listed_task(state, blocker)].spec.id);
  std::ranges::sort(spec.blocked_by);
  spec.blocked_by.erase(std::ranges::unique(spec.blocked_by).begin(), spec.blocked_by.end());
  for (const auto& glob : split(call.text("scope"), ",")) spec.scope.emplace_back(trim(glob));
  return spec;
}

}  // namespace

void command::retry(Daemon& daemon, const CallPtr& call) {
  control(daemon, call, [call](const State& state) {
    const auto index = listed_task(state, call->text("task"));
    const auto& task = state.tasks[index];
    if (!task.can_be_retried())
      refuse(task.spec.id, " is ", name_of(task.state), ": ", task.reason,
             ". Only a task that has ended by its own fault, or was skipped, can be retried.");
    return std::pair(Event(RetryRequested{index}), index);
  });
}

void command::skip(Daemon& daemon, const CallPtr& call) {
  control(daemon, call, [call](const State& state) {
    const auto index = listed_task(state, call->text("task"));
    if (!is_in_flight(state.tasks[index].state))
      refuse(state.tasks[index].spec.id, " is already ", name_of(state.tasks[index].state), '.');
    return std::pair(Event(SkipRequested{index}), index);
  });
}

void command::add(Daemon& daemon, const CallPtr& call) {
  control(daemon, call, [call](const State& state) {
    auto spec = task_in(*call, state);
    auto fingerprint = sha256(std::exchange(spec.identity, {})) + "-1";
    return std::pair(Event(TaskAdded{std::move(spec), std::move(fingerprint)}), state.tasks.size());
  });
}

void command::jobs(Daemon& daemon, const CallPtr& call) {
  const int jobs = read_settings({{"JOBS", words_in(*call, "count")}}).jobs;
  with_session(daemon, call, [call, jobs](const SessionPtr& session) {
    require_active(session);
    session->feed(JobsSet{jobs},
                  then_reply(call, {.text = cat("Up to ", jobs, " at a time. Agents at work finish first.\n")}));
  });
}

}  // namespace afk
