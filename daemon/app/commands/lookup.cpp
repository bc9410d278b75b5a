#include "app/commands/lookup.hpp"

#include "app/commands/panel_feed.hpp"
#include "app/opening/request.hpp"
#include "report/outcome.hpp"
#include "report/session_json.hpp"
#include "report/session_text.hpp"
#include "report/words.hpp"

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

void recall(Daemon& daemon, const CallPtr& call, std::function<std::optional<std::string>(Store&)> choose,
            WithSession use, std::function<void()> otherwise) {
  auto load = [&store = daemon.store, choose = std::move(choose)] {
    const auto id = choose(store);
    return id ? std::optional(store.load(*id)) : std::nullopt;
  };
  auto loaded =
      then(call, [&daemon, use = std::move(use), otherwise = std::move(otherwise)](std::optional<State> state) {
        state ? use(daemon.sessions.recall(std::move(*state))) : otherwise();
      });
  // Behind the writes that are under way, so that what it reads is never older than a session that has just left
  // memory.
  daemon.loop.offload(
      Lane::store, [] {},
      [&loop = daemon.loop, load = std::move(load), loaded = std::move(loaded)](const Result<void>&) {
        loop.offload(Lane::work, load, loaded);
      });
}

}  // namespace

void with_session(Daemon& daemon, const CallPtr& call, WithSession use) {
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
  recall(daemon, call, choose, std::move(use), [project = projects.front()] {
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
      std::move(otherwise));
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
  Strings ids;
  for (const auto& task : state.tasks) ids.push_back(task.spec.id);
  auto found = std::ranges::find(ids, id == "integration" && !holds(ids, id) ? cat(integration_id) : id);
  if (found == ids.end() && parse_integer(id)) found = std::ranges::find(ids, parse_integer(id), parse_integer);
  if (found == ids.end())
    refuse("session ", state.charter.id, " has no task \"", one_line(id, 60), "\". Known ids: ", list_some(ids, 20),
           '.');
  return static_cast<std::size_t>(found - ids.begin());
}

Callback then_reply(CallPtr call, Answer answer) {
  return [call = std::move(call), answer = std::move(answer)]() mutable { call->reply(std::move(answer)); };
}

void reply_from_state(const LiveSession& session, const CallPtr& call, Rendering render) {
  // Past this, a copy holds the loop up for much less time than the answer would.
  constexpr std::size_t most_tasks_on_the_loop = 50;
  const bool as_json = call->flag("json");
  if (session.state().tasks.size() <= most_tasks_on_the_loop)
    return call->reply(render(session.state(), session.now(), as_json));
  session.loop().offload(
      Lane::work,
      [render, state = session.state(), now = session.now(), as_json] { return render(state, now, as_json); },
      then(call, [call](Answer answer) { call->reply(std::move(answer)); }));
}

void follow_to_the_end(LiveSession& session, const CallPtr& call) {
  Json again{{"session", session.state().charter.id}};
  const bool only_watches = call->method().name == "status";
  if (only_watches) again["watch"] = true;
  call->resume_with(only_watches ? "status" : "wait", std::move(again));
  const auto panel = call->flag("live") ? std::make_shared<PanelFeed>(session, call) : nullptr;
  if (panel) panel->send();
  session.follow([call, panel, only_watches, width = id_width(session.state())](const LiveSession& followed,
                                                                                const std::vector<News>& news) {
    const auto& state = followed.state();
    std::string lines;
    for (const auto& [at, task, text] : news) {
      lines += cat(format_time(at, "%H:%M:%S", state.charter.utc_offset), "  ", padded(one_line(task), width), "  ",
                   one_line(text, 400), '\n');
    }
    if (followed.has_ended()) lines += '\n';
    if (!call->flag("json") && !lines.empty()) call->notify(panel ? "news" : "output", {{"text", lines}});
    if (followed.has_ended()) reply_from_state(followed, call, only_watches ? status_answer : final_answer);
    return !followed.has_ended() && call->is_awaited();
  });
}

Answer status_answer(const State& state, Time now, bool as_json) {
  return as_json ? Answer{.data = session_json(state)} : Answer{.text = status_text(state, now)};
}

Answer final_answer(const State& state, Time /*now*/, bool as_json) {
  auto [code, why] = exit_of(state);
  if (as_json) return {.code = code, .data = session_json(state), .why = std::move(why)};
  return {.code = code, .text = report_text(state, state.session.updated), .why = std::move(why)};
}

}  // namespace afk
