// Each task's details: its evidence, findings, decisions, attempts and diff.

#include "model/verdicts.hpp"
#include "report/page/parts.hpp"
#include "report/words.hpp"

namespace afk::page {
namespace {

/// What the session's lists hold about one task.
struct Record {
  std::vector<const Attempt*> runs;
  std::vector<const JournalEntry*> journal;
  Strings answers;
};

Html part(std::string_view heading, const Html& content) {
  return when(!content.empty(), Html("<h4>{}</h4>{}", heading, content));
}

Html evidence_for(const State& state, const Task& task) {
  Strings lines;
  for (const auto* run : verdicts_on(state, task))
    lines.push_back(describe_run(*run) + (run->commands.empty() || run->subject != Subject::work
                                              ? ""
                                              : cat(", from `", join(run->commands, "` and `"), '`')));
  return bullets(lines);
}

Html findings_for(const Task& task) {
  Html items;
  for (const auto& remark : task.remarks) {
    items +=
        Html("<li>{} {} <code>{}</code>{}</li>", badge(remark.blocks() ? "doubt" : "idle", name_of(remark.severity)),
             prose(remark.title), one_line(remark.file), quotation(remark.detail));
  }
  for (const auto& finding : task.findings) {
    items += Html("<li>{} {}{}</li>", badge("bad", "for " + finding.owner), prose(finding.title),
                  when(task.work.inspection.forbidden.empty(), quotation(finding.detail)));
  }
  return when(!items.empty(), Html(R"(<ul class="options">{}</ul>)", items));
}

Html attempts_table(const State& state, const Task& task, const Record& record) {
  Html rows;
  for (const auto* run : record.runs) {
    const bool is_running = run->outcome == Outcome::running;
    // As in the report's text: work that may not be delivered can have printed what it holds.
    const bool shows_output =
        run->outcome == Outcome::work_failed && !is_meant_to_fail(*run) && task.work.inspection.forbidden.empty();
    rows += Html(R"(<li><span class="soft">{}</span> {} {} <span class="soft">{}{}</span>{}</li>)",
                 clock_time(state, run->started), badge(tone_of_run(*run), cat(run->stage, ' ', run->number)),
                 prose(result_of(*run)), is_running ? "" : "· " + format_duration(run->ended - run->started),
                 run->seen.usage.cost_usd > 0 ? " · " + dollars(run->seen.usage.cost_usd) : "",
                 shows_output ? quotation(run->seen.excerpt) : Html());
  }
  return when(!rows.empty(), Html(R"(<ol class="options">{}</ol>)", rows));
}

Html changes_of(const PageFacts& facts, const Task& task) {
  if (!task.is_listed() || !task.has_change()) return {};
  const auto index = index_of(facts.state, task);
  const auto found = facts.diffs.find(index);
  auto html = facts.is_live
                  ? Html(R"(<div id="diff-{}-{}" data-diff="{}">Loading…</div>)", index, task.work.shown(), index)
              : found == facts.diffs.end() ? Html()
                                           : found->second;
  if (!task.branch().exported.empty())
    html += command_line(cat("git diff ", short_commit(task.base), ' ', task.branch().name));
  return html;
}

Html details_of(const PageFacts& facts, const Task& task, const Record& record) {
  const auto& state = facts.state;
  Strings about;
  for (const auto& branch : task.branches) {
    if (!branch.exported.empty()) about.push_back(branch.name);
  }
  if (!task.spec.blocked_by.empty()) about.push_back("needs " + list_some(task.spec.blocked_by, 20));
  Html html(R"(<p>{}</p><p class="soft">{}</p>)", prose(task.reason), join(about, " · "));
  if (facts.is_live && task.is_listed() && task.can_be_retried() && !state.session.ending)
    html += button("Retry", "retry", task.spec.id);
  const auto& publication = task.publication;
  if (publication.url.starts_with("http://") || publication.url.starts_with("https://"))
    html += Html(R"(<p><a href="{}" rel="noreferrer">Pull request #{}</a></p>)", publication.url, publication.number);
  html += part("Not published", when(!publication.problem.empty(), prose(publication.problem)));
  for (const auto& document : task.plan.documents) html += part("Plan: " + document.stage, quotation(document.text));
  html += part("Doubts", bullets(task.doubts));
  html += part("Evidence", evidence_for(state, task));
  html += part("Findings", findings_for(task));
  html += part("Decisions", Html("{}{}", bullets(record.answers), journal_table(state, record.journal)));
  html += part("What its agent said", when(task.work.inspection.forbidden.empty(), quotation(task.summary)));
  html += part("Changes", changes_of(facts, task));
  return html += part("Attempts", attempts_table(state, task, record));
}

}  // namespace

Html task_list(const PageFacts& facts, const Glances& glances) {
  const auto& state = facts.state;
  std::map<std::string_view, Record> records;
  for (const auto& [id, run] : state.attempts) records[state.tasks[run.task].spec.id].runs.push_back(&run);
  for (const auto& entry : state.journal) records[entry.task].journal.push_back(&entry);
  for (const auto& question : state.decisions) {
    if (question.task && !question.verb.empty())
      records[state.tasks[*question.task].spec.id].answers.push_back(cat(question.title, ": ", question.answer()));
  }
  Html rows;
  for (const auto& task : state.tasks) {
    if (task.spec.done) continue;
    const auto index = index_of(state, task);
    const auto& glance = glances[index];
    // The integration's task ends normally whatever it found, so its row shows the verdict.
    const auto verdict = state.session.integration.verdict;
    const bool shows_verdict = task.is_integration() && !is_in_flight(task.state);
    const auto mark =
        shows_verdict ? badge(tone_of_verdict(state), name_of(verdict)) : badge(tone_of(task.state), glance.stage);
    rows +=
        Html(R"(<details id="task-{}" class="task" data-state="{}"><summary>{}<span class="name"><b>{}</b> {}{}</span>)"
             R"(<span class="soft">{}{}</span></summary><div class="inside">{}</div></details>)",
             index, task.is_listed() ? name_of(task.state) : "", mark, task.is_listed() ? task.spec.id : "",
             title_of(task), when(is_in_flight(task.state), Html("<small>{}</small>", glance.detail)),
             glance.worked > 0ms ? format_duration(glance.worked) : "", glance.cost.empty() ? "" : " · " + glance.cost,
             details_of(facts, task, records[task.spec.id]));
  }
  return section(
      "tasks", "Tasks",
      when(!rows.empty(), Html(R"(<input id="filter" type="search" placeholder="Filter by id, title or state" )"
                               R"(aria-label="Filter the tasks"><div id="list" class="card list">{}</div>)",
                               rows)));
}

}  // namespace afk::page
