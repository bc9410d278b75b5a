#include "app/commands/lookup.hpp"

#include <ranges>

#include "app/opening/request.hpp"

namespace afk {
namespace {

[[noreturn]] void no_session(const std::string& detail) {
  throw Error(Exit::no_session, cat("no active session", detail));
}

/// Outside a repository nothing marks a project's top, so the folders above may be it.
Strings possible_projects(const Call& call) {
  auto folder = project_of(call.params());
  Strings projects{folder};
  if (fs::exists(folder / ".git")) return projects;
  while (folder != folder.parent_path()) projects.push_back(folder = folder.parent_path());
  return projects;
}

/// One of the two, unless `id` is empty.
struct Recalled {
  std::string id;
  std::optional<State> to_look_at;
  std::optional<Engine> to_act_on;
};

void recall(Daemon& daemon, const CallPtr& call, std::function<std::optional<std::string>(Store&)> choose,
            WithSession use, WithState look, std::function<void()> otherwise) {
  auto load = [&store = daemon.store, choose = std::move(choose), may_look = look != nullptr] {
    Recalled found{choose(store).value_or("")};
    if (found.id.empty()) return found;
    auto state = store.load(found.id);
    if (may_look && !state.is_active() && state.charter.driver == Driver::daemon) {
      found.to_look_at = std::move(state);
    } else {
      found.to_act_on.emplace(std::move(state));
    }
    return found;
  };
  auto loaded = [&daemon, kept = daemon.sessions.keep_in_memory(), use = std::move(use), look = std::move(look),
                 otherwise = std::move(otherwise)](Recalled found) {
    if (found.id.empty()) return otherwise();
    if (const auto newer = daemon.sessions.in_memory(found.id)) {
      daemon.loop.discard(std::move(found));
      return use(newer);
    }
    found.to_look_at ? look(std::move(*found.to_look_at)) : use(daemon.sessions.recall(std::move(*found.to_act_on)));
  };
  daemon.loop.offload(Lane::work, std::move(load), then(call, std::move(loaded)));
}

}  // namespace

void with_session(Daemon& daemon, const CallPtr& call, WithSession use, WithState look) {
  const auto projects = possible_projects(*call);
  const auto wanted = call->text("session");
  for (const auto& project : projects) {
    const auto live = daemon.sessions.find(project);
    if (live && (wanted.empty() || live->state().charter.id == wanted)) return use(live);
  }
  const auto choose = [projects, wanted](Store& store) -> std::optional<std::string> {
    for (const auto& project : projects) {
      const auto ids = store.sessions_of(project);
      if (ids.empty()) continue;
      if (wanted.empty() || holds(ids, wanted)) return wanted.empty() ? ids.front() : wanted;
      refuse(project, " has no session \"", one_line(wanted, 40), "\". Its latest: ", list_some(ids, 5), '.');
    }
    return std::nullopt;
  };
  recall(daemon, call, choose, std::move(use), std::move(look), [project = projects.front()] {
    no_session(cat(" in ", project, ". Begin one with afkctl run or afkctl start."));
  });
}

void with_question(Daemon& daemon, const CallPtr& call, const std::string& id, WithSession use,
                   std::function<void()> otherwise) {
  for (const auto& session : daemon.sessions.active()) {
    if (session->state().find_decision(id)) return use(session);
  }
  recall(
      daemon, call, [id = lower(trim(id))](Store& store) { return store.session_that_asked(id); }, std::move(use),
      nullptr, std::move(otherwise));
}

void require_active(const SessionPtr& session) {
  const auto& now = session->state().session;
  if (!now.ending && session->now() >= now.deadline) session->feed(TimePassed{});
  if (!now.ending) return;
  require_unreported(session);
  if (now.ending == SessionStatus::expired) throw Error(Exit::budget_spent, now.stop_reason);
  if (now.ending == SessionStatus::stopped) throw Error(Exit::stopped, cat("Session stopped: ", now.stop_reason));
  no_session(": the last one is completing.");
}

void require_unreported(const SessionPtr& session) {
  const auto& state = session->state();
  if (state.session.status == SessionStatus::completed)
    no_session(cat(": the last one, ", state.charter.id, ", is completed."));
}

std::size_t task_named(const State& state, const std::string& id) {
  const auto ids = std::views::transform(state.tasks, [](const Task& task) -> const auto& { return task.spec.id; });
  auto found = std::ranges::find(ids, id);
  if (found == ids.end() && id == "integration") found = std::ranges::find(ids, integration_id);
  if (found == ids.end() && parse_integer(id)) found = std::ranges::find(ids, parse_integer(id), parse_integer);
  if (found == ids.end()) {
    refuse("session ", state.charter.id, " has no task \"", one_line(id, 60),
           "\". Known ids: ", list_some(Strings(ids.begin(), ids.end()), 20), '.');
  }
  return static_cast<std::size_t>(found - ids.begin());
}

Callback then_reply(CallPtr call, Answer answer) {
  return [call = std::move(call), answer = std::move(answer)]() mutable { call->reply(std::move(answer)); };
}

}  // namespace afk
