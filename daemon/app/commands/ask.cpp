#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/commands/protocol.hpp"
#include "app/opening/request.hpp"
#include "app/session_files.hpp"
#include "intake/question.hpp"
#include "intake/reply.hpp"
#include "report/journal.hpp"
#include "report/messages.hpp"

namespace afk {
namespace {

constexpr Duration longest_wait_for_telegram = 10s;
constexpr std::string_view parked =
    "Your task now waits for this answer. End your turn: you will be started again with it, and with your work.";

Asked question_in(const Call& call) {
  auto decision = read_question({words_in(call, "title"), words_in(call, "context"), words_in(call, "options"),
                                 words_in(call, "details"), words_in(call, "mypick"), words_in(call, "confidence"),
                                 words_in(call, "default")});
  if (call.has("class")) decision.kind = read_decision_class(call.text("class"));
  const auto expiry = call.has("expires") ? parse_duration(call.text("expires"), 1min).value_or(0s) : usual_expiry;
  if (expiry <= 0s) refuse("--expires must be a duration such as 30m.");
  return {std::move(decision), patience_of(call), expiry};
}

[[noreturn]] void no_telegram() {
  throw Error(
      Exit::no_telegram,
      "Telegram not configured. Defer the question with afkctl defer; its owner can run: afkctl telegram setup");
}

void show_decision(const Speaker& speaker, std::size_t index, const CallPtr& call) {
  const auto& state = speaker.session->state();
  const auto& decision = state.decisions[index];
  Answer answer{.data = decision_json(state, decision)};
  if (call->method().name == "check") answer.data["nextOffset"] = parse_integer(call->text("offset")).value_or(0);
  if (!speaker.task) return call->reply(std::move(answer));
  if (decision.takes_an_answer()) {
    call->notice(parked);
    return call->reply(std::move(answer));
  }
  speaker.session->feed(AnswersShown{{index}}, then_reply(call, std::move(answer)));
}

void show_when_decided(const Speaker& speaker, std::size_t index, const CallPtr& call) {
  const auto& decisions = speaker.session->state().decisions;
  speaker.session->await(
      patience_of(*call), [&decisions, index] { return decisions[index].status != DecisionStatus::pending; },
      [speaker, index, call] { show_decision(speaker, index, call); });
}

/// The agent that drives a session must learn whether its question got through. A task's agent is parked either way.
void show_when_sent(const Speaker& speaker, std::size_t index, const CallPtr& call) {
  const auto& state = speaker.session->state();
  const auto has_left = [&state, index] {
    return std::ranges::none_of(state.pending, [&](const auto& entry) {
      const auto* message = std::get_if<Notify>(&entry.second);
      return message != nullptr && message->decision == index && message->medium == Medium::telegram;
    });
  };
  speaker.session->await(
      speaker.task ? 1s : longest_wait_for_telegram, has_left, [&state, speaker, index, call, has_left] {
        const auto& decision = state.decisions[index];
        if (decision.status == DecisionStatus::withdrawn) return call->reject(Error(Exit::not_sent, decision.why));
        if (has_left() || speaker.task) return show_when_decided(speaker, index, call);
        const auto& problem = speaker.session->messenger().bot()->problem();
        call->reply({.code = Exit::not_sent,
                     .data = decision_json(state, decision),
                     .why = cat(problem.empty() ? "Telegram has not answered" : problem, ". Question ", decision.id,
                                " stays in the outbox, and is sent when Telegram is back. Do not ask it again.")});
      });
}

/// For settings that were written after the session began.
void look_for_telegram(Daemon& daemon, const CallPtr& call, const SessionPtr& session) {
  daemon.loop.offload(
      Lane::store,
      [&places = daemon.places, charter = session->state().charter, caller = caller_of(call->params())] {
        Strings notices;
        auto contact = find_contact(charter, caller, notices);
        if (!contact.user.has_telegram()) no_telegram();
        save_contact(places, charter.id, contact);
        return contact;
      },
      then(call, [call, session](Contact contact) {
        require_active(session);
        session->feed(ReachChanged{contact.reach()});
        session->messenger().use(std::move(contact));
        ask_for({session}, call);
      }));
}

[[noreturn]] void no_such_question(const std::string& id) {
  refuse("there is no question \"", one_line(id, 40), "\". afkctl status lists those that are open.");
}

}  // namespace

void ask_for(const Speaker& speaker, const CallPtr& call) {
  auto asked = question_in(*call);
  asked.decision.task = speaker.task;
  const auto& session = speaker.session;
  require_active(session);
  require_room(speaker);
  if (const auto& now = session->state().session;
      !speaker.task && now.counters.escalations >= now.reach.most_questions) {
    refuse("the escalation cap is reached: this session has asked its ",
           count_of(static_cast<std::size_t>(now.reach.most_questions), "question"), ". Use afkctl defer.");
  }
  session->hear_from_agent(false);
  const auto index = session->state().decisions.size();
  session->feed(asked, [speaker, index, call] { show_when_sent(speaker, index, call); });
}

void check_for(const Speaker& speaker, const CallPtr& call) {
  const auto& state = speaker.session->state();
  const auto index = state.find_decision(call->text("correlation"));
  if (!index || (speaker.task && state.decisions[*index].task != speaker.task))
    no_such_question(call->text("correlation"));
  speaker.session->hear_from_agent(false);
  show_when_decided(speaker, *index, call);
}

void defer_for(const Speaker& speaker, const CallPtr& call) {
  Decision decision{.kind = DecisionClass::uncertain_deferred,
                    .task = speaker.task,
                    .title = words_in(*call, "question"),
                    .context = words_in(*call, "context"),
                    .pick = words_in(*call, "suggestion"),
                    .status = DecisionStatus::deferred};
  require_unreported(speaker.session);
  require_room(speaker);
  speaker.session->hear_from_agent(false);
  if (speaker.task) call->notice(parked);
  const auto& decisions = speaker.session->state().decisions;
  speaker.session->feed(Asked{std::move(decision)}, [call, &decisions, index = decisions.size()] {
    call->reply({.text = cat("deferred: ", decisions[index].id, '\n')});
  });
}

void command::ask(Daemon& daemon, const CallPtr& call) {
  // Bad arguments come before a missing session.
  question_in(*call);
  with_session(daemon, call, [&daemon, call](const SessionPtr& session) {
    require_active(session);
    session->state().session.reach.telegram ? ask_for({session}, call) : look_for_telegram(daemon, call, session);
  });
}

void command::defer(Daemon& daemon, const CallPtr& call) {
  with_session(daemon, call, [call](const SessionPtr& session) { defer_for({session}, call); });
}

void command::check(Daemon& daemon, const CallPtr& call) {
  with_question(
      daemon, call, call->text("correlation"), [call](const SessionPtr& session) { check_for({session}, call); },
      [call] {
        Strings notices;
        if (!find_contact({.project = project_of(call->params())}, caller_of(call->params()), notices)
                 .user.has_telegram())
          no_telegram();
        no_such_question(call->text("correlation"));
      });
}

void command::answer(Daemon& daemon, const CallPtr& call) {
  const auto id = call->text("id");
  const auto give = [call, id](const SessionPtr& session) {
    const auto& state = session->state();
    const auto index = state.find_decision(id).value();
    const auto& decision = state.decisions[index];
    if (!decision.takes_an_answer())
      refuse("question ", decision.id, " is closed: ", decision.verb.empty() ? decision.why : decision.answer());
    const auto raw = words_in(*call, "verb");
    auto verb = read_reply(raw, decision);
    // A question with no options is answered in words.
    if (verb.empty() && decision.options.empty()) verb = raw;
    if (verb.empty())
      refuse('"', one_line(raw, 60), "\" does not answer question ", decision.id,
             ". Give one of: ", possible_answers(decision), '.');
    const bool needs_a_run = decision.task && state.session.ending;
    session->feed(
        Answered{index, verb, raw, Via::cli},
        then_reply(call,
                   {.text = cat("answered: ", decision.id, " = ", one_line(verb), " (cli)\n",
                                needs_a_run ? cat("Its task goes on with: ", state.charter.run_again(), '\n') : "")}));
  };
  with_question(daemon, call, id, give, [id] { no_such_question(id); });
}

}  // namespace afk
