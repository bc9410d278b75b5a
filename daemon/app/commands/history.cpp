#include "app/commands/history.hpp"

#include "app/commands/commands.hpp"
#include "app/opening/request.hpp"
#include "common/clock.hpp"
#include "report/history.hpp"

namespace afk {
namespace {

constexpr std::int64_t most_sessions_listed = 1000;
constexpr std::int64_t sessions_behind_a_forecast = 10;

void list_sessions(Daemon& daemon, const CallPtr& call, std::function<Strings(Store&)> choose) {
  reply_off_the_loop(
      daemon.loop, call, [&store = daemon.store, choose = std::move(choose), as_json = call->flag("json")] {
        std::vector<Summary> summaries;
        for (const auto& id : choose(store)) summaries.emplace_back(store.load_outline(id), wall_time());
        return as_json ? Answer{.data = history_json(summaries)} : Answer{.text = history_text(summaries)};
      });
}

}  // namespace

void command::history(Daemon& daemon, const CallPtr& call) {
  const auto limit = call->has("limit") ? parse_integer(call->text("limit")).value_or(0) : 20;
  if (limit < 1 || limit > most_sessions_listed)
    refuse("--limit must be a number from 1 to ", most_sessions_listed, '.');
  const auto project = call->flag("here") ? project_of(call->params()).string() : "";
  list_sessions(daemon, call, [project, limit](Store& store) { return store.recent_sessions(project, limit); });
}

void show_every_project(Daemon& daemon, const CallPtr& call) {
  if (call->flag("watch") || call->has("session")) refuse("--all goes with neither --watch nor --session.");
  list_sessions(daemon, call, &Store::latest_of_each_project);
}

std::optional<Forecast> forecast_from_history(Store& store, const State& plan) {
  std::set<std::string> ids;
  for (const auto& project : {plan.charter.project, std::string()}) {
    for (auto& id : store.recent_sessions(project, sessions_behind_a_forecast, true)) ids.insert(std::move(id));
  }
  std::vector<Experience> earlier;
  earlier.reserve(ids.size());
  for (const auto& id : ids) earlier.emplace_back(store.load(id));
  return forecast_for(plan, earlier);
}

}  // namespace afk
