#include "worker/tab.hpp"

#include "common/codec.hpp"

namespace afk {

std::optional<std::string> Tab::note(const Usage& usage) {
  const auto tokens = usage.input_tokens + usage.output_tokens;
  if (std::exchange(tokens_noted_, tokens) != tokens) {
    const Path draft = file_.string() + ".new";
    std::ignore = capture([&] {
      write_file(draft, to_text(usage));
      fs::rename(draft, file_);
    });
  }
  if (agent_.most_tokens > 0 && tokens >= agent_.most_tokens) return "it used its share of the tokens";
  if (agent_.options.max_cost > 0 && usage.cost_usd >= agent_.options.max_cost) return "it used its share of the money";
  if (agent_.weekly_percent == 0 || usage.allowance.empty()) return std::nullopt;
  if (!meter_.last) meter_.take(first_reading(usage.allowance.front()));
  for (const auto& reading : usage.allowance) meter_.take(reading);
  if (meter_.used >= agent_.weekly_percent - 1e-6) return "the share of the weekly allowance is used";
  return std::nullopt;
}

AllowanceReading Tab::first_reading(const AllowanceReading& own) const {
  return capture([&] {
           const auto draft = file_.parent_path() / "allowance.json";
           write_file(draft, to_text(own));
           link_or_copy(draft, agent_.first_reading_file);
           fs::remove(draft);
           return from_text<AllowanceReading>(read_file(agent_.first_reading_file));
         })
      .value_or(own);
}

Usage Tab::recall() const {
  return capture([&] { return from_text<Usage>(read_file(file_)); }).value_or(Usage{});
}

}  // namespace afk
