#pragma once

#include <map>
#include <memory>

#include "app/live_session.hpp"
#include "app/wakefulness.hpp"

namespace afk {

/// The sessions in memory: those that are unsettled, and any other for as long as a command holds it.
class Sessions {
 public:
  /// Holds a project's place while its session is being prepared.
  using Reservation = std::shared_ptr<const std::string>;

  Sessions(Services& services, Store& store);
  Sessions(const Sessions&) = delete;
  Sessions& operator=(const Sessions&) = delete;
  Sessions(Sessions&&) = delete;
  Sessions& operator=(Sessions&&) = delete;
  ~Sessions();

  /// Picks up what an earlier daemon left.
  void resume_all();
  /// Refuses a project that has an active session.
  Reservation reserve(const std::string& project);
  SessionPtr open(State state, Provisions provisions, Contact contact);
  /// To be held while the record is read. What is in memory stays there, and so does what comes, so that a session
  /// which is not in memory afterwards is as it was read.
  [[nodiscard]] std::shared_ptr<void> keep_in_memory();
  [[nodiscard]] SessionPtr in_memory(const std::string& id) const;
  /// For one that is not in memory.
  SessionPtr recall(Engine engine) { return adopt(std::move(engine), {}, {}); }

  /// The project's session, while it is active or closing.
  [[nodiscard]] SessionPtr find(const std::string& project) const;
  [[nodiscard]] SessionPtr guarding(const std::string& conversation) const;
  [[nodiscard]] std::vector<SessionPtr> active() const;

  /// Has the bots of active sessions poll, and this one too while it is set up.
  void listen_also_to(const Bot* bot);
  /// Interrupts every attempt, and calls back once their work is saved.
  void suspend_all(Callback suspended);

 private:
  SessionPtr adopt(Engine engine, Provisions provisions, Contact contact);
  void review(const SessionPtr& session, bool& was_cleared_away);
  void clear_away(const std::string& session);
  void listen();
  void check_suspension();

  Services& services_;
  Store& store_;
  /// By id.
  std::map<std::string, SessionPtr> unsettled_;
  std::map<std::string, std::weak_ptr<LiveSession>> in_memory_;
  std::vector<std::weak_ptr<std::vector<SessionPtr>>> keepers_;
  std::map<std::string, std::weak_ptr<const std::string>> reserved_;
  Wakefulness wakefulness_{services_.loop};
  const Bot* being_set_up_ = nullptr;
  bool suspending_ = false;
  Callback suspended_;
};

}  // namespace afk
