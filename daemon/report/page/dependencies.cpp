// The graph of tasks: a column for each step away from the base.

#include <algorithm>

#include "model/graph.hpp"
#include "report/page/parts.hpp"

namespace afk::page {
namespace {

// In CSS pixels; page.css gives a node the same size.
constexpr std::size_t node_width = 184;
constexpr std::size_t node_height = 48;
constexpr std::size_t column_gap = 56;
constexpr std::size_t row_gap = 14;

struct Spot {
  std::size_t column = 0;
  std::size_t row = 0;

  [[nodiscard]] std::size_t left() const { return column * (node_width + column_gap); }
  [[nodiscard]] std::size_t top() const { return row * (node_height + row_gap); }
};

std::string curve(std::size_t left, std::size_t from, std::size_t to) {
  const auto middle = left + column_gap / 2;
  return cat('C', middle, ' ', from, ' ', middle, ' ', to, ' ', left + column_gap, ' ', to);
}

/// One that skips a column runs between two rows, so that it never seems to touch a task on its way.
std::string edge_between(Spot from, Spot to) {
  const auto left = from.left() + node_width;
  const auto start = from.top() + node_height / 2;
  const auto end = to.top() + node_height / 2;
  if (to.column == from.column + 1) return cat('M', left, ' ', start, curve(left, start, end));
  const auto lane = from.top() + node_height + row_gap / 2;
  const auto turn = to.left() - column_gap;
  return cat('M', left, ' ', start, curve(left, start, lane), 'H', turn, curve(turn, lane, end));
}

Html node_for(const State& state, std::size_t index, const std::string& place) {
  const auto& task = state.tasks[index];
  return Html(
      R"(<a id="node-{}" class="node {}" href="#task-{}" tabindex="-1" style="{}" title="{}"><span><b>{}</b> {}</span><small>{}</small></a>)",
      index, tone_of(task.state), index, place, title_of(task), task.spec.id, title_of(task), name_of(task.state));
}

}  // namespace

Html dependencies(const State& state) {
  const Graph graph(state.tasks);
  const auto is_shown = [&](std::size_t index) {
    return state.tasks[index].is_listed() && !state.tasks[index].spec.done;
  };
  // A task that the list marks as done is not drawn, and passes its blockers on.
  std::vector<std::set<std::size_t>> needs(state.tasks.size());
  std::vector<bool> is_linked(state.tasks.size());
  std::vector<Spot> spots(state.tasks.size());
  for (const auto index : graph.order) {
    for (const auto blocker : graph.blockers[index]) {
      if (is_shown(blocker))
        needs[index].insert(blocker);
      else
        needs[index].insert(needs[blocker].begin(), needs[blocker].end());
    }
    if (!is_shown(index)) continue;
    for (const auto blocker : needs[index]) {
      is_linked[index] = is_linked[blocker] = true;
      spots[index].column = std::max(spots[index].column, spots[blocker].column + 1);
    }
  }
  std::map<std::size_t, Indexes> columns;
  Html loose;
  for (std::size_t index = 0; index < state.tasks.size(); ++index) {
    if (is_linked[index])
      columns[spots[index].column].push_back(index);
    else if (is_shown(index))
      loose += node_for(state, index, "");
  }
  if (columns.empty() && loose.empty()) return {};

  Html nodes;
  std::string edges;
  std::size_t height = 0;
  for (auto& [column, members] : columns) {
    const auto beside_its_blockers = [&](std::size_t index) {
      std::size_t sum = 0;
      for (const auto blocker : needs[index]) sum += spots[blocker].row;
      return sum / std::max<std::size_t>(needs[index].size(), 1);
    };
    std::ranges::stable_sort(members, {}, beside_its_blockers);
    std::size_t free_row = 0;
    for (const auto index : members) {
      auto& spot = spots[index];
      spot.row = std::max(free_row, beside_its_blockers(index));
      free_row = spot.row + 1;
      height = std::max(height, spot.top() + node_height + row_gap);
      nodes += node_for(state, index, cat("left:", spot.left(), "px;top:", spot.top(), "px"));
      for (const auto blocker : needs[index]) edges += edge_between(spots[blocker], spot);
    }
  }
  const auto width = std::max(columns.size() * (node_width + column_gap), column_gap) - column_gap;
  const Html drawing(
      R"(<div id="graph" class="graph"><svg width="{}" height="{}" aria-hidden="true"><path d="{}"/></svg>{}</div>)",
      width, height, edges, nodes);
  return section(
      "dependencies", "Dependencies",
      Html(
          R"(<div id="nodes" class="card chart" tabindex="0" role="group" aria-label="Tasks and their blockers">{}{}</div>)"
          R"(<p class="legend">{}</p>)",
          when(!nodes.empty(), drawing), when(!loose.empty(), Html(R"(<div id="loose" class="loose">{}</div>)", loose)),
          nodes.empty() ? "No task needs another." : "A task builds on those that it is joined to on its left."));
}

}  // namespace afk::page
