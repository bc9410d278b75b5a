#include "engine/publishing.hpp"

#include "engine/flow.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

constexpr int most_refusals = 3;
// With the backoff, about a quarter of an hour.
constexpr int most_absences = 11;
// How long checks may take to appear, in a repository with and without signs of CI.
constexpr Duration grace_with_ci = 3min;
constexpr Duration grace_without_ci = 20s;

void set_under_way(Turn& turn, std::size_t index, bool is_under_way) {
  turn.edit(index).publication.is_under_way = is_under_way;
  if (is_under_way) turn.board.at_the_forge.insert(index);
  if (!is_under_way) turn.board.at_the_forge.erase(index);
}

void give_up(Turn& turn, std::size_t index, std::string why) {
  turn.tell(turn.task(index).spec.id, "not published: " + why);
  turn.edit(index).publication.problem = std::move(why);
}

/// Fills in the pull requests that it stands on. Returns the blocker that has none, if there is one.
const Task* find_footings(const Turn& turn, Publish& publish) {
  std::vector<const Publication*> under;
  std::set<std::size_t> seen;
  for (auto open = foundations(turn.state.tasks, turn.board.graph, publish.task); !open.empty();) {
    const auto index = open.back();
    open.pop_back();
    if (!seen.insert(index).second) continue;
    const auto& blocker = turn.task(index);
    if (blocker.publication.number != 0 && blocker.publication.problem.empty()) {
      under.push_back(&blocker.publication);
      publish.footings.push_back({blocker.publication.number, blocker.work.commit});
    } else if (blocker.has_change()) {
      return &blocker;
    } else {
      open.append_range(foundations(turn.state.tasks, turn.board.graph, index));
    }
  }
  // A pull request has one base: the latest of its blockers on which no other of them stands.
  const auto is_on_top = [&](const Publication* one) {
    return std::ranges::none_of(under, [&](const Publication* other) {
      return std::ranges::contains(other->footings, one->number, &Footing::number);
    });
  };
  const auto top = std::ranges::find_if(under, is_on_top);
  publish.target = top == under.end() ? turn.state.charter.repository.base_branch : (*top)->branch;
  return nullptr;
}

/// Sets the time of the next try. False when there is to be none.
bool tries_again(Turn& turn, std::size_t index, const ForgeTrouble& trouble) {
  auto& task = turn.edit(index);
  const int failures = ++task.publication.failures;
  const auto wait = std::max(trouble.wait, backoff(failures));
  const int most = trouble.kind == ForgeTrouble::Kind::away ? most_absences : most_refusals;
  if (trouble.kind == ForgeTrouble::Kind::withdrawn || failures >= most || turn.state.session.ending ||
      turn.now + wait >= turn.state.session.deadline) {
    task.publication.failures = 0;
    return false;
  }
  task.not_before = turn.now + wait;
  turn.board.asleep.emplace(task.not_before, index);
  turn.tell(task.spec.id, cat(trouble.text, "; trying again in ", format_duration(wait)));
  return true;
}

void on_red_ci(Turn& turn, std::size_t index, const Checks& checks) {
  auto& task = turn.edit(index);
  const auto why = cat("CI failed: ", list_some(checks.unpassed, 5));
  set_under_way(turn, index, false);
  add_finding(task, {maker_of(turn.state.charter, task)->name, why, checks.output});
  task.doubts.push_back(ci_doubt(turn.state.charter, task));
  if (std::exchange(task.publication.has_had_its_repair, true))
    return settle(turn, index, TaskState::failed, why + ", also after a repair");
  turn.tell(task.spec.id, why);
  task.forgive();
  task.attempts_forgiven += 1 - turn.settings().max_attempts;
  task.publication.ci.is_final = false;
  // The session may end before the repair does.
  turn.start(Publish{.task = index, .is_interim = true});
}

/// False while it waits.
bool has_the_word_of_ci(Turn& turn, std::size_t index) {
  auto& task = turn.edit(index);
  if (turn.settings().ci_timeout == 0s || task.publication.ci.is_final || turn.state.session.ending) return true;
  if (turn.board.suspended) return false;
  task.busy_with = turn.start(AskCi{index, task.work.commit});
  turn.set_state(index, TaskState::waiting, cat("for CI on ", task.publication.url));
  return false;
}

}  // namespace

bool is_done_publishing(Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  const auto& publication = task.publication;
  if (!turn.state.charter.forge || !task.is_whole() || task.assembly.errand || !task.has_change()) return true;
  if (!publication.problem.empty()) return true;
  set_under_way(turn, index, true);
  Publish publish{index, task.work.commit};
  if (const auto* blocker = find_footings(turn, publish)) {
    give_up(turn, index, cat("it builds on ", blocker->spec.id, ", which is not published"));
    return true;
  }
  if (publication.number != 0 && publication.offered == publish.commit && publication.target == publish.target &&
      publication.footings == publish.footings)
    return has_the_word_of_ci(turn, index);
  if (turn.state.session.ending) {
    give_up(turn, index, "the session ended first");
    return true;
  }
  if (turn.board.suspended) return false;
  if (publication.branch.empty()) turn.edit(index).publication.branch = task.branch().name;
  turn.edit(index).busy_with = turn.start(std::move(publish));
  turn.set_state(index, TaskState::running, cat("publishing ", publication.branch));
  return false;
}

