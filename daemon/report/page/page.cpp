#include "report/page/page.hpp"

#include "model/verdicts.hpp"
#include "report/page/parts.hpp"
#include "report/words.hpp"

namespace afk::page {
namespace {

constexpr Html::Literal style{
#include "page.css.inc"
};
constexpr Html::Literal script{
#include "page.mjs.inc"
};

std::string project_name(const State& state) { return cat(name_in(state.charter.project)); }

std::string in_a_line(const State& state) {
  if (state.charter.driver == Driver::agent)
    return cat(count_of(state.journal.size(), "decision"), " by your own agent");
  return tally(state);
}

Html controls(const PageFacts& facts) {
  const auto& session = facts.state.session;
  if (!facts.is_live || session.ending) return {};
  return Html(R"(<div id="controls" class="controls">{}{}</div>)",
              session.paused ? button("Resume", "resume") : button("Pause", "pause"), button("Stop", "stop"));
}

Html masthead(const PageFacts& facts) {
  const auto& state = facts.state;
  Html bar;
  for (const auto& [tone, count] : progress_parts(state))
    bar += Html(R"(<i class="{}" style="flex:{}"></i>)", tone, count);
  // A line may break between two counts, and not inside one.
  Html counts;
  for (const auto& count : split(replace_all(in_a_line(state), ", ", ",\n"), "\n"))
    counts += Html(R"(<span class="whole">{}</span> )", count);
  const auto status = state.is_active() && state.session.paused ? "paused" : cat(name_of(state.session.status));
  return Html(
      R"(<header id="top"><p class="soft"><b>{}</b> · {} · <span class="whole">session {}</span></p><h1>{}</h1>{}<p>{} {}{}</p>{}</header>)",
      project_name(state), format_time(state.charter.created, "%a %d %b %H:%M", state.charter.utc_offset),
      state.charter.id, counts, when(!bar.empty(), Html(R"(<div class="progress" aria-hidden="true">{}</div>)", bar)),
      badge(state.is_active() ? "busy" : "idle", status), budget_line(state, facts.now),
      state.is_active() && !facts.is_live ? " · as of " + clock_time(state, facts.now) : "", controls(facts));
}

Html term(std::string_view name, const std::string& value) {
  return when(!value.empty(), Html("<dt>{}</dt><dd>{}</dd>", name, prose(value)));
}

Html agents_verdict(const PageFacts& facts) {
  const auto commits = facts.branch ? bullets(facts.branch->log) : Html();
  return Html(
      R"(<div class="card"><h3>{} afkd gates nothing in a session that an agent drives</h3><dl>{}{}</dl>{}</div>)",
      badge("idle", "none"), term("Branch", facts.state.charter.work_branch),
      term("Commits", facts.branch ? cat(facts.branch->commits) : ""), commits);
}

Html verdict_with_scope(const State& state) {
  const auto& integration = state.session.integration;
  const auto* together = state.integration_task();
  const bool has_verdict = integration.verdict != Verdict::none && together != nullptr;
  const std::set included(std::from_range, integration.coverage.included);
  Strings outside;
  for (const auto* task : listed_tasks(state)) {
    if (!included.contains(task->spec.id)) outside.push_back(cat(task->spec.id, " (", name_of(task->state), ')'));
  }
  Html terms;
  if (has_verdict) {
    terms += term("Covers", list_some(integration.coverage.included, 40));
    terms += term("Does not cover", list_some(outside, 20));
    terms += term("Branch", together->branch().exported.empty() ? "" : together->branch().name);
    for (const auto* run : verdicts_on(state, *together)) terms += term("Evidence", describe_run(*run));
    for (const auto& doubt : integration.doubts) terms += term("Doubt", doubt);
  }
  const auto& settings = state.charter.settings;
  terms += term(
      "Gate",
      cat('`', settings.integration_verify_cmd.empty() ? settings.verify_cmd : settings.integration_verify_cmd, '`'));
  terms += term("Base", describe_base(state.charter.repository));
  terms += term("Pipeline", cat(state.charter.pipeline.name, settings.sandbox ? ", sandboxed" : ", NOT sandboxed"));
  for (const auto& notice : state.charter.notices) terms += term("Notice", notice);
  const auto tone = tone_of_verdict(state);
  const auto scope =
      has_verdict ? cat("for ", included.size(), " of ", count_of(listed_tasks(state).size(), "task"), " together")
                  : cat("The tasks have not been gated together", state.is_active() ? " yet" : "");
  return Html(R"(<div class="card {}"><h3>{} {}</h3><p>{}</p><dl>{}</dl></div>)", tone,
              badge(tone, name_of(integration.verdict)), scope, prose(integration.reason), terms);
}

Html sessions_own_decisions(const State& state) {
  std::vector<const JournalEntry*> entries;
  for (const auto& entry : state.journal) {
    if (entry.task.empty()) entries.push_back(&entry);
  }
  return when(!entries.empty(), Html(R"(<div class="card">{}</div>)", journal_table(state, entries)));
}

}  // namespace
}  // namespace afk::page

namespace afk {

std::string page_html(const PageFacts& facts, std::string_view nonce) {
  using namespace page;
  const auto& state = facts.state;
  const auto glances = glance_at_tasks(state, facts.activities, facts.now);
  auto body = masthead(facts);
  body += needs_you(facts);
  body += section("verdict", "Verdict",
                  state.charter.driver == Driver::agent ? agents_verdict(facts) : verdict_with_scope(state));
  body += timeline(facts);
  body += dependencies(state);
  body += costs(state, glances);
  body += task_list(facts, glances);
  body += section("decisions", "Decisions", sessions_own_decisions(state));
  return Html(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'nonce-{}'; connect-src '{}'; base-uri 'none'; form-action 'none'">
<link rel="icon" href="data:,"><title>{}: {}</title><style>{}</style></head>
<body><main data-session="{}" data-live="{}">{}</main><p id="message" role="status"></p>
<script type="module" nonce="{}">{}</script></body></html>
)",
              nonce, facts.is_live ? "self" : "none", project_name(state), in_a_line(state), Html(style),
              state.charter.id,
              !facts.is_live      ? ""
              : state.is_active() ? "active"
                                  : "ended",
              body, nonce, Html(script))
      .markup();
}

}  // namespace afk
