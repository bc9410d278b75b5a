#include "report/history.hpp"

#include <algorithm>

#include "model/yield.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

std::string percent_of(std::size_t part, std::size_t whole) {
  return whole == 0 ? "-" : cat((200 * part + whole) / (2 * whole), '%');
}

/// The last column is not padded, so it may hold any characters.
std::string as_columns(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) text += padded(row[column], widths[column] + 2);
    text += row.back() + '\n';
  }
  return text;
}

/// Its folder's name, unless another project in the list has the same.
std::string project_label(const std::string& project, std::span<const Summary> sessions) {
  const auto name = cat('/', name_in(project));
  const bool is_shared = std::ranges::any_of(
      sessions, [&](const Summary& other) { return other.project != project && other.project.ends_with(name); });
  return one_line(is_shared ? project : name.substr(1));
}

}  // namespace

Summary::Summary(const State& state, Time now)
    : Yield(state.session.yield ? *state.session.yield : yield_of(state)),
      id(state.charter.id),
      project(state.charter.project),
      driver(state.charter.driver),
      status(state.session.status),
      verdict(state.session.integration.verdict),
      created(state.charter.created),
      took(std::max((state.is_active() ? now : state.session.updated) - created, 0ms)),
      cost_usd(state.session.cost_usd) {}

std::string history_text(std::span<const Summary> sessions) {
  if (sessions.empty()) return "No sessions yet. Begin one with afkctl run or afkctl start.\n";
  std::vector<Strings> rows{{"Session", "Status", "Delivered", "1st try", "Cost", "Took", "Project"}};
  double cost = 0;
  std::size_t concluded = 0;
  std::size_t at_first_attempt = 0;
  for (const auto& session : sessions) {
    rows.push_back({session.id, cat(name_of(session.status)),
                    session.driver == Driver::agent ? "-" : cat(session.delivered, " of ", session.tasks),
                    percent_of(session.at_first_attempt, session.concluded),
                    session.cost_usd > 0 ? dollars(session.cost_usd) : "-", format_duration(session.took),
                    project_label(session.project, sessions)});
    cost += session.cost_usd;
    concluded += session.concluded;
    at_first_attempt += session.at_first_attempt;
  }
  return cat(as_columns(rows), '\n', count_of(sessions.size(), "session"), cost > 0 ? ", " + dollars(cost) : "",
             concluded == 0
                 ? ""
                 : cat("; ", at_first_attempt, " of ", count_of(concluded, "task"), " delivered at the first attempt"),
             ".\n");
}

Json history_json(std::span<const Summary> sessions) {
  auto list = Json::array();
  for (const auto& session : sessions) {
    const auto rate =
        session.concluded == 0
            ? Json()
            : Json(static_cast<double>(session.at_first_attempt) / static_cast<double>(session.concluded));
    list.push_back({{"id", session.id},
                    {"project", session.project},
                    {"driver", name_of(session.driver)},
                    {"status", name_of(session.status)},
                    {"integration", name_of(session.verdict)},
                    {"createdAt", format_iso(session.created)},
                    {"durationMs", session.took.count()},
                    {"costUsd", session.cost_usd},
                    {"tasks", session.tasks},
                    {"delivered", session.delivered},
                    {"firstAttemptRate", rate}});
  }
  return {{"sessions", std::move(list)}};
}

}  // namespace afk
