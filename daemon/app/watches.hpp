#pragma once

#include <map>
#include <memory>

#include "app/sessions.hpp"
#include "intake/hours.hpp"

namespace afk {

/// What `afkctl watch` was told. It holds the caller's environment, so it is kept in a private file.
struct WatchOrder {
  std::string project;
  /// The call's parameters, as JSON.
  std::string params;
  Hours hours;
  /// How far the caller's time zone is from the daemon's.
  Duration zone_shift{};
  Duration every{};
};
AFK_FIELDS(WatchOrder, project, params, hours, zone_shift, every)

/// Keeps projects' labelled issues served and their stacks in step, by opening sessions when their forge has news.
class Watches {
 public:
  Watches(Services& services, Store& store, Sessions& sessions);

  /// Picks up those of an earlier daemon.
  void resume_all();

  /// Replaces the project's earlier one.
  void set(WatchOrder order);
  /// False when there was none. A session that it opened goes on.
  bool remove(const std::string& project);

  /// A line for each: its project, its hours, and what it is doing.
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] Json to_json() const;

 private:
  class Watcher;

  [[nodiscard]] Path file_of(const std::string& project) const;

  Services& services_;
  Store& store_;
  Sessions& sessions_;
  std::map<std::string, std::shared_ptr<Watcher>> watchers_;
};

}  // namespace afk
