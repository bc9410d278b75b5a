#include "app/messenger.hpp"

#include "common/clock.hpp"
#include "common/process.hpp"
#include "report/messages.hpp"

namespace afk {
namespace {

constexpr Duration longest_in_the_outbox = 24h;

std::vector<std::vector<Button>> buttons_for(const Decision& decision) {
  const auto button = [&](std::string label, std::string_view verb) {
    return Button{std::move(label), cat(decision.id, ':', verb)};
  };
  std::vector<std::vector<Button>> rows;
  rows.reserve(decision.options.size() + 2);
  for (const auto& option : decision.options)
    rows.push_back({button(cat(option.letter, ": ", one_line(option.text, 60)), option.letter)});
  if (std::ranges::any_of(decision.options, [](const Option& option) { return !option.details.empty(); })) {
    rows.push_back({button("Details", details_button)});
  }
  auto& verbs = rows.emplace_back();
  for (const auto verb : {verb::proceed, verb::defer, verb::stop}) {
    if (verb != verb::proceed || !decision.pick.empty()) verbs.push_back(button(cat(verb), verb));
  }
  return rows;
}

}  // namespace

Messenger::Messenger(Loop& loop, Bots& bots, const State& state, std::function<void(Event)> answer)
    : loop_(loop), bots_(bots), state_(state), answer_(std::move(answer)) {}

void Messenger::use(Contact contact) {
  contact_ = std::move(contact);
  bot_ = contact_.user.has_telegram() ? &bots_.of(contact_) : nullptr;
  if (bot_ != nullptr) bot_->api().http().use(contact_.network);
}

void Messenger::send(EffectId id) {
  const auto& notify = std::get<Notify>(state_.pending.at(id));
  auto text = message_for(state_, notify);
  if (notify.medium == Medium::command) {
    for_the_command_.emplace_back(id, std::move(text));
    if (for_the_command_.size() == 1) run_the_command();
    return;
  }
  if (bot_ == nullptr) {
    return loop_.post([this, id] {
      answer_(Notified{id, std::unexpected(Error(Exit::not_sent, "its Telegram settings were lost"))});
    });
  }
  bot_->send(
      {.chat = contact_.user.telegram.chat,
       .text = std::move(text),
       .buttons = notify.decision ? buttons_for(state_.decisions[*notify.decision]) : decltype(Outgoing::buttons){},
       .is_still_wanted =
           [this, notify] {
             return notify.decision ? state_.decisions[*notify.decision].status == DecisionStatus::pending
                                    : wall_time() < notify.queued + longest_in_the_outbox;
           },
       .done = [this, id](Result<std::int64_t> sent) { answer_(Notified{id, std::move(sent)}); }});
}

void Messenger::run_the_command() {
  const auto& [id, text] = for_the_command_.front();
  const auto go_on = [this, id](Result<std::int64_t> sent) {
    for_the_command_.pop_front();
    if (!for_the_command_.empty()) run_the_command();
    answer_(Notified{id, std::move(sent)});
  };
  if (const auto asked = std::get<Notify>(state_.pending.at(id)).decision;
      asked && !state_.decisions[*asked].takes_an_answer())
    return loop_.post([go_on] { go_on(0); });
  const auto& charter = state_.charter;
  Command command{.argv = {"bash", "-c", charter.settings.notify_cmd},
                  .environment = contact_.environment,
                  .folder = charter.project,
                  .limit = 30s};
  command.environment["AFK_MESSAGE"] = text;
  command.environment["AFK_SESSION"] = charter.id;
  command.environment["AFK_PROJECT"] = charter.project;
  loop_.offload(
      Lane::apart,
      [command = std::move(command)]() -> std::int64_t {
        // What it printed is left out, since a webhook's address is a secret.
        if (const auto status = run(command).status; status != 0) fail("NOTIFY_CMD ended with exit ", status);
        return 0;
      },
      go_on);
}

void Messenger::mark_decided(const Decision& decision) {
  if (bot_ == nullptr || decision.message_id == 0) return;
  const auto question = question_message(state_, decision);
  const auto outcome =
      decision.verb.empty() ? "No answer came, so it is deferred." : cat("Decided: ", one_line(decision.answer()));
  bot_->api().call("editMessageText",
                   {{"chat_id", parse_integer(bot_->chat_now(contact_.user.telegram.chat)).value_or(0)},
                    {"message_id", decision.message_id},
                    {"text", cat(question.substr(0, question.rfind('\n') + 1), outcome)}});
}

}  // namespace afk
