#include "engine/questions.hpp"

#include "engine/flow.hpp"
#include "engine/seal.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

// For the agent to read the reply to its question, and end by itself.
constexpr Duration time_to_leave = 3s;

Decision& edit_decision(Turn& turn, std::size_t index) {
  turn.step.changes.decisions.insert(index);
  return turn.state.decisions[index];
}

std::string task_of(const Turn& turn, const Decision& decision) {
  return decision.task ? turn.task(*decision.task).spec.id : "";
}

void journal(Turn& turn, const Decision& decision, std::string rationale, const std::string& outcome) {
  Strings options;
  for (const auto& option : decision.options) options.push_back(cat(option.letter, ": ", option.text));
  const bool is_put_off = decision.is_left_open() && decision.kind == DecisionClass::one_way_door_escalated;
  turn.tell(task_of(turn, decision), cat("question ", decision.id, " (", decision.title, "): ", outcome));
  turn.write_journal({.kind = is_put_off ? DecisionClass::one_way_door_deferred : decision.kind,
                      .task = task_of(turn, decision),
                      .title = decision.title,
                      .context = decision.context,
                      .options = join(options, "; "),
                      .chosen = decision.answer(),
                      .rationale = std::move(rationale),
                      .outcome = cat("Question ", decision.id, ": ", outcome)});
}

/// A letter, then digits and letters that no eye confuses: never a word, nor a number, nor another session's.
std::string id_for(const Charter& charter, std::size_t index) {
  constexpr std::string_view signs = "23456789bcdfghjkmnpstvwxz";
  auto number = std::hash<std::string>()(cat(charter.id, charter.created.time_since_epoch().count(), ' ', index));
  std::string id = "q";
  for (; id.size() < 7; number /= signs.size()) id += signs[number % signs.size()];
  return id;
}

/// The integration has nobody to mend it once the errand that asked is over.
void have_it_mended(const Turn& turn, Task& task, std::string title, std::string detail) {
  if (const auto* maker = maker_of(turn.state.charter, task))
    add_finding(task, {maker->name, std::move(title), std::move(detail)});
}

/// A slice's answers are kept by its parent, so that they outlast it and reach the other slices.
void take_the_answer(Turn& turn, const Decision& decision, const std::string& rationale) {
  const auto index = turn.whole_of(*decision.task);
  auto& task = turn.edit(index);
  const auto* const gloss = decision.verb == verb::evolve ? ": try the options, and keep the one that works best" : "";
  const auto* const limit =
      decision.gate == Gate::escalating
          ? "\nIf this approves something that cannot be undone, it approves it once. Ask again before you repeat it."
          : "";
  const auto text = cat("Context: ", decision.context, "\nQuestion: ", decision.title, "\nAnswer: ", decision.answer(),
                        gloss, "\n(", rationale, ')', limit);
  task.answers.push_back(text);
  std::erase_if(task.unvalidated, [&](const Decision& open) { return open.id == decision.id; });
  const auto* chosen = decision.chosen();
  const bool went_on_wrongly = decision.gate == Gate::validating && decision.via != Via::recommendation &&
                               (chosen == nullptr || chosen->letter != decision.pick);
  if (went_on_wrongly && !is_delivered(task.state) && !task.assembly.errand)
    have_it_mended(turn, task, "its owner answered a question that the work had gone on without", text);
}

void apply_to_its_task(Turn& turn, const Decision& decision, const std::string& rationale) {
  auto& task = turn.edit(*decision.task);
  if (decision.topic == Topic::agents) {
    take_the_answer(turn, decision, rationale);
  } else if (decision.topic == Topic::spent_stage) {
    const auto* stage = next_stage(turn.state, task);
    if (decision.verb == "A" && stage != nullptr) std::erase(task.spent, stage->name);
    if (decision.verb == "B") task.last_red = "it needed a stage again that may run only once, and its owner said no";
  } else if (const auto& outside = task.work.inspection.out_of_scope;
             decision.topic == Topic::scope && decision.verb == "A") {
    task.allowed_paths.append_range(outside);
  } else if (decision.topic == Topic::scope) {
    have_it_mended(turn, task, "it changed files outside its scope, and its owner wants them as they were",
                   join(outside, "\n"));
  }
}

