#include "report/dashboard.hpp"

#include "report/words.hpp"

namespace afk {
namespace {

std::string row(const char* name, const std::string& value) {
  return value.empty() ? "" : cat(padded(name, 12), value, '\n');
}

std::string describe_branch(const Charter& charter) {
  const auto& base = charter.repository.base_branch;
  return cat(charter.work_branch, base.empty() || base == charter.work_branch ? "" : cat(", from ", base),
             charter.baseline_tag.empty() ? "" : cat(" (tag ", charter.baseline_tag, ')'));
}

std::string describe_allowance(const State& state) {
  if (state.session.caps.weekly_percent == 0) return "";
  const auto share = cat(format_number(state.session.caps.weekly_percent), "% of the weekly allowance");
  if (!state.session.allowance.last) return share + ", NOT enforced: no usage has been observed";
  return cat(format_number(state.session.allowance.used), " of ", share);
}

}  // namespace

std::string next_for_the_owner(const State& state, const std::optional<BranchFacts>& facts) {
  const auto& charter = state.charter;
  const auto& base = charter.repository.base_branch;
  std::string text;
  if (std::ranges::any_of(state.decisions, &Decision::is_left_open))
    text += cat("Read ", export_folder(charter), "/deferred.md\n");
  if (!facts) return text;
  if (facts->has_uncommitted_changes) text += "Commit or drop what is uncommitted:\n  git status\n";
  if (facts->commits == 0) return text.empty() ? "Nothing was committed, so there is nothing to merge.\n" : text;
  text += cat("Review the work, which afkd has not gated:\n  git log -p ", short_commit(charter.repository.base), "..",
              charter.work_branch.empty() ? "HEAD" : shell_quote(charter.work_branch), '\n');
  if (base.empty() || base == charter.work_branch) return text;
  return cat(text, "Then merge it:\n  git switch ", shell_quote(base), " && git merge ",
             shell_quote(charter.work_branch), '\n');
}

std::string start_text(const State& state) {
  const auto& [charter, session] = std::tie(state.charter, state.session);
  return cat(
      row("Session", charter.id),
      row("Expires",
          cat(format_iso(session.deadline), " (in ", format_duration(session.deadline - charter.created), ')')),
      row("Budget", describe_allowance(state)), row("Branch", describe_branch(charter)),
      row("Journal",
          cat(export_folder(charter), "/, with a checkpoint every ", format_duration(charter.checkpoint_every))),
      row("Telegram", session.reach.telegram
                          ? cat("up to ", count_of(static_cast<std::size_t>(session.reach.most_questions), "question"))
                          : "not configured, so defer what needs the owner"),
      row("Guard", session.guard.conversation.empty()
                       ? "none: only afkctl tick tells the agent when to stop (see afkctl agent-setup)"
                       : "this conversation is halted when the session is over"));
}

std::string tick_line(const State& state, Time now) {
  const auto minutes = std::chrono::floor<std::chrono::minutes>(std::max(state.session.deadline - now, 0ms));
  return cat("session=", state.charter.id, " remaining=", minutes / 1h, "h ", minutes.count() % 60,
             "m status=", state.session.paused ? "paused" : name_of(state.session.status),
             " openAsks=", std::ranges::count(state.decisions, DecisionStatus::pending, &Decision::status), '\n');
}

std::string dashboard_text(const State& state, const std::optional<BranchFacts>& facts, Time now) {
  const auto& [charter, session] = std::tie(state.charter, state.session);
  auto text =
      cat(headline(state, now), row("Branch", describe_branch(charter)), row("Budget", describe_allowance(state)));
  if (facts) {
    text += cat(row("Commits", cat(facts->commits, facts->has_uncommitted_changes ? ", and uncommitted changes" : "")),
                indent(join(facts->log, "\n"), 2));
  }
  text += cat(row("Questions", cat(session.counters.escalations, " of ", session.reach.most_questions)),
              row("Deferred", cat(session.counters.deferred)),
              row("Files", cat(export_folder(charter), "/ (decisions.md, deferred.md, state.json)")),
              describe_decisions(state));
  const auto next = next_for_the_owner(state, facts);
  return next.empty() ? text : cat(text, "\nNext\n", next);
}

std::string export_folder(const Charter& charter) { return "docs/afk-sessions/" + charter.id; }

}  // namespace afk
