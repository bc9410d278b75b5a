#include "app/site.hpp"

#include <openssl/crypto.h>

#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/pages.hpp"
#include "common/clock.hpp"
#include "rpc/params.hpp"

namespace afk {
namespace {

/// A call as afkctl would make it, so that the page can do nothing that a command could not.
CallPtr call_for_the_page(const Method& method, Json params, const WebServer::Respond& respond) {
  return std::make_shared<Call>(method, 1, std::move(params), nullptr, [respond](const std::string& line) {
    const auto reply = parse_json(line).value_or(Json());
    const auto& error = member(reply, "error");
    if (!error.is_null()) return respond({409, text_at(error, "message") + '\n'});
    respond({200, text_at(member(reply, "result"), "text")});
  });
}

template <class Draw>
void send_drawing(Daemon& daemon, const CallPtr& call, const WebServer::Respond& respond, Draw draw) {
  daemon.loop.offload(Lane::work, std::move(draw),
                      then(call, [respond](std::string html) { respond({200, std::move(html), true}); }));
}

void send_page(Daemon& daemon, const std::string& project, const Variables& caller, const WebServer::Respond& respond) {
  const auto call = call_for_the_page(*find_method("status"), {{"path", project}}, respond);
  const auto draw = [&daemon, call, caller, respond](State state, Time now) {
    send_drawing(daemon, call, respond,
                 [state = std::move(state), now, caller] { return draw_page(state, now, caller, true); });
  };
  const auto in_memory = [draw](const SessionPtr& session) {
    session->copy_state([session, draw](State state) { draw(std::move(state), session->now()); });
  };
  call->attempt(
      [&] { with_session(daemon, call, in_memory, [draw](State state) { draw(std::move(state), wall_time()); }); });
}

void send_diff(Daemon& daemon, Json params, std::size_t index, const WebServer::Respond& respond) {
  const auto call = call_for_the_page(*find_method("status"), std::move(params), respond);
  const auto choose = [index](const std::string&, const Strings& ids) {
    if (index >= ids.size()) refuse("the session has no such task.");
    return index;
  };
  const auto draw = [&daemon, call, respond](const std::shared_ptr<const State>& state, std::size_t at) {
    send_drawing(daemon, call, respond, [repository = state->charter.repository, task = state->tasks[at]] {
      return draw_diff(repository, task);
    });
  };
  call->attempt([&] { with_task(daemon, call, choose, draw); });
}

void act_for_the_page(Daemon& daemon, const std::string& project, const std::string& body,
                      const WebServer::Respond& respond) {
  const auto order = parse_json(body).value_or(Json());
  const auto name = text_at(order, "method");
  if (!holds({"answer", "pause", "resume", "retry", "stop"}, name) || text_at(order, "session").empty())
    return respond({400, "The page can answer, pause, resume, retry and stop, in the session that it shows.\n"});
  Json params{{"path", project}};
  if (name == "answer") params.update({{"id", text_at(order, "subject")}, {"verb", text_at(order, "verb")}});
  if (name == "retry") params["task"] = text_at(order, "subject");
  if (name == "stop") params["reason"] = "the Stop button of afkctl web";
  if (const auto checked = capture([&] { check_params(*find_method(name), params); }); !checked)
    return respond({400, cat(checked.error().what(), '\n')});
  // A page that is out of date must not steer a later session.
  params["session"] = text_at(order, "session");
  const auto call = call_for_the_page(*find_method(name), std::move(params), respond);
  call->attempt([&] {
    with_session(daemon, call, [&daemon, call](const SessionPtr& session) {
      if (call->has("id") && !session->state().find_decision(call->text("id")))
        refuse("the session has no such question.");
      obey(daemon, call);
    });
  });
}

}  // namespace

Site::Site(Daemon& daemon, std::uint16_t port)
    : daemon_(daemon), server_(daemon.loop, port, [this](const WebRequest& request, const WebServer::Respond& respond) {
        serve(request, respond);
      }) {}

std::string Site::address_for(const std::string& project, Variables caller) {
  auto& guest = guests_[project];
  if (guest.token.empty()) guest.token = unguessable_word();
  guest.caller = std::move(caller);
  return cat("http://127.0.0.1:", port(), '/', guest.token, '/');
}

void Site::serve(const WebRequest& request, const WebServer::Respond& respond) {
  const auto path = request.target.substr(0, request.target.find('?'));
  const auto parts = split(path, "/");
  const auto found = std::ranges::find_if(guests_, [&](const auto& entry) {
    const auto& token = entry.second.token;
    return !parts.empty() && parts[0].size() == token.size() &&
           CRYPTO_memcmp(parts[0].data(), token.data(), token.size()) == 0;
  });
  if (found == guests_.end()) return respond({403, "Open the whole address that afkctl web prints.\n"});
  const auto& [project, guest] = *found;
  if (request.is_post && parts.size() == 2 && parts[1] == "act")
    return act_for_the_page(daemon_, project, request.body, respond);
  if (!request.is_post && parts.size() == 1 && path.ends_with('/'))
    return send_page(daemon_, project, guest.caller, respond);
  if (!request.is_post && parts.size() == 4 && parts[1] == "diff") {
    return send_diff(daemon_, {{"path", project}, {"session", parts[2]}},
                     static_cast<std::size_t>(parse_integer(parts[3]).value_or(-1)), respond);
  }
  respond({404, "There is no such page. The address ends with a slash.\n"});
}

}  // namespace afk
