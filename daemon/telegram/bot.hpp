#pragma once

#include <deque>

#include "telegram/api.hpp"
#include "telegram/update.hpp"

namespace afk {

/// What a bot must not forget when the daemon restarts.
struct BotMemory {
  std::int64_t offset = 0;
  /// The ids of groups that became supergroups, by their old ids.
  Variables moved_chats;
};
AFK_FIELDS(BotMemory, offset, moved_chats)

struct Button {
  std::string label;
  std::string data;
};

struct Outgoing {
  std::string chat;
  /// Plain: no markup is ever asked for.
  std::string text;
  std::vector<std::vector<Button>> buttons;
  std::int64_t reply_to = 0;
  /// Asked before each try.
  std::function<bool()> is_still_wanted;
  /// With the message's id.
  std::function<void(Result<std::int64_t>)> done;
};

/// One bot, however many sessions use it: its one poller, and the queue of what it has to send.
class Bot {
 public:
  struct Owner {
    std::function<void(Bot&, const Update&)> on_update;
    /// Stores the memory, in one transaction with whatever the updates led to, and then calls back.
    std::function<void(const BotMemory&, Callback)> remember;
    /// Polling has begun to fail, for this reason.
    std::function<void(Bot&, const ApiReply&)> on_deafness;
  };

  Bot(Loop& loop, const TelegramAccount& account, Network network, BotMemory memory, Owner owner);

  void set_listening(bool listening);
  /// In order, and again after an outage, until Telegram takes or refuses it.
  void send(Outgoing message);
  /// A chat's present id.
  [[nodiscard]] std::string chat_now(const std::string& chat) const;
  /// Why the last poll or send failed; empty when it did not.
  [[nodiscard]] const std::string& problem() const { return send_problem_.empty() ? poll_problem_ : send_problem_; }
  /// Empty until Telegram has said.
  [[nodiscard]] const std::string& name() const { return name_; }
  Api& api() { return api_; }

 private:
  void poll();
  void on_polled(const ApiReply& reply, Duration began);
  void send_next();
  void on_sent(const ApiReply& reply);

  Api api_;
  BotMemory memory_;
  Owner owner_;

  std::string name_;
  bool is_listening_ = false;
  bool is_remembering_ = false;
  std::int64_t poll_ = 0;
  int poll_failures_ = 0;
  std::string poll_problem_;
  Alarm next_poll_;

  std::deque<Outgoing> outbox_;
  bool is_sending_ = false;
  int send_failures_ = 0;
  /// Telegram has asked for silence until then, on the since_boot clock.
  Duration quiet_until_{};
  std::string send_problem_;
  Alarm next_send_;
};

}  // namespace afk
