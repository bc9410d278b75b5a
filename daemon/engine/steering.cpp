#include "engine/steering.hpp"

#include "engine/caps.hpp"
#include "engine/questions.hpp"

namespace afk {
namespace {

constexpr Duration longest_silence = 45min;

void note_steering(Turn& turn, const std::string& what) {
  turn.tell("", what);
  turn.write_journal({.title = cat("Session ", what), .rationale = "Its owner asked.", .outcome = "Done."});
}

}  // namespace

void on(Turn& turn, const Journaled& event) { turn.write_journal(event.entry); }
void on(Turn& turn, const Counted& event) { ++(turn.state.session.counters.*event.counter); }
void on(Turn& turn, const ReachChanged& event) { turn.state.session.reach = event.reach; }

void on(Turn& turn, const Troubled& event) { turn.alert(event.topic, event.text); }

void on(Turn& turn, const AttemptPlaced& event) {
  if (!turn.state.pending.contains(event.id)) return;
  auto& attempt = turn.state.attempts.at(event.id);
  if (attempt.machine == event.machine) return;
  const auto earlier = ", on " + std::exchange(attempt.machine, event.machine);
  turn.step.changes.attempts.insert(event.id);
  const auto& task = turn.task(attempt.task);
  if (task.state != TaskState::running) return;
  const auto doing = task.reason.substr(0, task.reason.size() - (task.reason.ends_with(earlier) ? earlier.size() : 0));
  turn.set_state(attempt.task, TaskState::running, cat(doing, ", on ", event.machine));
  turn.tell(task.spec.id, cat(attempt.stage_as_told(), " goes to ", event.machine));
}

void on(Turn& turn, const LauncherFailed& event) {
  turn.tell("", cat(event.machine, " gets no work for ", format_duration(event.rest), ": ", event.cause));
  if (event.is_lasting)
    turn.alert("launcher " + event.machine,
               cat(event.machine, " keeps failing: ", event.cause, ". afkd keeps trying."));
}

void on(Turn& turn, const StopRequested& event) {
  turn.begin_ending(SessionStatus::stopped, event.reason);
  if (!event.answer_via) return;
  for (const auto index : std::set(turn.board.open_questions))
    on(turn, Answered{index, cat(verb::stop), cat(verb::stop), *event.answer_via});
}

void on(Turn& turn, const PauseSet& event) {
  auto& session = turn.state.session;
  if (!event.paused) {
    // After a new login, this is how to try again at once.
    session.outages.clear();
    for (const auto& [time, index] : std::exchange(turn.board.asleep, {})) turn.to_advance.push_back(index);
  }
  if (session.ending || std::exchange(session.paused, event.paused) == event.paused) return;
  session.last_heard = turn.now;
  note_steering(turn, event.paused ? "paused" : "resumed");
}

void on(Turn& turn, const Extended& event) {
  auto& session = turn.state.session;
  if (session.ending || turn.now >= session.deadline) return;
  session.deadline += event.by;
  if (event.by > 0s) note_steering(turn, cat("extended by ", format_duration(event.by)));
  if (event.caps.cost_usd > 0)
    note_steering(turn, cat("capped at $", format_number(session.caps.cost_usd = event.caps.cost_usd)));
  if (event.caps.tokens > 0) note_steering(turn, cat("capped at ", session.caps.tokens = event.caps.tokens, " tokens"));
}

void on(Turn& turn, const AllowanceRead& event) { turn.state.session.allowance.take(event.reading); }

void on(Turn& turn, const HoldSet& event) {
  turn.state.session.hold = event.reason;
  turn.tell("", event.reason.empty() ? "going on" : cat("nothing new starts: ", event.reason));
  event.reason.empty() ? turn.clear_alert("hold")
                       : turn.alert("hold", cat("Stuck: ", event.reason, ". Nothing new starts until that is mended."));
}

void on(Turn& turn, const GuardChanged& event) {
  turn.state.session.guard = event.guard;
  if (!event.approval) return;
  turn.state.decisions[*event.approval].spent = true;
  turn.step.changes.decisions.insert(*event.approval);
}

void on(Turn& turn, const Reported& /*event*/) {
  auto& session = turn.state.session;
  if (!turn.state.is_active()) session.status = SessionStatus::completed;
  turn.begin_ending(SessionStatus::completed, "its agent gave the report");
}

std::optional<std::string> spent_budget(const State& state, Time now) {
  const auto& [charter, session] = std::tie(state.charter, state.session);
  if (now >= session.deadline) return cat("the ", format_duration(session.deadline - charter.created), " are spent");
  // A night's gates and merges cost nothing, so it ends only when they are done too.
  return charter.driver == Driver::agent ? reached_cap(state) : std::nullopt;
}

void watch_the_agent(Turn& turn) {
  auto& session = turn.state.session;
  if (turn.now >= session.last_checkpoint + turn.state.charter.checkpoint_every) {
    session.last_checkpoint = turn.now;
    const auto& [commits, escalations, deferred] = session.counters;
    turn.write_journal(
        {.kind = DecisionClass::checkpoint,
         .title = cat("Checkpoint after ", format_duration(turn.now - turn.state.charter.created)),
         .rationale = cat("One is written every ", format_duration(turn.state.charter.checkpoint_every), '.'),
         .outcome = cat(format_duration(session.deadline - turn.now), " left; commits: ", commits,
                        ", questions: ", escalations, ", deferred: ", deferred, '.')});
  }
  if (turn.now < session.last_heard + longest_silence) {
    turn.clear_alert("silence");
  } else if (!session.paused && turn.board.open_questions.empty()) {
    turn.alert("silence",
               cat("Stuck? Nothing from the agent for ", format_duration(turn.now - session.last_heard), '.'));
  }
}

Time next_look_at_the_agent(const State& state) {
  const auto& session = state.session;
  const auto checkpoint = session.last_checkpoint + state.charter.checkpoint_every;
  const auto too_quiet = session.last_heard + longest_silence;
  return too_quiet > session.updated ? std::min(checkpoint, too_quiet) : checkpoint;
}

}  // namespace afk
