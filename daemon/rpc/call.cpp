#include "rpc/call.hpp"

#include "proto/message.hpp"

namespace afk {

std::string reply_line(const Json& id, Answer answer) {
  Json result{{"exitCode", static_cast<int>(answer.code)}};
  if (answer.data.is_null()) {
    result["text"] = printable(answer.text);
  } else {
    result["data"] = std::move(answer.data);
  }
  if (!answer.why.empty()) result["why"] = printable(answer.why);
  return frame(make_result(id, std::move(result)));
}

std::string notification_line(std::string_view method, Json params) {
  return frame(make_notification(method, std::move(params)));
}

Call::Call(const Method& method, Json id, Json params, std::shared_ptr<Stream> stream, Respond respond)
    : method_(method),
      id_(std::move(id)),
      params_(std::move(params)),
      stream_(std::move(stream)),
      respond_(std::move(respond)) {}

Call::~Call() {
  std::ignore = capture([&] {
    if (respond_) reject(Error(Exit::unreachable, "the daemon shut down before it answered."));
  });
}

void Call::notify(std::string_view method, Json params) {
  notify_with_line(notification_line(method, std::move(params)));
}

void Call::notify_with_line(std::string line) {
  if (stream_) stream_->send(std::move(line));
}

void Call::print(std::string_view text) { notify("output", {{"text", text}}); }

void Call::notice(std::string_view line) { notify("notice", {{"text", printable(line) + '\n'}}); }

void Call::resume_with(std::string_view method, Json params) {
  for (const auto* kept : {"path", "version", "json", "live"}) {
    if (has(kept)) params[kept] = params_[kept];
  }
  notify("following", {{"method", method}, {"params", std::move(params)}});
}

void Call::reply(Answer answer) { reply_with_line(reply_line(id_, std::move(answer))); }

void Call::reply_with_line(std::string line) {
  if (respond_) std::exchange(respond_, nullptr)(std::move(line));
}

void Call::reject(const Error& error) {
  reply_with_line(frame(make_error(id_, static_cast<int>(error.code()), printable(error.what()))));
}

void reply_off_the_loop(Loop& loop, const CallPtr& call, std::move_only_function<Answer()> make) {
  loop.offload(
      Lane::work, [id = call->id(), make = std::move(make)]() mutable { return reply_line(id, make()); },
      then(call, [call](std::string line) { call->reply_with_line(std::move(line)); }));
}

}  // namespace afk