void on(Turn& turn, const Published& event) {
  const auto effect = turn.answer(event.id);
  if (!effect) return;
  const auto& publish = std::get<Publish>(*effect);
  if (publish.is_interim) return;
  const auto index = publish.task;
  auto& task = turn.edit(index);
  auto& publication = task.publication;
  const bool is_the_last_word = publish.commit.empty();
  if (task.busy_with == event.id) task.busy_with.reset();
  turn.to_advance.push_back(index);
  if (event.was_pushed) publication.pushed = publish.commit;
  if (event.trouble && tries_again(turn, index, *event.trouble)) {
    if (is_the_last_word && publication.is_owed) turn.board.owed_to_the_forge.insert(index);
    return;
  }
  publication.failures = 0;
  if (is_the_last_word) publication.is_owed = turn.board.owed_to_the_forge.contains(index);
  if (event.trouble) {
    publication.is_withdrawn = event.trouble->kind == ForgeTrouble::Kind::withdrawn;
    if (publication.problem.empty()) give_up(turn, index, event.trouble->text);
  }
  if (event.trouble || is_the_last_word) return;
  turn.tell(task.spec.id, cat("published: ", event.url));
  if (publication.offered != publish.commit) publication.ci = {.since = turn.now};
  publication.number = event.number;
  publication.url = event.url;
  publication.offered = publish.commit;
  publication.stands_on = task.base;
  publication.target = publish.target;
  publication.base_branch = turn.state.charter.repository.base_branch;
  publication.footings = publish.footings;
  publication.comments_answered = publication.comments_given;
}

void on(Turn& turn, const CiRead& event) {
  const auto effect = turn.answer(event.id);
  if (!effect) return;
  const auto index = std::get<AskCi>(*effect).task;
  auto& task = turn.edit(index);
  auto& ci = task.publication.ci;
  task.busy_with.reset();
  turn.to_advance.push_back(index);
  const auto waited = turn.now - ci.since;
  const auto& checks = event.checks;
  if (event.trouble) {
    // Not knowing is never "no CI".
    ci.state = CiState::pending;
    ci.unpassed = {cat("it could not be read: ", event.trouble->text)};
    ci.is_final = event.trouble->kind == ForgeTrouble::Kind::refused && ++task.publication.failures >= most_refusals;
  } else {
    // One check can pass before the next has appeared, so a green must be seen twice with the same checks.
    const bool is_steady = ci.state == checks.state && ci.names == checks.names;
    const auto grace = turn.state.charter.expects_ci ? grace_with_ci : grace_without_ci;
    ci = {ci.since, checks.state, checks.names, checks.unpassed};
    ci.is_final = checks.state == CiState::red || (checks.state == CiState::green && is_steady) ||
                  (checks.state == CiState::absent && waited >= grace);
    if (checks.state == CiState::red) return on_red_ci(turn, index, checks);
  }
  const auto left = turn.settings().ci_timeout - waited;
  if (ci.state != CiState::green && left <= 0s) ci.is_final = true;
  if (ci.is_final) return;
  const auto pause = ci.state == CiState::green ? 2s : std::min(std::clamp<Duration>(waited / 4, 2s, 30s), left);
  task.not_before = turn.now + std::max<Duration>(pause, event.trouble ? std::min(event.trouble->wait, left) : 0s);
}

std::string ci_doubt(const Charter& charter, const Task& task) {
  const auto& publication = task.publication;
  const auto& ci = publication.ci;
  if (publication.offered != task.work.commit || publication.number == 0 || charter.settings.ci_timeout == 0s)
    return "";
  if (ci.state == CiState::green || (ci.state == CiState::absent && (ci.is_final || !charter.expects_ci))) return "";
  return cat(about_ci, ci.state == CiState::red ? "failed" : "had not concluded",
             ci.unpassed.empty() ? "" : cat(" (", list_some(ci.unpassed, 3), ')'));
}

void owe_the_forge(Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  if (!turn.state.charter.forge || !task.is_whole()) return;
  set_under_way(turn, index, false);
  if (task.publication.is_withdrawn) return;
  if (task.spec.issue.number == 0 && task.publication.number == 0) return;
  turn.edit(index).publication.is_owed = true;
  turn.edit(index).not_before = {};
  turn.board.owed_to_the_forge.insert(index);
}

bool owes_the_forge(const Turn& turn) { return !turn.board.owed_to_the_forge.empty(); }

void tell_the_forge(Turn& turn) {
  if (turn.board.suspended) return;
  std::erase_if(turn.board.owed_to_the_forge, [&](std::size_t index) {
    const auto& task = turn.task(index);
    // One that was retried meanwhile is owed again when it next ends.
    if (is_in_flight(task.state)) {
      turn.edit(index).publication.is_owed = false;
      return true;
    }
    if (task.not_before > turn.now && !turn.state.session.ending) {
      turn.board.asleep.emplace(task.not_before, index);
      return false;
    }
    turn.start(Publish{index});
    return true;
  });
}

}  // namespace afk
