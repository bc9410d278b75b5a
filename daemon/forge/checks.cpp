#include "forge/checks.hpp"

#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::size_t largest_output = 19'000;
constexpr std::size_t most_failures_shown = 5;

std::string output_of(const Check& check, std::size_t room) {
  auto text = shorten(cat(one_line(check.name), ": ", printable(trim(check.report))), check.log ? room / 3 : room);
  if (!check.log) return text;
  // It is red with or without its log, which may have expired or be closed to this token.
  const auto log = capture(check.log);
  const auto ending = log ? keep_end(*log, 4 * room) : cat("Its log could not be read: ", log.error().what());
  return cat(text, '\n', keep_end(printable(trim(ending)), room - text.size()));
}

}  // namespace

CiState state_called(std::string_view word) {
  if (word == "pending") return CiState::pending;
  return holds({"success", "neutral", "skipped"}, word) ? CiState::green : CiState::red;
}

Checks sum_up(std::vector<Check> all) {
  std::ranges::stable_sort(all, {}, &Check::name);
  Checks checks;
  for (const auto state : {CiState::green, CiState::pending, CiState::red}) {
    if (std::ranges::contains(all, state, &Check::state)) checks.state = state;
  }
  for (const auto& check : all) {
    checks.names.push_back(check.name);
    if (check.state == checks.state && check.state != CiState::green) checks.unpassed.push_back(check.name);
  }
  const auto shown = std::min(checks.unpassed.size(), most_failures_shown);
  Strings outputs;
  for (const auto& check : all) {
    if (check.state == CiState::red && outputs.size() < shown)
      outputs.push_back(output_of(check, largest_output / shown));
  }
  checks.output = join(outputs, "\n\n");
  return checks;
}

}  // namespace afk
