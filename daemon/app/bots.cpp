#include "app/bots.hpp"

#include "common/codec.hpp"
#include "git/digest.hpp"

namespace afk {

Bots::Bots(Loop& loop, Recorder& recorder, Variables memories)
    : loop_(loop), recorder_(recorder), memories_(std::move(memories)) {}

Bot& Bots::of(const Contact& contact) {
  const auto& account = contact.user.telegram;
  auto& bot = bots_[account.api_base + account.token];
  if (bot) return *bot;
  // By the bot's number, which outlives a change of token and is no secret.
  const auto key = sha256(account.api_base + account.token.substr(0, account.token.find(':')));
  Bot::Owner owner{.on_update = [this](Bot& from, const Update& update) { on_update(from, update); },
                   .remember =
                       [this, key](const BotMemory& memory, Callback done) {
                         recorder_.commit({write_for_bot(key, to_text(memory))}, std::move(done));
                       },
                   .on_deafness = [this](Bot& from, const ApiReply& reply) { on_deafness(from, reply); }};
  const auto memory = memories_.contains(key) ? from_text<BotMemory>(memories_[key]) : BotMemory{};
  bot = std::make_unique<Bot>(loop_, account, contact.network, memory, std::move(owner));
  return *bot;
}

void Bots::listen_to(const std::set<const Bot*>& wanted) {
  for (const auto& [key, bot] : bots_) bot->set_listening(wanted.contains(bot.get()));
}

}  // namespace afk
