#include "app/opening/mission.hpp"

#include "common/error.hpp"
#include "intake/settings.hpp"

namespace afk {
namespace {

std::vector<Number> issue_numbers(const Json& words) {
  std::vector<Number> numbers;
  for (const auto& word : words) {
    for (const auto& part : split(word.get<std::string>(), ", #")) {
      const auto number = parse_integer(part).value_or(0);
      if (number <= 0) refuse("--issues takes numbers, and not \"", one_line(part, 60), "\".");
      if (!std::ranges::contains(numbers, number)) numbers.push_back(number);
    }
  }
  // With none it would take every labelled issue, which an empty "$NUMBER" did not mean.
  if (numbers.empty() && !words.empty()) refuse("--issues was given an empty number.");
  return numbers;
}

}  // namespace

Mission Mission::from(const Json& params) {
  Mission mission{.publishes = is_true(params, "publish"), .asks_to_ship = is_true(params, "ship")};
  if (params.contains("issues")) {
    if (params.contains("source") || params.contains("task") || params.contains("only"))
      refuse("--issues takes the place of a task list. To choose among issues, give their numbers after it.");
    mission.source = Source::issues;
    mission.numbers = issue_numbers(params["issues"]);
  }
  if (params.contains("objective")) {
    mission.source = Source::objective;
    mission.objective = trim(normalise_text(text_at(params, "objective")));
    if (mission.objective.empty()) refuse("the objective is empty. Say in a sentence what you want.");
  }
  if (params.contains("parallel")) {
    mission.parallel = static_cast<int>(parse_integer(text_at(params, "parallel")).value_or(0));
    if (mission.parallel < 1 || mission.parallel > most_jobs)
      refuse("--parallel must be a whole number from 1 to ", most_jobs, '.');
  }
  if (mission.publishes && mission.asks_to_ship)
    refuse("--publish opens the pull request unasked, and --ship asks first. Give one.");
  return mission;
}

}  // namespace afk
