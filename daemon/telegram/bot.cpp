#include "telegram/bot.hpp"

#include "common/system.hpp"

namespace afk {
namespace {

constexpr Duration long_poll = 25s;
// For servers that answer an empty poll at once.
constexpr Duration between_polls = 200ms;
// Telegram counts 4,096 characters, and none is shorter than a byte.
constexpr std::size_t longest_text = 4096;

Json params_for(const Outgoing& message, const std::string& chat) {
  Json params{{"chat_id", parse_integer(chat).value_or(0)},
              {"text", shorten(printable(message.text), longest_text)},
              {"link_preview_options", {{"is_disabled", true}}}};
  if (message.reply_to != 0)
    params["reply_parameters"] = {{"message_id", message.reply_to}, {"allow_sending_without_reply", true}};
  for (const auto& row : message.buttons) {
    auto& keys = params["reply_markup"]["inline_keyboard"].emplace_back(Json::array());
    for (const auto& button : row) keys.push_back({{"text", button.label}, {"callback_data", button.data}});
  }
  return params;
}

}  // namespace

Bot::Bot(Loop& loop, const TelegramAccount& account, Network network, BotMemory memory, Owner owner)
    : api_(loop, account, std::move(network)),
      memory_(std::move(memory)),
      owner_(std::move(owner)),
      next_poll_(loop, [this] { poll(); }),
      next_send_(loop, [this] { send_next(); }) {}

void Bot::set_listening(bool listening) {
  if (std::exchange(is_listening_, listening) == listening) return;
  api_.abandon(std::exchange(poll_, 0));
  poll_failures_ = 0;
  poll_problem_.clear();
  if (listening && name_.empty())
    api_.call("getMe", Json::object(), [this](const ApiReply& reply) { name_ = text_at(reply.result, "username"); });
  poll();
}

void Bot::poll() {
  if (!is_listening_ || is_remembering_ || poll_ != 0) return;
  const Json params{
      {"offset", memory_.offset}, {"timeout", long_poll / 1s}, {"allowed_updates", {"message", "callback_query"}}};
  poll_ = api_.call(
      "getUpdates", params, [this, began = since_boot()](const ApiReply& reply) { on_polled(reply, began); },
      long_poll + 10s);
}

void Bot::on_polled(const ApiReply& reply, Duration began) {
  poll_ = 0;
  if (!reply.ok) {
    // Two pollers that both came straight back would do nothing but evict each other.
    next_poll_.ring_in(std::max(wait_after(reply, ++poll_failures_), reply.is_refusal() ? Duration(1s) : 0ms));
    if (std::exchange(poll_problem_, reply.problem) != reply.problem) owner_.on_deafness(*this, reply);
    return;
  }
  poll_failures_ = 0;
  poll_problem_.clear();
  if (!reply.result.is_array() || reply.result.empty()) return next_poll_.ring_in(began + between_polls - since_boot());
  is_remembering_ = true;
  for (const auto& entry : reply.result) {
    // Never the larger of the two: after a quiet week, Telegram's numbering starts anywhere.
    memory_.offset = parse_integer(dump(member(entry, "update_id"))).value_or(memory_.offset - 1) + 1;
    const auto update = read_update(entry);
    if (!update.moved_to.empty()) memory_.moved_chats[update.chat] = update.moved_to;
    owner_.on_update(*this, update);
  }
  // The next poll tells Telegram to forget these updates.
  owner_.remember(memory_, [this] {
    is_remembering_ = false;
    poll();
  });
}

std::string Bot::chat_now(const std::string& chat) const {
  const auto moved = memory_.moved_chats.find(chat);
  return moved == memory_.moved_chats.end() ? chat : moved->second;
}

void Bot::send(Outgoing message) {
  outbox_.push_back(std::move(message));
  next_send_.ring_in(quiet_until_ - since_boot());
}

void Bot::send_next() {
  while (!is_sending_ && !outbox_.empty()) {
    if (const auto& next = outbox_.front(); !next.is_still_wanted || next.is_still_wanted()) {
      is_sending_ = true;
      api_.call("sendMessage", params_for(next, chat_now(next.chat)),
                [this](const ApiReply& reply) { on_sent(reply); });
    } else {
      on_sent({.code = 400, .problem = "it was out of date before Telegram took it"});
    }
  }
  if (outbox_.empty() && !is_listening_) api_.http().rest();
}

void Bot::on_sent(const ApiReply& reply) {
  is_sending_ = false;
  if (!reply.moved_to.empty() && reply.moved_to != chat_now(outbox_.front().chat)) {
    memory_.moved_chats[outbox_.front().chat] = reply.moved_to;
    owner_.remember(memory_, [] {});
    return next_send_.ring_in(0ms);
  }
  if (!reply.ok && !reply.is_refusal()) {
    send_problem_ = reply.problem;
    quiet_until_ = since_boot() + reply.retry_after.value_or(0ms);
    return next_send_.ring_in(wait_after(reply, ++send_failures_));
  }
  send_failures_ = 0;
  send_problem_.clear();
  const auto done = std::move(outbox_.front().done);
  outbox_.pop_front();
  next_send_.ring_in(0ms);
  if (!done) return;
  if (!reply.ok) return done(std::unexpected(Error(Exit::not_sent, reply.problem)));
  done(parse_integer(dump(member(reply.result, "message_id"))).value_or(0));
}

}  // namespace afk
