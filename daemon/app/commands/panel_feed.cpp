#include "app/commands/panel_feed.hpp"

#include "app/activities.hpp"

namespace afk {

PanelFeed::PanelFeed(LiveSession& session, CallPtr call)
    : session_(session), call_(std::move(call)), alarm_(session.loop(), [this] { send(); }) {}

void PanelFeed::send() {
  if (!call_->is_awaited()) return;
  session_.loop().offload(
      Lane::work, [logs = running_logs(session_.state())] { return read_activities(logs); },
      [weak = weak_from_this()](const Result<Activities>& read) {
        if (const auto self = weak.lock()) self->show(read.value_or(Activities{}));
      });
}

void PanelFeed::show(const Activities& activities) {
  if (!call_->is_awaited()) return;
  call_->notify("view", panel_view(session_.state(), activities, session_.now()));
  // Only then, so that nothing piles up for a client that is suspended.
  call_->when_sent([weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->alarm_.ring_in(500ms);
  });
}

}  // namespace afk
