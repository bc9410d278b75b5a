#include "app/phone.hpp"

#include "app/log.hpp"
#include "intake/reply.hpp"
#include "report/messages.hpp"

namespace afk {
namespace {

// Telegram's dates are whole seconds, by its own clock.
constexpr Duration slack = 3s;
constexpr std::string_view phone_commands = "STOP, /status, /pause, /resume, /extend 1h";

struct Question {
  SessionPtr session;
  std::size_t index = 0;

  [[nodiscard]] const Decision& decision() const { return session->state().decisions[index]; }
};

class Listener {
 public:
  Listener(Sessions& sessions, Bot& bot, const Update& update) : bot_(bot), update_(update) {
    for (const auto& session : sessions.active()) {
      const auto& account = session->messenger().contact().user.telegram;
      const bool is_owner = session->messenger().bot() == &bot &&
                            bot.chat_now(account.chat) == bot.chat_now(update.chat) &&
                            (account.allowed_users.empty() || holds(account.allowed_users, update.user));
      if (is_owner && (is_tap() || update.date + slack >= session->state().charter.created))
        sessions_.push_back(session);
    }
  }

  void act() {
    if (is_tap()) return on_tap();
    if (sessions_.empty() || trim(update_.text).empty()) return;
    const auto named = questions([&](const Decision& decision) {
      return update_.reply_to != 0 ? decision.message_id == update_.reply_to
                                   : holds(split(lower(update_.text), " :,.\n"), decision.id);
    });
    const auto command = read_phone_command(update_.text);
    if (command && !command->addressee.empty() && !bot_.name().empty() && command->addressee != lower(bot_.name()))
      return;
    if (command && (command->name != "stop" || named.empty())) return on_command(*command);
    if (command) return stop(named[0].session);
    if (!named.empty()) return on_reply(named[0]);
    const auto open = questions([&](const Decision& decision) {
      return decision.status == DecisionStatus::pending && update_.date + slack >= decision.asked;
    });
    if (open.size() == 1 && !replies_to_an_older_message(open[0])) return on_reply(open[0]);
    say(open.empty() ? cat("No question is open. I understand: ", phone_commands)
                     : "To say which question you mean, tap one of its buttons, or reply to its message.");
  }

 private:
  [[nodiscard]] bool is_tap() const { return !update_.tap_id.empty(); }

  /// Such as the question of a session that has ended.
  [[nodiscard]] bool replies_to_an_older_message(const Question& question) const {
    return update_.reply_to != 0 && update_.reply_to < question.decision().message_id;
  }

  std::vector<Question> questions(const auto& is_wanted) const {
    std::vector<Question> found;
    for (const auto& session : sessions_) {
      const auto& decisions = session->state().decisions;
      for (std::size_t index = 0; index < decisions.size(); ++index) {
        if (is_wanted(decisions[index])) found.push_back({session, index});
      }
    }
    return found;
  }

  void say(std::string text) const {
    bot_.send({.chat = update_.chat, .text = std::move(text), .reply_to = update_.message_id});
  }

  /// For what may be confirmed only once it is on record.
  [[nodiscard]] Callback then_say(std::string text) const {
    return [&bot = bot_, message = Outgoing{.chat = update_.chat, .text = std::move(text)}] { bot.send(message); };
  }

  void on_tap() {
    const auto acknowledge = [&bot = bot_, id = update_.tap_id](const std::string& text) {
      bot.api().call("answerCallbackQuery", {{"callback_query_id", id}, {"text", one_line(text, 190)}});
    };
    const auto parts = split(update_.tap_data, ":");
    const auto found =
        questions([&](const Decision& decision) { return parts.size() == 2 && decision.id == parts[0]; });
    if (found.empty()) return acknowledge("That question is not open to you.");
    const auto& decision = found[0].decision();
    if (parts[1] == details_button) {
      acknowledge("");
      return say(details_message(decision));
    }
    const auto& verb = parts[1];
    if (!holds(split(possible_answers(decision), ", "), verb) || verb == "or")
      return acknowledge("That is not one of its answers.");
    if (!decision.takes_an_answer()) return acknowledge(cat("It is already decided: ", decision.answer()));
    found[0].session->feed(Answered{found[0].index, verb, verb, Via::button},
                           [acknowledge, verb] { acknowledge("Recorded: " + verb); });
  }