/// The decision is no longer pending: it is decided, or left for the owner's return.
void conclude(Turn& turn, std::size_t index, bool was_left_open, const std::string& rationale) {
  const auto& decision = turn.state.decisions[index];
  turn.board.open_questions.erase(index);
  turn.step.decided.push_back(index);
  if (decision.is_left_open() && !was_left_open) ++turn.state.session.counters.deferred;
  journal(turn, decision, rationale, decision.is_left_open() ? "deferred" : cat("decided: ", decision.answer()));
  if (decision.topic == Topic::ship && decision.verb == verb::go) start_shipping(turn);
  if (!decision.task) return;
  const auto task = decision.parks() ? *decision.task : turn.whole_of(*decision.task);
  if (!decision.is_left_open()) {
    apply_to_its_task(turn, decision, rationale);
    if (turn.task(task).state == TaskState::deferred && !turn.state.session.ending)
      reopen(turn, task, "its question was answered");
  }
  turn.to_advance.push_back(task);
}

/// Only a red gate has a default that is safe to take without asking.
void put_off(Decision& decision) {
  decision.status = decision.topic == Topic::red_gate ? DecisionStatus::expired : DecisionStatus::deferred;
  if (decision.topic == Topic::red_gate) decision.verb = decision.fallback;
}

std::string why_not_sent(const Session& session) {
  if (session.ending) return "the session had ended";
  if (!session.reach.telegram) return "Telegram is not configured";
  if (session.counters.escalations < session.reach.most_questions) return "";
  return cat("the session's ", count_of(static_cast<std::size_t>(session.reach.most_questions), "question"),
             " had been asked");
}

}  // namespace

void on(Turn& turn, const Asked& event) {
  auto& session = turn.state.session;
  const auto index = turn.state.decisions.size();
  turn.state.decisions.push_back(event.decision);
  auto& decision = edit_decision(turn, index);
  decision.id = id_for(turn.state.charter, index);
  decision.asked = turn.now;
  decision.expires = turn.now + event.expiry;
  if (decision.status == DecisionStatus::pending && takes_its_recommendation(turn.settings(), decision)) {
    decision.status = DecisionStatus::answered;
    decision.verb = decision.pick;
    decision.via = Via::recommendation;
    return conclude(turn, index, false,
                    cat("A question that is ", name_of(decision.gate), " takes its recommendation."));
  }
  if (decision.status == DecisionStatus::pending && decision.topic != Topic::ship &&
      !(decision.why = why_not_sent(session)).empty())
    put_off(decision);
  if (decision.task && decision.gate == Gate::validating)
    turn.edit(turn.whole_of(*decision.task)).unvalidated.push_back(decision);
  const bool is_sent = decision.status == DecisionStatus::pending;
  if (decision.task && decision.parks()) {
    auto& task = turn.edit(*decision.task);
    task.parked = true;
    if (task.busy_with)
      turn.board.dismissals[*task.busy_with] = turn.now + time_to_leave + (is_sent ? event.patience : 0s);
  }
  if (is_sent) {
    ++session.counters.escalations;
    turn.board.open_questions.insert(index);
    journal(turn, decision, cat("The pick is ", decision.pick.empty() ? "none" : decision.pick, '.'),
            "sent to the owner");
    turn.notify({.decision = index});
  } else if (decision.task) {
    if (!turn.settings().notify_cmd.empty())
      turn.start(Notify{.medium = Medium::command, .decision = index, .queued = turn.now});
    conclude(turn, index, false,
             decision.why.empty() ? "It is the owner's to decide." : cat("Not sent: ", decision.why, '.'));
  } else {
    // The agent that drives a session writes its own journal.
    ++session.counters.deferred;
  }
}

