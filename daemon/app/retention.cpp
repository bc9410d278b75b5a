#include "app/retention.hpp"

#include <set>

#include "git/git.hpp"
#include "worker/job.hpp"

namespace afk {
namespace {

constexpr const char* swept_mark = "swept";
constexpr const char* partly_swept_mark = "partly-swept";

/// A worktree or a pack is left there only when the vault could not take its work.
bool holds_work(const Path& attempt) {
  return std::ranges::any_of(fs::directory_iterator(attempt), [](const fs::directory_entry& entry) {
    return entry.path().filename() == attempt_file::worktree || entry.path().extension() == ".pack";
  });
}

/// Those of the session's tips that `base` holds.
std::set<std::string> merged_tips(const Git& checkout, const State& state, const std::string& base) {
  std::string tips;
  for (const auto& task : state.tasks) {
    tips += task.work.commit + '\n';
    for (const auto& branch : task.branches) tips += branch.wanted + '\n';
  }
  // What the repository lacks gets a line with a space.
  auto present = split(checkout.attempt({"cat-file", "--batch-check=%(objectname)"}, tips).out, "\n");
  std::erase_if(present, [](const std::string& line) { return line.contains(' '); });
  const auto beyond = checkout.attempt({"rev-list", "--stdin"}, cat('^', base, '\n', join(present, "\n"), '\n'));
  if (beyond.status != 0) return {};
  std::set<std::string> merged(std::from_range, present);
  for (const auto& commit : split(beyond.out, "\n")) merged.erase(commit);
  return merged;
}

class Sweeper {
 public:
  Sweeper(const Places& places, const Sweep& sweep) : places_(places), sweep_(sweep) {}

  void take(const State& state) {
    const auto& id = state.charter.id;
    const bool are_logs_gone = remove_logs(id);
    const bool are_refs_gone = state.charter.driver == Driver::agent || remove_refs(state);
    if (!sweep_.is_dry_run)
      write_file(places_.session(id) / (are_logs_gone && are_refs_gone ? swept_mark : partly_swept_mark), "");
  }

  std::string finish() && {
    if (sweep_.may_prune_objects && !sweep_.is_dry_run && !vault_.empty()) {
      // It fails, and removes nothing, where a partial clone never lent all of its history.
      std::ignore = Git::in_vault(vault_, sweep_.caller).attempt({"prune", "--expire=1.hour.ago"});
    }
    return text_.empty() ? "Nothing to remove.\n" : text_;
  }

 private:
  void say(const std::string& id, const std::string& what) { text_ += cat(id, ": ", what, '\n'); }
  [[nodiscard]] const char* removed() const { return sweep_.is_dry_run ? "would remove " : "removed "; }

  bool remove_logs(const std::string& id) {
    std::vector<Path> spent;
    bool is_all = true;
    std::error_code none;
    for (const auto& attempt : fs::directory_iterator(places_.attempt(id, 0).parent_path(), none)) {
      if (holds_work(attempt.path())) {
        say(id, cat("kept ", attempt.path().string(), ", which holds work that is nowhere else"));
        is_all = false;
      } else {
        spent.push_back(attempt.path());
      }
    }
    if (!spent.empty()) say(id, cat(removed(), "the logs of ", count_of(spent.size(), "run")));
    if (!sweep_.is_dry_run) std::ranges::for_each(spent, remove_tree);
    return is_all;
  }

  bool remove_refs(const State& state) {
    const auto& repository = state.charter.repository;
    const auto refs = Path(repository.vault) / "refs/afk/sessions" / state.charter.id;
    if (!fs::exists(refs)) return true;
    const auto checkout = Git::in_checkout(repository.root, sweep_.caller);
    const auto base = repository.base_branch.empty() ? "HEAD" : repository.base_branch;
    const auto merged = merged_tips(checkout, state, base);
    const auto is_merged = [&](const std::string& commit) { return commit.empty() || merged.contains(commit); };
    Strings unmerged;
    for (const auto& task : state.tasks) {
      const bool are_branches_merged = std::ranges::all_of(task.branches, is_merged, &Branch::wanted);
      const auto is_its_errand = [&](const auto& entry) {
        return &state.tasks[entry.second.task] == &task && entry.second.makes_change;
      };
      // The integration is only merges, unless an agent was sent to it.
      if (task.is_integration() && !are_branches_merged && std::ranges::any_of(state.attempts, is_its_errand))
        unmerged.push_back(task.spec.id);
      if (task.is_listed() && (!are_branches_merged || (task.has_change() && !is_merged(task.work.commit))))
        unmerged.push_back(task.spec.id);
    }
    if (!unmerged.empty()) {
      say(state.charter.id, cat("kept its commits, because ", base, " lacks the work of ", list_some(unmerged)));
      return false;
    }
    say(state.charter.id, cat(removed(), "the vault's copy of its work, which is merged"));
    if (!sweep_.is_dry_run) remove_tree(refs);
    vault_ = repository.vault;
    return true;
  }

  const Places& places_;
  const Sweep& sweep_;
  Path vault_;
  std::string text_;
};

}  // namespace

std::string collect_garbage(Store& store, const Places& places, const Sweep& sweep) {
  Sweeper sweeper(places, sweep);
  for (const auto& id : store.sessions_ended_before(sweep.project, sweep.before)) {
    const auto has = [folder = places.session(id)](const char* mark) { return fs::exists(folder / mark); };
    if (!has(swept_mark) && (sweep.looks_again || !has(partly_swept_mark))) sweeper.take(store.load(id));
  }
  return std::move(sweeper).finish();
}

}  // namespace afk
