#include "report/journal.hpp"

#include "report/words.hpp"

namespace afk {
namespace {

/// Later lines are indented, so that none can pass for an entry of its own, and tags show as text.
std::string as_text(std::string_view text) {
  return replace_all(replace_all(trim(printable(text)), "\n", "\n      "), "<", "\\<");
}

std::string field(std::string_view name, const std::string& value) {
  return value.empty() ? "" : cat("- ", name, ": ", as_text(value), '\n');
}

std::string heading(Time at, const std::string& title) {
  return cat("\n## ", format_iso(at), ": ", as_text(one_line(title, title.size())), "\n\n");
}

/// 2 rather than 2.0.
Json plain_number(double number) { return parse_json(format_number(number)).value_or(Json()); }

}  // namespace

Json state_json(const State& state) {
  const auto& [charter, session] = std::tie(state.charter, state.session);
  const auto in_units = [](Duration duration, Duration unit) {
    return plain_number(std::chrono::duration<double>(duration) / unit);
  };
  return {{"id", charter.id},
          {"status", name_of(session.status)},
          {"createdAt", format_iso(charter.created)},
          {"expiresAt", format_iso(session.deadline)},
          {"hours", in_units(session.deadline - charter.created, 1h)},
          {"budgetPercent", session.caps.weekly_percent > 0 ? plain_number(session.caps.weekly_percent) : Json()},
          {"checkpointMinutes", in_units(charter.checkpoint_every, 1min)},
          {"commits", session.counters.commits},
          {"escalations", session.counters.escalations},
          {"deferred", session.counters.deferred},
          {"lastTickAt", session.last_tick ? Json(format_iso(*session.last_tick)) : Json()},
          {"stopReason", or_null(session.stop_reason)},
          {"paused", session.paused}};
}

std::string decisions_heading(const Charter& charter) { return cat("# Decisions of session ", charter.id, '\n'); }

std::string decisions_markdown(const State& state, std::size_t from) {
  std::string text;
  for (; from < state.journal.size(); ++from) {
    const auto& entry = state.journal[from];
    text += cat(heading(entry.at, entry.title), field("class", spelling_of(entry.kind)),
                field("by", entry.by_agent ? "the agent" : "afkd"), field("task", entry.task),
                field("context", entry.context), field("options", entry.options), field("chosen", entry.chosen),
                field("rationale", entry.rationale), field("outcome", entry.outcome));
  }
  return text;
}

std::string deferred_heading(const Charter& charter) {
  return cat("# Deferred questions of session ", charter.id, '\n');
}

std::string deferred_markdown(const State& state, const Decision& decision) {
  if (!decision.is_left_open()) return "";
  auto text =
      cat(heading(decision.asked, decision.title), field("id", decision.id),
          field("task", decision.task ? state.tasks[*decision.task].spec.id : ""), field("context", decision.context));
  for (const auto& option : decision.options) text += field(option.letter, option.text);
  return text + field("suggestion", decision.pick) + field("not sent", decision.why);
}

Json decision_json(const State& state, const Decision& decision) {
  const bool was_misheard = decision.status == DecisionStatus::pending && !decision.raw.empty();
  const bool was_withdrawn = decision.status == DecisionStatus::withdrawn;
  return {
      {"correlationId", decision.id},
      {"messageId", decision.message_id == 0 ? Json() : Json(decision.message_id)},
      {"sessionId", state.charter.id},
      {"status", was_misheard ? "unrecognized" : name_of(was_withdrawn ? DecisionStatus::expired : decision.status)},
      {"verb", or_null(decision.verb)},
      {"raw", or_null(decision.raw)}};
}

}  // namespace afk
