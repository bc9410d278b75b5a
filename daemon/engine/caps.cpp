#include "engine/caps.hpp"

namespace afk {
namespace {

// Less than any response costs, and more than sums of prices are off by.
constexpr double crumb = 1e-6;
// An input token of the dearest model, for a run that was killed before it named its cost when no other has named one.
constexpr double dollars_a_token = 5e-6;
// The least by which a weekly reading moves, in percent.
constexpr double weekly_step = 1;

/// How many agents could want a share before one that starts now has ended: not those of tasks that are still blocked.
int takers(const Turn& turn) {
  int could_run = 0;
  // From the end, where the tasks that are left mostly are.
  for (auto index = turn.state.tasks.size(); index-- > 0 && could_run < turn.state.session.jobs;) {
    could_run += turn.task(index).is_listed() && is_in_flight(turn.task(index).state) &&
                         (turn.board.unmet[index] == 0 || !turn.task(index).borrowed.empty())
                     ? 1
                     : 0;
  }
  return std::max(could_run - turn.board.agents_at_work, 1);
}

/// Each new start is paid for again, so after a share that was too small it is twice that, or all once it can be all.
template <class Amount>
std::optional<Amount> part_of(const Turn& turn, Amount free, Amount outgrown) {
  if (static_cast<double>(free) < crumb || (2 * outgrown > free && turn.board.agents_at_work > 0)) return std::nullopt;
  const auto part = std::min(std::max(free / takers(turn), 2 * outgrown), free);
  return part > 0 ? part : free;
}

/// A reading does not say whose use it shows, so each agent is given the room that a run has taken so far.
bool has_weekly_room(const Turn& turn) {
  const auto& session = turn.state.session;
  if (session.caps.weekly_percent == 0 || turn.board.agents_at_work == 0) return true;
  const auto each = std::max(session.allowance.used, weekly_step) / std::max(session.metered_runs, 1);
  return session.allowance.used + each * (turn.board.agents_at_work + 1) <= session.caps.weekly_percent + crumb;
}

}  // namespace

std::optional<std::string> reached_cap(const State& state) {
  const auto& session = state.session;
  const auto& caps = session.caps;
  if (caps.cost_usd > 0 && session.cost_usd >= caps.cost_usd - crumb)
    return cat("its $", format_number(caps.cost_usd), " are spent");
  if (caps.tokens > 0 && session.tokens >= caps.tokens) return cat("its ", caps.tokens, " tokens are spent");
  if (caps.weekly_percent > 0 && session.allowance.used >= caps.weekly_percent - crumb) {
    return cat("its ", format_number(caps.weekly_percent), "% of the weekly allowance are spent");
  }
  return std::nullopt;
}

std::optional<Share> next_share(const Turn& turn, const Task& task) {
  const auto& session = turn.state.session;
  if (reached_cap(turn.state) || !has_weekly_room(turn)) return std::nullopt;
  Share free{session.caps.cost_usd - session.cost_usd, session.caps.tokens - session.tokens};
  for (const auto& [id, effect] : turn.state.pending) {
    if (!std::holds_alternative<RunAttempt>(effect)) continue;
    free.cost_usd -= turn.state.attempts.at(id).share.cost_usd;
    free.tokens -= turn.state.attempts.at(id).share.tokens;
  }
  const auto cost = session.caps.cost_usd > 0 ? part_of(turn, free.cost_usd, task.outgrown.cost_usd) : 0.0;
  const auto tokens = session.caps.tokens > 0 ? part_of(turn, free.tokens, task.outgrown.tokens) : std::int64_t{0};
  if (!cost || !tokens) return std::nullopt;
  Share share{*cost, *tokens};
  if (const auto own = turn.settings().max_task_cost; own > 0) {
    share.cost_usd = share.cost_usd > 0 ? std::min(share.cost_usd, own - task.charged_usd) : own - task.charged_usd;
  }
  return share;
}

void charge(Turn& turn, Attempt& attempt) {
  auto& session = turn.state.session;
  auto& usage = attempt.seen.usage;
  const auto tokens = usage.input_tokens + usage.output_tokens;
  usage.cost_usd += usage.unpriced_weight *
                    (session.cost_usd > 0 && session.weight > 0 ? session.cost_usd / session.weight : dollars_a_token);
  session.weight += usage.weight;
  auto& task = turn.edit(attempt.task);
  task.cost_usd += usage.cost_usd;
  task.charged_usd += usage.cost_usd;
  if (attempt.kind == StageKind::agent)
    task.outgrown = attempt.seen.ending == Ending::out_of_share ? attempt.share : Share{};
  session.cost_usd += usage.cost_usd;
  session.tokens += tokens;
  for (const auto& reading : usage.allowance) session.allowance.take(reading);
  if (session.allowance.last && tokens > 0) ++session.metered_runs;
  if (session.caps.weekly_percent > 0 && !session.allowance.last && tokens > 0 && attempt.seen.ending == Ending::normal)
    turn.begin_ending(SessionStatus::stopped,
                      "its agent reports nothing of the weekly allowance, so that cap cannot bind");
  if (session.caps.weekly_percent == 0 || session.allowance.used < session.caps.weekly_percent - crumb) return;
  for (const auto& [id, effect] : turn.state.pending) {
    if (std::holds_alternative<RunAttempt>(effect) && turn.state.attempts.at(id).kind == StageKind::agent)
      turn.step.interrupt.push_back(id);
  }
}

}  // namespace afk
