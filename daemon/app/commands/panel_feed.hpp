#pragma once

#include "app/live_session.hpp"
#include "report/glance.hpp"

namespace afk {

/// Sends a caller the `view` of a session, at once and then at intervals, for as long as it exists.
class PanelFeed : public std::enable_shared_from_this<PanelFeed> {
 public:
  /// The session must outlive it.
  PanelFeed(LiveSession& session, CallPtr call);

  void send();

 private:
  void show(const Activities& activities);

  LiveSession& session_;
  CallPtr call_;
  Alarm alarm_;
};

}  // namespace afk
