#include "engine/caps.hpp"

namespace afk {
namespace {

// Less than any response costs, and more than sums of prices are off by.
constexpr double crumb = 1e-6;
// For a run that was killed before it named its cost, when no other has named one either. It errs high.
constexpr double dollars_a_token = 5e-6;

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
  if (reached_cap(turn.state)) return std::nullopt;
  Share free{session.caps.cost_usd - session.cost_usd, session.caps.tokens - session.tokens};
  for (const auto& [id, effect] : turn.state.pending) {
    if (!std::holds_alternative<RunAttempt>(effect)) continue;
    free.cost_usd -= turn.state.attempts.at(id).share.cost_usd;
    free.tokens -= turn.state.attempts.at(id).share.tokens;
  }
  // Slots that later tasks will fill get their part too.
  const auto takers =
      std::max(std::min(session.jobs, static_cast<int>(turn.board.in_flight)) - turn.board.agents_at_work, 1);
  Share share;
  if (session.caps.cost_usd > 0) {
    if (free.cost_usd < crumb) return std::nullopt;
    share.cost_usd = free.cost_usd / takers;
  }
  if (session.caps.tokens > 0) {
    if (free.tokens <= 0) return std::nullopt;
    share.tokens = std::max<std::int64_t>(free.tokens / takers, 1);
  }
  if (const auto own = turn.settings().max_task_cost; own > 0) {
    share.cost_usd = share.cost_usd > 0 ? std::min(share.cost_usd, own - task.charged_usd) : own - task.charged_usd;
  }
  return share;
}

void charge(Turn& turn, Attempt& attempt) {
  auto& session = turn.state.session;
  auto& usage = attempt.seen.usage;
  const auto tokens = usage.input_tokens + usage.output_tokens;
  if (usage.unpriced_tokens > 0) {
    const auto rate = session.cost_usd > 0 && session.tokens > 0
                          ? session.cost_usd / static_cast<double>(session.tokens)
                          : dollars_a_token;
    usage.cost_usd += rate * static_cast<double>(usage.unpriced_tokens);
  }
  auto& task = turn.edit(attempt.task);
  task.cost_usd += usage.cost_usd;
  task.charged_usd += usage.cost_usd;
  session.cost_usd += usage.cost_usd;
  session.tokens += tokens;
  for (const auto& reading : usage.allowance) session.allowance.take(reading);
}

}  // namespace afk
