#include "app/conversations.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <ranges>

#include "common/json.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

constexpr std::size_t most_known = 200;
// A permission prompt can stand between a hook and its command.
constexpr Duration longest_until_start = 10min;
constexpr off_t transcript_tail = off_t{256} << 10U;

}  // namespace

Conversations::Known& Conversations::note(const std::string& id) {
  if (known_.size() >= most_known && !known_.contains(id)) {
    known_.erase(std::ranges::min_element(known_, {}, [](const auto& entry) { return entry.second.heard; }));
  }
  auto& known = known_[id];
  known.id = id;
  known.heard = since_boot();
  return known;
}

Conversations::Known Conversations::starter(const std::string& project, const Variables& caller) const {
  const Strings named{value_of(caller, "CLAUDE_CODE_SESSION_ID"), value_of(caller, "CODEX_THREAD_ID")};
  const Known* best = nullptr;
  std::tuple<int, Duration> best_claim{0, {}};
  for (const auto& [id, known] : known_) {
    const bool is_starting = known.starting_in && since_boot() - known.heard < longest_until_start;
    const bool is_here = is_starting && (known.starting_in->empty() || *known.starting_in == project);
    // An environment alone is the weaker sign: it can be inherited from a conversation that is over.
    const std::tuple claim((is_here ? 2 : 0) + (holds(named, id) ? 1 : 0), known.heard);
    if (std::get<0>(claim) > 0 && claim > best_claim) std::tie(best, best_claim) = std::tuple(&known, claim);
  }
  return best == nullptr ? Known{} : *best;
}

std::optional<AllowanceReading> allowance_in_transcript(const std::string& path) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file || lseek(file.get(), std::max<off_t>(lseek(file.get(), 0, SEEK_END) - transcript_tail, 0), SEEK_SET) < 0)
    return std::nullopt;
  const auto text = read_all(file.get(), transcript_tail);
  const auto lines = lines_of(text);
  for (const auto line : std::views::reverse(lines)) {
    if (!line.contains("\"rate_limits\"")) continue;
    const auto event = parse_json(line).value_or(Json());
    for (const auto& window : member(member(event, "payload"), "rate_limits")) {
      if (number_at(window, "window_minutes") < 6 * 24 * 60) continue;
      return AllowanceReading{number_at(window, "used_percent"), time_from_seconds(number_at(window, "resets_at"))};
    }
  }
  return std::nullopt;
}

}  // namespace afk
