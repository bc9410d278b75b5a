#pragma once

#include <deque>

#include "app/bots.hpp"
#include "model/event.hpp"
#include "model/state.hpp"

namespace afk {

/// Carries out one session's Notify effects.
class Messenger {
 public:
  Messenger(Loop& loop, Bots& bots, const State& state, std::function<void(Event)> answer);

  void use(Contact contact);
  void send(EffectId id);
  /// Shows the answer on the question's message, and takes its buttons away.
  void mark_decided(const Decision& decision);

  [[nodiscard]] const Contact& contact() const { return contact_; }
  /// Null without Telegram.
  [[nodiscard]] Bot* bot() const { return bot_; }

 private:
  void run_the_command();

  Loop& loop_;
  Bots& bots_;
  const State& state_;
  std::function<void(Event)> answer_;
  Contact contact_;
  Bot* bot_ = nullptr;
  /// NOTIFY_CMD runs for one at a time, and is at work on the first.
  std::deque<std::pair<EffectId, std::string>> for_the_command_;
};

/// What a button sends back is "ID:VERB", or this in place of the verb.
constexpr std::string_view details_button = "DETAILS";

}  // namespace afk
