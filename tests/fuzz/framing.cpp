#include "proto/framing.hpp"

#include <cstdlib>

#include "proto/message.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  constexpr std::size_t longest = 2000;
  afk::LineBuffer lines(longest);
  for (std::string_view rest(data, size); !rest.empty();) {
    const auto chunk = rest.substr(0, 1 + static_cast<unsigned char>(rest[0]));
    rest.remove_prefix(chunk.size());
    lines.feed(chunk);
    while (const auto line = lines.next()) {
      if (line->size() > longest || line->contains('\n')) std::abort();
      const auto message = afk::parse_json(*line);
      if (message && std::ranges::count(afk::frame(*message), '\n') != 1) std::abort();
    }
  }
  return 0;
}
