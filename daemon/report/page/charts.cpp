// The timeline, and what each task cost.

#include <algorithm>
#include <array>

#include "report/page/parts.hpp"
#include "report/words.hpp"

namespace afk::page {
namespace {

constexpr std::size_t most_cost_rows = 12;

std::string share_of(double part, double whole) {
  const auto hundredths = static_cast<int>(std::clamp(whole > 0 ? part / whole : 0, 0.0, 1.0) * 10000);
  return format_number(hundredths / 100.0) + '%';
}

std::string share_of(Duration part, Duration whole) {
  return share_of(static_cast<double>(part.count()), static_cast<double>(whole.count()));
}

/// At round times, and few enough for a phone.
Html time_axis(const State& state, Time start, Duration span) {
  constexpr std::array<Duration, 16> steps{1s,   2s,    5s,    10s,   15s, 30s, 1min, 2min,
                                           5min, 10min, 15min, 30min, 1h,  2h,  3h,   6h};
  const auto* fitting = std::ranges::find_if(steps, [&](Duration step) { return span <= 6 * step; });
  const Duration step = fitting != steps.end() ? *fitting : 24h * (span / 96h + 1);
  const auto offset = state.charter.utc_offset;
  const auto* pattern = step < 1min ? "%H:%M:%S" : step < 24h ? "%H:%M" : "%d %b";
  Html ticks;
  for (auto at = step - (start + offset).time_since_epoch() % step; at * 100 < span * 88; at += step)
    ticks += Html(R"(<span style="left:{}">{}</span>)", share_of(at, span), format_time(start + at, pattern, offset));
  return Html(R"(<div class="row axis"><span></span><div class="track">{}</div></div>)", ticks);
}

}  // namespace

Html timeline(const PageFacts& facts) {
  const auto& state = facts.state;
  if (state.attempts.empty()) return {};
  const auto start = state.charter.created;
  const auto end = state.is_active() ? facts.now : state.session.updated;
  const auto span = std::max<Duration>(end - start, 1ms);
  std::vector<std::size_t> order;
  std::vector<Html> bars(state.tasks.size());
  for (const auto& [id, run] : state.attempts) {
    const bool is_running = run.outcome == Outcome::running;
    const auto took = (is_running ? end : run.ended) - run.started;
    if (bars[run.task].empty()) order.push_back(run.task);
    bars[run.task] +=
        Html(R"(<i class="{} {}" style="left:{};width:{}" title="{} {} at {}, {}: {}"></i>)", tone_of_run(run),
             run.kind == StageKind::agent ? "agent" : "gate", share_of(run.started - start, span), share_of(took, span),
             run.stage, run.number, clock_time(state, run.started), format_duration(took), result_of(run));
  }
  Html rows;
  for (const auto index : order) {
    rows += Html(R"(<div class="row" id="time-{}">{}<div class="track">{}</div></div>)", index,
                 task_link(state, state.tasks[index], true), bars[index]);
  }
  return section(
      "timeline", "Timeline",
      Html(R"(<div class="card chart" id="times" tabindex="0" role="group" aria-label="Every attempt">{}{}</div>)"
           R"(<p class="legend"><span><i class="idle agent"></i>agent</span><span><i class="idle gate"></i>gate</span>)"
           R"(<span><i class="good agent"></i>done</span><span><i class="bad agent"></i>failed</span>)"
           R"(<span><i class="busy agent"></i>running</span><span>grey: interrupted, at no charge</span></p>)",
           time_axis(state, start, span), rows));
}

Html costs(const State& state, const Glances& glances) {
  const bool is_metered = state.session.cost_usd > 0;
  const auto amount = [&](std::size_t index) {
    return is_metered ? state.tasks[index].cost_usd : static_cast<double>(glances[index].worked.count());
  };
  const auto in_words = [&](double sum) {
    return is_metered ? dollars(sum) : format_duration(Duration(static_cast<std::int64_t>(sum)));
  };
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < state.tasks.size(); ++index) {
    if (amount(index) > 0) order.push_back(index);
  }
  if (order.empty()) return {};
  std::ranges::stable_sort(order, std::greater(), amount);
  Html rows;
  double rest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const auto& task = state.tasks[order[rank]];
    if (rank >= most_cost_rows) {
      rest += amount(order[rank]);
      continue;
    }
    rows += Html(
        R"(<div class="row">{}<div class="track"><i class="{} agent" style="width:{}"></i></div><span>{}</span></div>)",
        task_link(state, task, true), tone_of(task.state), share_of(amount(order[rank]), amount(order[0])),
        in_words(amount(order[rank])));
  }
  if (rest > 0)
    rows += Html(R"(<p class="soft">The other {}: {} in all. Each has its figure below.</p>)",
                 order.size() - most_cost_rows, in_words(rest));
  if (!is_metered) rows += Html(R"(<p class="soft">No agent has reported a cost, so this shows time.</p>)");
  return section("costs", is_metered ? "Cost per task" : "Time per task",
                 Html(R"(<div class="card costs">{}</div>)", rows));
}

}  // namespace afk::page
