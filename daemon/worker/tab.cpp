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
  auto meter = agent_.allowance;
  for (const auto& reading : usage.allowance) meter.take(reading);
  if (agent_.weekly_percent > 0 && meter.used >= agent_.weekly_percent - 1e-6)
    return "the share of the weekly allowance is used";
  return std::nullopt;
}

Usage Tab::recall() const {
  return capture([&] { return from_text<Usage>(read_file(file_)); }).value_or(Usage{});
}

}  // namespace afk
