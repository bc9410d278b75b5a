#include "report/messages.hpp"

#include <array>

#include "report/outcome.hpp"
#include "report/words.hpp"

namespace afk {

std::string short_name(const Charter& charter) { return one_line(name_in(charter.project), 60); }

std::string question_message(const State& state, const Decision& decision) {
  const auto task = decision.task ? cat(", task ", one_line(state.tasks[*decision.task].spec.id, 40)) : "";
  auto text = cat('[', short_name(state.charter), task, "] ", one_line(decision.title, 300), '\n',
                  one_line(decision.context, 1200), '\n');
  for (const auto& option : decision.options) text += cat(option.letter, ": ", one_line(option.text, 300), '\n');
  if (!decision.pick.empty()) {
    text +=
        cat("My pick: ", decision.pick, decision.confidence ? cat(" (", *decision.confidence, "% sure)") : "", '\n');
  }
  if (decision.status == DecisionStatus::deferred)
    return cat(text, "It is deferred. To answer: afkctl answer ", decision.id, " ANSWER");
  const auto expires =
      format_time(std::min(decision.expires, state.session.deadline), "%H:%M", state.charter.utc_offset);
  return cat(text, "Question ", decision.id, ". Tap, or reply with a letter. With no answer by ", expires, ": ",
             decision.fallback.empty() ? "deferred" : decision.fallback, '.');
}

std::string details_message(const Decision& decision) {
  constexpr std::array headings{"Pros", "Cons", "Opportunities", "Risks"};
  auto text = cat("Question ", decision.id, ": ", one_line(decision.title, 200), '\n');
  const auto room = 3400 / (decision.options.size() * (headings.size() + 1));
  for (const auto& option : decision.options) {
    text += cat('\n', option.letter, ": ", one_line(option.text, room), '\n');
    for (std::size_t field = 0; field < option.details.size(); ++field) {
      if (!option.details[field].empty())
        text += cat(headings.at(field), ": ", one_line(option.details[field], room), '\n');
    }
  }
  return text + (decision.takes_an_answer() ? "\nThe question is still open." : "");
}

std::string summary_message(const State& state, Time now) {
  const auto& [charter, session] = std::tie(state.charter, state.session);
  auto text = cat('[', short_name(charter), "] Session ", charter.id, ' ');
  if (session.ending) {
    text += cat(name_of(*session.ending), ": ", one_line(session.stop_reason), '\n');
  } else {
    text += cat(session.paused ? "is paused, " : "is active, ", format_duration(session.deadline - now), " left\n");
  }
  if (charter.driver == Driver::agent) {
    text += cat(charter.work_branch.empty() ? "" : cat("Branch: ", charter.work_branch, '\n'),
                "Journal entries: ", state.journal.size(), ", deferred: ", session.counters.deferred, '\n');
  } else {
    text += cat("Tasks: ", tally(state), "\nIntegration: ", one_line(first_line(describe_integration(state))), '\n');
    if (const auto exited = exit_of(state); !state.is_active() && exited.code == Exit::needs_person)
      text += one_line(exited.why, 400) + '\n';
  }
  if (session.cost_usd > 0) text += cat("Cost: ", dollars(session.cost_usd), '\n');
  Strings open;
  for (const auto& decision : state.decisions) {
    if (decision.takes_an_answer()) open.push_back(cat(one_line(decision.title, 80), " (", decision.id, ')'));
  }
  return cat(trim(open.empty() ? text : cat(text, "Waiting for you: ", list_some(open, 3))));
}

std::string message_for(const State& state, const Notify& notify) {
  if (notify.decision) return question_message(state, state.decisions[*notify.decision]);
  if (notify.text.empty()) return summary_message(state, notify.queued);
  return cat('[', short_name(state.charter), "] ", one_line(notify.text, 1000));
}

std::string possible_answers(const Decision& decision) {
  std::string text;
  for (const auto& option : decision.options) text += option.letter + ", ";
  return cat(text, decision.pick.empty() ? "" : cat(verb::proceed, ", "), verb::defer, " or ", verb::stop);
}

}  // namespace afk
