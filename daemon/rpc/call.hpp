#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/json.hpp"
#include "loop/stream.hpp"
#include "proto/methods.hpp"

namespace afk {

/// What a command came to.
struct Answer {
  Exit code = Exit::ok;
  /// For standard output: `data` if there is any, else `text`.
  std::string text;
  Json data;
  /// Explains an exit code other than 0.
  std::string why;
};

// A large message is made into its line off the loop.
std::string reply_line(const Json& id, Answer answer);
std::string notification_line(std::string_view method, Json params);

/// One request whose parameters have been checked, and the way back to whoever sent it. Only the first reply counts.
class Call {
 public:
  /// Gets the reply as a line of JSON.
  using Respond = std::function<void(std::string)>;

  /// With no stream, the caller gets the answer and no notifications.
  Call(const Method& method, Json id, Json params, std::shared_ptr<Stream> stream, Respond respond);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  Call(Call&&) = delete;
  Call& operator=(Call&&) = delete;
  /// Nobody is left waiting for ever.
  ~Call();

  [[nodiscard]] const Method& method() const { return method_; }
  [[nodiscard]] const Json& params() const { return params_; }
  [[nodiscard]] bool has(std::string_view name) const { return params_.contains(name); }
  [[nodiscard]] std::string text(std::string_view name) const { return text_at(params_, name); }
  [[nodiscard]] bool flag(std::string_view name) const { return is_true(params_, name); }

  [[nodiscard]] const Json& id() const { return id_; }

  void notify(std::string_view method, Json params);
  /// What notification_line made.
  void notify_with_line(std::string line);
  /// For the caller's standard output.
  void print(std::string_view text);
  /// For the caller's standard error.
  void notice(std::string_view line);
  /// Tells the caller what to send if it loses the connection from here on.
  void resume_with(std::string_view method, Json params);
  void when_sent(Callback callback) { stream_ ? stream_->when_sent(std::move(callback)) : callback(); }
  [[nodiscard]] bool is_awaited() const { return respond_ && (!stream_ || stream_->is_open()); }

  void reply(Answer answer);
  /// What reply_line made.
  void reply_with_line(std::string line);
  void reject(const Error& error);

  /// Runs `step`, and rejects the call with whatever it throws.
  template <class Step>
  void attempt(Step&& step) {
    if (const auto done = capture(std::forward<Step>(step)); !done) reject(done.error());
  }

 private:
  const Method& method_;
  Json id_;
  Json params_;
  std::shared_ptr<Stream> stream_;
  Respond respond_;
};

using CallPtr = std::shared_ptr<Call>;

/// The loop only sends what `make` returns: that is made, written out and freed on another thread.
void reply_off_the_loop(Loop& loop, const CallPtr& call, std::move_only_function<Answer()> make);

/// For Loop::offload: hands the value to `next`, and any failure to the caller.
template <class Next>
auto then(CallPtr call, Next next) {
  return [call = std::move(call), next = std::move(next)](auto result) mutable {
    if (!result) return call->reject(result.error());
    call->attempt([&] { next(std::move(*result)); });
  };
}

}  // namespace afk
