#include "engine/exports.hpp"

#include <algorithm>

namespace afk {
namespace {

constexpr Duration between_batches = 500ms;
// The event that moves a branch mostly starts a gate and an agent too, which need the cores first.
constexpr Duration before_a_batch = 100ms;
constexpr int most_failures_at_the_end = 3;

void note_unexported(Turn& turn, std::size_t index) {
  auto& board = turn.board;
  if (board.unexported.empty()) board.next_export = std::max(board.next_export, turn.now + before_a_batch);
  board.unexported.insert(index);
}

}  // namespace

void want_branch(Turn& turn, std::size_t index, const std::string& commit) {
  auto& branch = turn.edit(index).branches.front();
  branch.wanted = commit;
  if (branch.wanted != branch.exported) note_unexported(turn, index);
}

std::string want_aside(Turn& turn, std::size_t index, const std::string& commit) {
  auto& branches = turn.edit(index).branches;
  if (const auto known = std::ranges::find(branches.begin() + 1, branches.end(), commit, &Branch::wanted);
      known != branches.end())
    return known->name;
  branches.push_back({.name = cat(branches.front().name, ".aside", branches.size()), .wanted = commit});
  note_unexported(turn, index);
  return branches.back().name;
}

bool export_is_due(const State& state, const Board& board) {
  const bool has_given_up = state.session.ending && state.session.export_failures >= most_failures_at_the_end;
  return !board.unexported.empty() && !board.exporting && !has_given_up;
}

void export_branches(Turn& turn) {
  auto& board = turn.board;
  if (!export_is_due(turn.state, board)) return;
  const bool in_a_hurry = !turn.is_open() && turn.state.session.export_failures == 0;
  if (turn.now < board.next_export && !in_a_hurry) return;

  ExportBranches batch;
  for (const auto index : std::exchange(board.unexported, {})) {
    const auto& branches = turn.task(index).branches;
    for (std::size_t position = 0; position < branches.size(); ++position) {
      const auto& branch = branches[position];
      if (branch.wanted != branch.exported) batch.updates.push_back({index, position, branch});
    }
  }
  if (batch.updates.empty()) return;
  board.exporting = true;
  turn.start(std::move(batch));
}

void on_branches_exported(Turn& turn, const BranchesExported& event) {
  const auto effect = turn.answer(event.id);
  if (!effect) return;
  auto& session = turn.state.session;
  turn.board.exporting = false;
  turn.board.next_export = turn.now + between_batches;
  if (!event.result) {
    if (session.export_problem.empty()) turn.tell("", cat("cannot write branches: ", event.result.error().what()));
    session.export_problem = event.result.error().what();
    if (session.export_failures >= most_failures_at_the_end)
      turn.alert("branches", cat("Branches cannot be written: ", session.export_problem));
    turn.board.next_export = turn.now + std::min<Duration>(backoff(++session.export_failures), 5s);
    for (const auto& update : std::get<ExportBranches>(*effect).updates) turn.board.unexported.insert(update.task);
    return;
  }
  session.export_problem.clear();
  turn.clear_alert("branches");
  session.export_failures = 0;
  for (const auto& update : *event.result) {
    auto& branch = turn.edit(update.task).branches[update.position];
    branch.name = update.branch.name;
    branch.exported = update.branch.wanted;
    if (branch.wanted != branch.exported) turn.board.unexported.insert(update.task);
  }
}

}  // namespace afk
