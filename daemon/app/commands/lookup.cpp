#include "app/commands/lookup.hpp"

#include "app/opening/request.hpp"
#include "report/outcome.hpp"
#include "report/session_json.hpp"
#include "report/session_text.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

[[noreturn]] void no_session(const std::string& project) {
  throw Error(Exit::no_session, cat("no active session in ", project, ". Start one with: afkctl run tasks/"));
}

}  // namespace

void with_session(Daemon& daemon, const CallPtr& call, std::function<void(const Found&)> use) {
  const std::string project = project_of(call->params());
  const auto wanted = call->text("session");
  const auto use_live = [&daemon, project, use](const std::string& id) {
    const auto live = daemon.sessions.find(project);
    if (!live || (!id.empty() && live->state().charter.id != id)) return false;
    use({{live, &live->state()}, live});
    return true;
  };
  if (use_live(wanted)) return;
  daemon.loop.offload(
      Lane::work,
      [&store = daemon.store, project, wanted] {
        const auto ids = store.sessions_of(project);
        if (ids.empty()) no_session(project);
        if (!wanted.empty() && !holds(ids, wanted)) {
          refuse(project, " has no session \"", one_line(wanted, 40), "\". Its latest: ", list_some(ids, 5), '.');
        }
        return std::make_shared<const State>(store.load(wanted.empty() ? ids.front() : wanted));
      },
      then(call, [use_live, use = std::move(use)](const std::shared_ptr<const State>& state) {
        // It may have started in the meantime.
        if (!use_live(state->charter.id)) use({state});
      }));
}

std::shared_ptr<LiveSession> active_session(Daemon& daemon, const Call& call) {
  const std::string project = project_of(call.params());
  auto session = daemon.sessions.find(project);
  if (!session) no_session(project);
  return session;
}

void follow_to_the_end(LiveSession& session, const CallPtr& call) {
  call->resume_with("wait", {{"session", session.state().charter.id}});
  session.follow([call, width = id_width(session.state())](const LiveSession& followed, const std::vector<News>& news) {
    const auto& state = followed.state();
    std::string lines;
    for (const auto& [at, task, text] : news) {
      lines += cat(format_time(at, "%H:%M:%S", state.charter.utc_offset), "  ", padded(task, width), "  ",
                   one_line(text, 400), '\n');
    }
    if (!call->flag("json") && (!lines.empty() || followed.has_ended()))
      call->print(followed.has_ended() ? lines + '\n' : lines);
    if (followed.has_ended()) call->reply(final_answer(state, *call));
    return call->is_awaited();
  });
}

Answer final_answer(const State& state, const Call& call) {
  auto [code, why] = exit_of(state);
  if (call.flag("json")) return {.code = code, .data = session_json(state), .why = std::move(why)};
  return {.code = code, .text = report_text(state, state.session.updated), .why = std::move(why)};
}

}  // namespace afk