void on(Turn& turn, const Answered& event) {
  if (!turn.state.decisions[event.decision].takes_an_answer()) return;
  auto& decision = edit_decision(turn, event.decision);
  decision.raw = event.raw;
  if (event.verb.empty()) return;
  const bool was_left_open = decision.is_left_open();
  decision.status = DecisionStatus::answered;
  decision.verb = event.verb;
  decision.via = event.via;
  decision.reported = false;
  const auto words = lower(event.raw) == lower(event.verb) ? "" : cat(": \"", event.raw, '"');
  conclude(turn, event.decision, was_left_open, cat("The owner answered by ", name_of(event.via), words, '.'));
  const auto* option = decision.chosen();
  if (event.verb == verb::stop || (option != nullptr && upper(option->text) == verb::stop))
    turn.begin_ending(SessionStatus::stopped, "its owner answered STOP");
}

void on(Turn& turn, const AnswersShown& event) {
  for (const auto index : event.decisions) {
    if (event.by_tick) edit_decision(turn, index).reported = true;
    const auto task = turn.state.decisions[index].task;
    if (!task || !turn.task(*task).busy_with) continue;
    const auto is_open = [&](const Decision& other) {
      return other.task == task && other.parks() && other.takes_an_answer();
    };
    if (std::ranges::any_of(turn.state.decisions, is_open)) continue;
    turn.edit(*task).parked = false;
    turn.board.dismissals.erase(*turn.task(*task).busy_with);
  }
}

void on(Turn& turn, const Notified& event) {
  const auto effect = turn.answer(event.id);
  if (!effect) return;
  const auto& message = std::get<Notify>(*effect);
  if (!event.result) turn.tell("", cat("a message was not sent: ", event.result.error().what()));
  if (!message.decision || message.medium != Medium::telegram) return;
  auto& decision = edit_decision(turn, *message.decision);
  decision.message_id = event.result.value_or(0);
  if (event.result || decision.status != DecisionStatus::pending) return;
  --turn.state.session.counters.escalations;
  decision.why = event.result.error().what();
  if (decision.task) {
    put_off(decision);
    return conclude(turn, *message.decision, false, cat("Not sent: ", decision.why));
  }
  decision.status = DecisionStatus::withdrawn;
  turn.board.open_questions.erase(*message.decision);
  journal(turn, decision, decision.why, "not sent");
}

void withdraw_questions(Turn& turn, std::size_t index) {
  for (std::size_t position = 0; position < turn.state.decisions.size(); ++position) {
    auto& decision = turn.state.decisions[position];
    if (decision.task != index || !decision.takes_an_answer()) continue;
    decision.status = DecisionStatus::withdrawn;
    decision.why = "its task was retried, skipped or cancelled";
    turn.board.open_questions.erase(position);
    turn.step.changes.decisions.insert(position);
  }
}

void mind_questions(Turn& turn) {
  const auto& session = turn.state.session;
  for (const auto index : std::set(turn.board.open_questions)) {
    if (!session.ending && std::max(turn.state.decisions[index].expires, turn.board.listening_until) > turn.now)
      continue;
    auto& decision = edit_decision(turn, index);
    decision.status = DecisionStatus::expired;
    // An owner who stopped the session was not silent.
    if (session.ending != SessionStatus::stopped) decision.verb = decision.fallback;
    conclude(turn, index, false,
             decision.verb.empty() ? "No answer came." : "No answer came, so its declared default applies.");
  }
  std::erase_if(turn.board.dismissals, [&](const auto& dismissal) {
    if (dismissal.second <= turn.now) turn.step.interrupt.push_back(dismissal.first);
    return dismissal.second <= turn.now;
  });
}

bool waits_for_its_owner(Turn& turn, std::size_t index) {
  const Decision* left_open = nullptr;
  for (const auto& decision : turn.state.decisions) {
    if (decision.task != index || !decision.parks()) continue;
    if (decision.is_left_open()) left_open = &decision;
    if (decision.status != DecisionStatus::pending) continue;
    turn.set_state(index, TaskState::waiting, cat("for your answer to question ", decision.id, ": ", decision.title));
    return true;
  }
  if (left_open == nullptr) {
    turn.edit(index).parked = false;
    return false;
  }
  settle(turn, index, TaskState::deferred,
         cat("it needs your answer to question ", left_open->id, ": ", left_open->title,
             left_open->why.empty() ? "" : cat(" (", left_open->why, ')')));
  return true;
}

}  // namespace afk
