#include "report/page/parts.hpp"

#include "model/verdicts.hpp"
#include "proof/secrets.hpp"

namespace afk::page {

Html section(std::string_view id, std::string_view heading, const Html& content) {
  if (content.empty()) return {};
  return Html(R"(<section id="{}" aria-label="{}"><h2>{}</h2>{}</section>)", id, heading, heading, content);
}

Html badge(std::string_view tone, std::string_view word) {
  return Html(R"(<span class="badge {}">{}</span>)", tone, word);
}

Html command_line(std::string_view command) {
  return Html(R"(<div class="command"><code>{}</code><button type="button" class="copy">Copy</button></div>)", command);
}

Html button(std::string_view label, std::string_view method, std::string_view subject, std::string_view verb) {
  return Html(R"(<button type="button" data-method="{}" data-subject="{}" data-verb="{}">{}</button>)", method, subject,
              verb, label);
}

Html prose(std::string_view text) {
  const auto line = one_line(without_secrets(printable(text)), 2000);
  std::string_view rest = line;
  Html html;
  for (auto open = rest.find('`'); rest.find('`', open + 1) != std::string_view::npos; open = rest.find('`')) {
    const auto close = rest.find('`', open + 1);
    html += Html("{}<code>{}</code>", rest.substr(0, open), rest.substr(open + 1, close - open - 1));
    rest.remove_prefix(close + 1);
  }
  return html += Html("{}", rest);
}

Html bullets(const Strings& lines) {
  Html items;
  for (const auto& line : lines) items += Html("<li>{}</li>", prose(line));
  return when(!items.empty(), Html("<ul>{}</ul>", items));
}

Html quotation(std::string_view text) {
  if (trim(text).empty()) return {};
  return Html("<pre>{}</pre>", keep_end(without_secrets(printable(trim(text))), 3000));
}

Html journal_table(const State& state, const std::vector<const JournalEntry*>& entries) {
  Html rows;
  for (const auto* entry : entries) {
    Strings lines;
    for (const auto& [name, text] : {std::pair{"Context", &entry->context},
                                     {"Options", &entry->options},
                                     {"Chosen", &entry->chosen},
                                     {"Why", &entry->rationale},
                                     {"Outcome", &entry->outcome}}) {
      if (!text->empty()) lines.push_back(cat(name, ": ", *text));
    }
    rows += Html(R"(<li><span class="soft">{} · {}{}</span><br><b>{}</b>{}</li>)", clock_time(state, entry->at),
                 spelling_of(entry->kind), entry->task.empty() ? "" : " · " + entry->task, prose(entry->title),
                 bullets(lines));
  }
  return when(!rows.empty(), Html(R"(<ol class="journal">{}</ol>)", rows));
}

Html task_link(const State& state, const Task& task, bool is_in_chart) {
  return Html(R"(<a href="#task-{}" tabindex="{}"><b>{}</b> {}</a>)", index_of(state, task), is_in_chart ? -1 : 0,
              task.is_listed() ? task.spec.id : "", title_of(task));
}

std::size_t index_of(const State& state, const Task& task) {
  return static_cast<std::size_t>(&task - state.tasks.data());
}

std::string title_of(const Task& task) {
  if (task.is_listed()) return one_line(task.spec.title, 300);
  return task.is_base() ? "The base" : "All together";
}

std::string clock_time(const State& state, Time time) {
  return format_time(time, "%H:%M:%S", state.charter.utc_offset);
}

bool is_meant_to_fail(const Attempt& run) {
  const bool has_verdict = run.outcome == Outcome::done || run.outcome == Outcome::work_failed;
  return has_verdict && (run.subject == Subject::spoiled || run.subject == Subject::new_tests);
}

std::string_view tone_of_run(const Attempt& run) {
  if (is_meant_to_fail(run)) return run.seen.ending == Ending::failed ? "good" : "doubt";
  if (run.outcome == Outcome::running) return "busy";
  if (run.outcome == Outcome::done) return "good";
  return run.outcome == Outcome::work_failed ? "bad" : "idle";
}

std::string result_of(const Attempt& run) {
  if (run.outcome == Outcome::running) return "running";
  if (is_meant_to_fail(run) && run.seen.ending == Ending::failed)
    return cat("it fails ", purpose_of(run.subject), ", as it should");
  return one_line(run.stop_reason, 300);
}

std::string_view tone_of_verdict(const State& state) {
  const auto& integration = state.session.integration;
  if (integration.verdict == Verdict::none) return "idle";
  if (integration.verdict == Verdict::red) return "bad";
  return integration.verdict == Verdict::green && integration.doubts.empty() ? "good" : "doubt";
}

}  // namespace afk::page
