// The top of the page: what a person must decide or look at, and the commands to type.

#include "report/dashboard.hpp"
#include "report/next_step.hpp"
#include "report/outcome.hpp"
#include "report/page/parts.hpp"
#include "report/words.hpp"

namespace afk::page {
namespace {

/// Past this many tasks in one state, they share a card.
constexpr std::size_t most_cards = 5;

Html card(std::string_view id, std::string_view tone, std::string_view word, const Html& heading, const Html& body) {
  return Html(R"(<article id="{}" class="card {}"><h3>{} {}</h3>{}</article>)", id, tone, badge(tone, word), heading,
              body);
}

Html ways_to_answer(const Decision& question, bool is_live) {
  Html options;
  for (const auto& option : question.options) {
    const auto label = cat(option.letter, ": ", one_line(option.text, 500));
    options += Html(
        "<li>{}{}{}</li>", is_live ? button(label, "answer", question.id, option.letter) : Html("{}", label),
        when(option.letter == question.pick, Html(R"( <span class="soft">suggested</span>)")), bullets(option.details));
  }
  auto html = options.empty()
                  ? when(!question.pick.empty(), Html("<p>Suggested: {}</p>", one_line(question.pick, 1000)))
                  : Html(R"(<ul class="options">{}</ul>)", options);
  if (!is_live)
    return html += command_line(cat("afkctl answer ", question.id, options.empty() ? " 'YOUR ANSWER'" : " LETTER"));
  if (!options.empty()) return html;
  return html += Html(
             R"(<form data-method="answer" data-subject="{}"><input name="verb" required placeholder="Your answer" aria-label="Your answer">)"
             "<button>Answer</button></form>",
             question.id);
}

Html question_cards(const PageFacts& facts) {
  const auto& state = facts.state;
  Html cards;
  for (const auto& question : state.decisions) {
    if (!question.takes_an_answer()) continue;
    const auto silence = cat("Open until ", clock_time(state, question.expires), "; silence ",
                             question.fallback.empty() ? "defers it." : cat("means ", question.fallback, '.'));
    cards += card(
        "question-" + question.id, "held", "question", Html("{}", one_line(question.title, 500)),
        Html("{}{}{}{}", question.task ? Html("<p>For {}</p>", task_link(state, state.tasks[*question.task])) : Html(),
             Html("<p>{}</p>", prose(question.context)), ways_to_answer(question, facts.is_live),
             when(question.status == DecisionStatus::pending, Html(R"(<p class="soft">{}</p>)", silence))));
  }
  return cards;
}

Html session_cards(const State& state) {
  const auto& session = state.session;
  auto lines = holdups(state);
  if (session.status == SessionStatus::expired || session.status == SessionStatus::stopped)
    lines.push_back(exit_of(state).why);
  for (const auto& [id, run] : state.attempts) {
    if (!run.seen.kept_at.empty())
      lines.push_back(
          cat("Work for ", state.tasks[run.task].spec.id, " that could not be committed is in ", run.seen.kept_at));
  }
  Html cards;
  for (std::size_t line = 0; line < lines.size(); ++line)
    cards += card(cat("note-", line), "doubt", "session", Html("{}", one_line(lines[line], 1000)), {});
  if (state.is_base_red() && !state.charter.settings.allow_red_base)
    cards += card("red-base", "bad", "red", task_link(state, *state.base_task()), bullets({state.base_task()->reason}));

  const auto& integration = session.integration;
  Strings troubles = integration.doubts;
  for (const auto& [id, why] : integration.coverage.excluded) troubles.push_back(cat("Left out: ", id, ' ', why));
  troubles.append_range(integration.clashes);
  const bool is_red = integration.verdict == Verdict::red;
  if (is_red) troubles.insert(troubles.begin(), integration.reason);
  if (!troubles.empty() && state.integration_task() != nullptr) {
    cards += card("together", is_red ? "bad" : "doubt",
                  integration.verdict == Verdict::green ? "doubt" : name_of(integration.verdict),
                  task_link(state, *state.integration_task()), bullets(troubles));
  }
  return cards;
}

Html task_cards(const PageFacts& facts, TaskState wanted) {
  const auto& state = facts.state;
  auto tasks = listed_tasks(state);
  const auto has_a_question_card = [&](const Task* task) {
    return (wanted == TaskState::deferred || wanted == TaskState::waiting) &&
           std::ranges::any_of(state.decisions, [&](const Decision& question) {
             return question.takes_an_answer() && question.task == index_of(state, *task);
           });
  };
  std::erase_if(tasks, [&](const Task* task) { return task->state != wanted || has_a_question_card(task); });
  const auto tone = tone_of(wanted);
  Html cards;
  if (tasks.size() > most_cards) {
    for (std::size_t at = 0; at < most_cards; ++at)
      cards += Html("<li>{}: {}</li>", task_link(state, *tasks[at]), prose(tasks[at]->reason));
    return card(cat("all-", name_of(wanted)), tone, name_of(wanted), Html("{} tasks", tasks.size()),
                Html(R"(<ul>{}</ul><p><a href="#tasks" data-filter="{}">See all {}</a></p>)", cards, name_of(wanted),
                     tasks.size()));
  }
  for (const auto* task : tasks) {
    const bool can_retry = facts.is_live && task->can_be_retried() && !state.session.ending;
    cards += card(cat("need-", index_of(state, *task)), tone, name_of(wanted), task_link(state, *task),
                  Html("<p>{}</p>{}", prose(task->reason), when(can_retry, button("Retry", "retry", task->spec.id))));
  }
  return cards;
}

/// In the text of a report, a command is a line that is indented.
Html steps_in(std::string_view advice) {
  Html steps;
  for (const auto line : lines_of(advice))
    steps += line.starts_with("  ") ? command_line(trim(line)) : when(!line.empty(), Html("<p>{}</p>", line));
  return steps;
}

}  // namespace

Html needs_you(const PageFacts& facts) {
  const auto& state = facts.state;
  auto cards = question_cards(facts);
  cards += session_cards(state);
  for (const auto wanted : {TaskState::failed, TaskState::unproven, TaskState::deferred, TaskState::waiting,
                            TaskState::unfinished, TaskState::blocked})
    cards += task_cards(facts, wanted);
  // Whatever makes `run` exit with 1 must never read as all being well.
  if (const auto exited = exit_of(state); cards.empty() && !state.is_active() && exited.code != Exit::ok)
    cards = card("exit", "doubt", "session", Html("{}", exited.why), {});
  if (cards.empty()) cards = Html(R"(<p id="calm" class="card">Nothing{}.</p>)", state.is_active() ? " so far" : "");

  auto html = section("needs", "Needs you", cards);
  if (state.is_active() && facts.is_live) return html;
  const auto advice =
      state.charter.driver == Driver::agent ? next_for_the_owner(state, facts.branch) : next_step(state);
  return html +=
         section("next", "Next", when(!advice.empty(), Html(R"(<div class="card">{}</div>)", steps_in(advice))));
}

}  // namespace afk::page
