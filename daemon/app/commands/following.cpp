#include "app/commands/following.hpp"

#include "app/commands/answers.hpp"
#include "app/commands/panel_feed.hpp"
#include "report/session_text.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

/// What one caller is told of a session.
class Following {
 public:
  Following(LiveSession& session, CallPtr call)
      : call_(std::move(call)),
        only_watches_(call_->method().name == "status"),
        id_width_(id_width(session.state())),
        panel_(call_->flag("live") ? std::make_shared<PanelFeed>(session, call_) : nullptr) {
    Json again{{"session", session.state().charter.id}};
    if (only_watches_) again["watch"] = true;
    call_->resume_with(only_watches_ ? "status" : "wait", std::move(again));
    if (panel_) panel_->send();
  }

  /// Nothing is sent until release.
  void hold() { is_held_ = true; }

  void release(LiveSession& session) {
    is_held_ = false;
    hear(session, {});
  }

  /// Returns whether it wants to hear more.
  bool hear(LiveSession& session, const std::vector<News>& news) {
    for (const auto& [at, task, text] : news) {
      unsent_ += cat(format_time(at, "%H:%M:%S", session.state().charter.utc_offset), "  ",
                     padded(one_line(task), id_width_), "  ", one_line(text, 400), '\n');
    }
    if (!is_held_) send(session);
    return !session.has_ended() && call_->is_awaited();
  }

 private:
  void send(LiveSession& session) {
    const auto lines = std::exchange(unsent_, {}) + (session.has_ended() ? "\n" : "");
    if (!call_->flag("json") && !lines.empty()) call_->notify(panel_ ? "news" : "output", {{"text", lines}});
    if (session.has_ended()) reply_from_state(session, call_, only_watches_ ? json_or(status_text) : final_answer);
  }

  CallPtr call_;
  bool only_watches_;
  std::size_t id_width_;
  std::shared_ptr<PanelFeed> panel_;
  bool is_held_ = false;
  std::string unsent_;
};

std::shared_ptr<Following> begin_following(LiveSession& session, const CallPtr& call) {
  auto following = std::make_shared<Following>(session, call);
  session.follow([following](LiveSession& followed, const auto& news) { return following->hear(followed, news); });
  return following;
}

std::string status_line(const State& state, Time now) {
  return notification_line("output", {{"text", printable(status_text(state, now)) + '\n'}});
}

}  // namespace

void follow_to_the_end(LiveSession& session, const CallPtr& call) { begin_following(session, call); }

void show_and_follow(LiveSession& session, const CallPtr& call) {
  const auto following = begin_following(session, call);
  if (call->flag("json") || call->flag("live")) return;
  if (is_small(session.state())) return call->notify_with_line(status_line(session.state(), session.now()));
  following->hold();
  session.copy_state([shown = session.shared_from_this(), call, following](State state) {
    shown->loop().offload(
        Lane::work, [state = std::move(state), now = shown->now()] { return status_line(state, now); },
        then(call, [shown, call, following](std::string line) {
          call->notify_with_line(std::move(line));
          following->release(*shown);
        }));
  });
}

}  // namespace afk
