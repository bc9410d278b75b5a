#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/commands/protocol.hpp"
#include "intake/question.hpp"
#include "model/graph.hpp"
#include "report/dashboard.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_words = 65536;
constexpr std::size_t most_entries = 100'000;
constexpr std::ptrdiff_t most_entries_of_a_task = 500;

/// The answers that tick has not yet printed for this speaker.
Indexes news_for(const Speaker& speaker) {
  Indexes found;
  const auto& decisions = speaker.session->state().decisions;
  for (std::size_t index = 0; index < decisions.size(); ++index) {
    const auto& decision = decisions[index];
    if (decision.task == speaker.task &&
        (decision.status == DecisionStatus::answered || decision.status == DecisionStatus::expired) &&
        !decision.reported)
      found.push_back(index);
  }
  return found;
}

void answer_tick(const Speaker& speaker, const CallPtr& call) {
  const auto& session = speaker.session;
  require_active(session);
  auto text = tick_line(session->state(), session->now());
  const auto news = news_for(speaker);
  if (news.empty()) return call->reply({.text = std::move(text)});
  for (const auto index : news) {
    const auto& decision = session->state().decisions[index];
    text +=
        decision.status == DecisionStatus::expired
            ? cat("expired: ", decision.id, " = ",
                  decision.verb.empty() ? verb::defer : std::string_view(decision.verb), '\n')
            : cat("answered: ", decision.id, " = ", one_line(decision.verb, 1000), " (", name_of(decision.via), ")\n");
  }
  session->feed(AnswersShown{news, true}, then_reply(call, {.text = std::move(text)}));
}

JournalEntry entry_in(const Call& call) {
  return {.kind = read_decision_class(call.text("class")),
          .by_agent = true,
          .title = words_in(call, "title"),
          .context = words_in(call, "context"),
          .options = words_in(call, "options"),
          .chosen = words_in(call, "chosen"),
          .rationale = words_in(call, "rationale"),
          .outcome = words_in(call, "outcome")};
}

}  // namespace

std::string words_in(const Call& call, std::string_view name) {
  auto text = cat(trim(call.text(name)));
  if (text.size() > longest_words) refuse("--", name, " is longer than 64 KB.");
  const auto parameters = call.method().parameters();
  if (text.empty() && std::ranges::find(parameters, name, &Parameter::name)->required) refuse("--", name, " is empty.");
  return text;
}

Duration patience_of(const Call& call) {
  const auto patience = call.has("wait") ? parse_duration(call.text("wait")) : 0s;
  if (!patience) refuse("--wait must be a number of seconds.");
  return *patience;
}

void require_room(const Speaker& speaker) {
  const auto& state = speaker.session->state();
  if (state.journal.size() + state.decisions.size() >= most_entries)
    refuse("the journal is full: it has ", most_entries, " entries.");
  if (speaker.task && std::ranges::count(state.journal, state.tasks[*speaker.task].spec.id, &JournalEntry::task) >=
                          most_entries_of_a_task) {
    refuse("this task has filled its ", most_entries_of_a_task, " entries of the journal.");
  }
}

void tick_for(const Speaker& speaker, const CallPtr& call) {
  const auto& state = speaker.session->state();
  speaker.session->hear_from_agent(true);
  const auto has_something_to_say = [&state, speaker, was_paused = state.session.paused] {
    return state.session.ending || (was_paused ? !state.session.paused : !news_for(speaker).empty());
  };
  speaker.session->await(patience_of(*call), has_something_to_say,
                         [speaker, call] { call->attempt([&] { answer_tick(speaker, call); }); });
}

void journal_for(const Speaker& speaker, const CallPtr& call) {
  auto entry = entry_in(*call);
  require_unreported(speaker.session);
  require_room(speaker);
  if (speaker.task) entry.task = speaker.session->state().tasks[*speaker.task].spec.id;
  speaker.session->hear_from_agent(false);
  auto text = cat("journaled: ", spelling_of(entry.kind), ": ", one_line(entry.title), '\n');
  speaker.session->feed(Journaled{std::move(entry)}, then_reply(call, {.text = std::move(text)}));
}

void command::tick(Daemon& daemon, const CallPtr& call) {
  with_session(daemon, call, [call](const SessionPtr& session) { tick_for({session}, call); });
}

void command::journal(Daemon& daemon, const CallPtr& call) {
  // Bad arguments come before a missing session.
  entry_in(*call);
  with_session(daemon, call, [call](const SessionPtr& session) { journal_for({session}, call); });
}

void command::increment(Daemon& daemon, const CallPtr& call) {
  static const std::map<std::string, std::int64_t Counters::*> counters{
      {"commits", &Counters::commits}, {"escalations", &Counters::escalations}, {"deferred", &Counters::deferred}};
  const auto counter = counters.find(call->text("counter"));
  if (counter == counters.end())
    refuse("the counters are commits, escalations and deferred, and not \"", one_line(call->text("counter"), 40),
           "\".");
  with_session(daemon, call, [call, counter](const SessionPtr& session) {
    require_unreported(session);
    session->hear_from_agent(false);
    const auto value = session->state().session.counters.*(counter->second) + 1;
    session->feed(Counted{counter->second}, then_reply(call, {.text = cat(counter->first, '=', value, '\n')}));
  });
}

}  // namespace afk