  void on_reply(const Question& question) const {
    const auto& decision = question.decision();
    if (!decision.takes_an_answer())
      return say(cat("Question ", decision.id, " is already decided: ", decision.answer()));
    const auto verb = read_reply(update_.text, decision);
    question.session->feed(Answered{question.index, verb, one_line(update_.text, 1000), Via::text},
                           then_say(verb.empty() ? cat("That is not a clear answer, so question ", decision.id,
                                                       " is still open. Send one of: ", possible_answers(decision), '.')
                                                 : cat("Recorded for question ", decision.id, ": ", verb)));
  }

  static void stop(const SessionPtr& session) { session->feed(StopRequested{"STOP from Telegram", Via::text}); }

  void on_command(const PhoneCommand& command) {
    Strings names;
    std::vector<SessionPtr> chosen;
    auto words = cat(' ', lower(join(command.arguments, " ")), ' ');
    for (const auto& session : sessions_) {
      const auto& charter = session->state().charter;
      names.push_back(short_name(charter));
      const auto without_it =
          replace_all(replace_all(words, cat(' ', lower(names.back()), ' '), " "), cat(' ', charter.id, ' '), " ");
      if (std::exchange(words, without_it) != without_it) chosen.push_back(session);
    }
    if (chosen.empty()) chosen = sessions_;
    if (command.name == "extend") return extend(chosen, cat(trim(words)), names);
    if (!holds({"stop", "status", "pause", "resume"}, command.name)) return say(cat("I understand: ", phone_commands));
    if (!holds({"", "all", "now", "please"}, trim(words)))
      return say(cat("Name one of these, or none for all: ", join(names, ", ")));
    for (const auto& session : chosen) {
      if (command.name == "stop") {
        stop(session);
      } else if (command.name == "status") {
        say(summary_message(session->state(), session->now()));
      } else {
        session->feed(
            PauseSet{command.name == "pause"},
            then_say(cat('[', short_name(session->state().charter), "] ",
                         command.name == "pause" ? "Paused: nothing new starts until /resume. The clock runs on."
                                                 : "Resumed.")));
      }
    }
  }

  void extend(const std::vector<SessionPtr>& chosen, const std::string& amount, const Strings& names) const {
    const auto by = parse_duration(amount, 1h).value_or(0s);
    if (by <= 0s || parse_decimal(amount) > 12) return say("Say by how much, such as /extend 1h or /extend 30m.");
    if (chosen.size() > 1)
      return say(cat("Say which session, such as /extend ", amount, ' ', names[0], ". Active: ", join(names, ", ")));
    const auto& session = chosen[0];
    session->feed(Extended{by});
    session->feed(TimePassed{}, then_say(summary_message(session->state(), session->now())));
  }

  Bot& bot_;
  const Update& update_;
  std::vector<SessionPtr> sessions_;
};

}  // namespace

void hear(Sessions& sessions, Bot& bot, const Update& update) { Listener(sessions, bot, update).act(); }

void report_deafness(Sessions& sessions, Bot& bot, const ApiReply& reply) {
  log_error(cat("not hearing Telegram: ", reply.problem));
  constexpr int conflict = 409;
  if (reply.code != conflict) return;
  // Sending still works, so the owner can be told.
  const auto* cause =
      reply.problem.contains("webhook") ? "This bot has a webhook set" : "Another program is polling this bot";
  for (const auto& session : sessions.active()) {
    if (session->messenger().bot() != &bot) continue;
    session->feed(
        Troubled{"deafness", cat(cause, ", so your replies may not reach afkd. Give afkd a bot of its own.")});
  }
}

}  // namespace afk
