#include <cstdlib>

#include "agents/agent.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  for (const auto* agent :
       {&afk::claude_code(), &afk::codex(), &afk::gemini_cli(), &afk::opencode(), &afk::shell_command()}) {
    const auto reader = agent->make_reader({.max_cost = 1});
    reader->overhear(bytes);
    reader->read_transcript(bytes, false);
    reader->feed(bytes.substr(0, size / 3));
    reader->feed(bytes.substr(size / 3));
    const auto seen = reader->conclude(1);
    if (seen.ending == afk::Ending::normal || !(seen.usage.cost_usd >= 0) || seen.usage.input_tokens < 0) std::abort();
  }
  return 0;
}
