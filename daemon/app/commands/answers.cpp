#include "app/commands/answers.hpp"

#include "report/outcome.hpp"
#include "report/session_json.hpp"
#include "report/session_text.hpp"

namespace afk {

void reply_from_state(LiveSession& session, const CallPtr& call, Rendering render) {
  if (is_small(session.state())) return call->reply(render(session.state(), session.now(), call->flag("json")));
  session.copy_state([&session, call, render = std::move(render)](State state) {
    reply_from_state(session.loop(), std::move(state), session.now(), call, render);
  });
}

void reply_from_state(Loop& loop, State state, Time now, const CallPtr& call, Rendering render) {
  const bool as_json = call->flag("json");
  if (is_small(state)) return call->reply(render(state, now, as_json));
  reply_off_the_loop(loop, call, [render = std::move(render), state = std::move(state), now, as_json] {
    return render(state, now, as_json);
  });
}

Rendering json_or(std::function<std::string(const State&, Time)> text) {
  return [text = std::move(text)](const State& state, Time now, bool as_json) {
    return as_json ? Answer{.data = session_json(state)} : Answer{.text = text(state, now)};
  };
}

Answer final_answer(const State& state, Time /*now*/, bool as_json) {
  auto answer = json_or(report_text)(state, state.session.updated, as_json);
  auto [code, why] = exit_of(state);
  answer.code = code;
  answer.why = std::move(why);
  return answer;
}

}  // namespace afk
