#include "rpc/call.hpp"

#include "proto/message.hpp"

namespace afk {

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
  if (stream_) stream_->send(frame(make_notification(method, std::move(params))));
}

void Call::print(std::string_view text) { notify("output", {{"text", text}}); }

void Call::notice(std::string_view line) { notify("notice", {{"text", printable(line) + '\n'}}); }

void Call::resume_with(std::string_view method, Json params) {
  for (const auto* kept : {"path", "version", "json", "live"}) {
    if (has(kept)) params[kept] = params_[kept];
  }
  notify("following", {{"method", method}, {"params", std::move(params)}});
}

void Call::reply(Answer answer) {
  if (!respond_) return;
  Json result{{"exitCode", static_cast<int>(answer.code)}};
  if (answer.data.is_null()) {
    result["text"] = printable(answer.text);
  } else {
    result["data"] = std::move(answer.data);
  }
  if (!answer.why.empty()) result["why"] = printable(answer.why);
  std::exchange(respond_, nullptr)(make_result(id_, std::move(result)));
}

void Call::reject(const Error& error) {
  if (!respond_) return;
  std::exchange(respond_, nullptr)(make_error(id_, static_cast<int>(error.code()), printable(error.what())));
}

}  // namespace afk
