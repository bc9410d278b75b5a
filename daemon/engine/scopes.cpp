#include "engine/scopes.hpp"

#include <algorithm>
#include <utility>

#include "model/scope.hpp"

namespace afk {
namespace {

std::optional<std::size_t> holder_of(const Turn& turn, const std::string& glob) {
  const auto& holders = turn.board.scope_holders;
  const auto found = std::ranges::find_if(
      holders, [&](std::size_t other) { return scopes_overlap({glob}, turn.task(other).spec.scope); });
  return found == holders.end() ? std::nullopt : std::optional(*found);
}

void line_up_behind(Board& board, std::size_t ahead, const std::string& glob, Board::Queue line) {
  if (line.empty()) return;
  auto& joined = board.scope_lines[ahead][glob];
  if (joined.size() < line.size()) std::swap(joined, line);
  joined.merge(line);
}

/// All in a line may write to its glob, so the others are now behind the first.
void let_the_first_go(Board& board, const std::string& glob, Board::Queue line) {
  while (!line.empty()) {
    const auto first = line.extract(line.begin()).value().second;
    if (board.behind_scopes.erase(first) == 0) continue;
    board.for_agent.emplace(-board.graph.chain[first], first);
    return line_up_behind(board, first, glob, std::move(line));
  }
}

}  // namespace

bool waits_for_scope(Turn& turn, std::size_t index) {
  auto& board = turn.board;
  // Slices are kept apart by their parent.
  if (board.scope_holders.contains(index) || turn.task(index).is_slice()) return false;
  for (const auto& glob : turn.task(index).spec.scope) {
    const auto holder = holder_of(turn, glob);
    if (!holder) continue;
    board.behind_scopes.insert(index);
    line_up_behind(board, *holder, glob, {{-board.graph.chain[index], index}});
    turn.set_state(index, TaskState::pending, cat("another task that is at work may write to ", glob));
    return true;
  }
  return false;
}

void release_scopes(Turn& turn) {
  auto& board = turn.board;
  std::erase_if(board.scope_holders, [&](std::size_t index) {
    const auto& task = turn.task(index);
    return !is_in_flight(task.state) || (task.parked && !task.busy_with) || board.awaiting_blockers.contains(index);
  });
  move_up_scope_lines(turn);
}

void move_up_scope_lines(Turn& turn) {
  auto& board = turn.board;
  std::vector<Board::ScopeLines> freed;
  for (auto at = board.scope_lines.begin(); at != board.scope_lines.end();) {
    const auto ahead = at->first;
    if (board.scope_holders.contains(ahead) || board.for_agent.contains({-board.graph.chain[ahead], ahead})) {
      ++at;
    } else {
      freed.push_back(std::move(board.scope_lines.extract(at++).mapped()));
    }
  }
  for (auto& lines : freed) {
    for (auto& [glob, line] : lines) {
      const auto holder = holder_of(turn, glob);
      holder ? line_up_behind(board, *holder, glob, std::move(line)) : let_the_first_go(board, glob, std::move(line));
    }
  }
}

}  // namespace afk
