#include "app/inspector.hpp"

#include "common/redact.hpp"
#include "git/digest.hpp"
#include "git/git.hpp"
#include "git/history.hpp"
#include "git/trees.hpp"
#include "git/vault.hpp"
#include "intake/sentinel.hpp"
#include "model/scope.hpp"
#include "proof/base_checks.hpp"
#include "proof/forbidden.hpp"
#include "proof/gate_scripts.hpp"
#include "proof/inert.hpp"
#include "proof/secrets.hpp"
#include "proof/trials.hpp"

namespace afk {
namespace {

constexpr std::size_t most_listed = 200;

Strings paths_of(const std::vector<Edit>& edits) {
  Strings paths;
  for (const auto& edit : edits) {
    if (paths.size() < most_listed) paths.push_back(edit.path);
  }
  return paths;
}

template <class List>
List operator+(List first, const List& second)
  requires std::same_as<List, std::vector<Edit>> || std::same_as<List, Strings>
{
  first.append_range(second);
  return first;
}

/// The values in the caller's environment that no commit may hold.
Strings secrets_in(const Variables& caller) {
  // Shorter ones, such as "postgres", are words that honest files hold too.
  constexpr std::size_t shortest = 16;
  Strings secrets;
  for (const auto& [name, value] : caller) {
    if (sounds_secret(name) && value.size() >= shortest && !value.starts_with('/')) secrets.push_back(value);
  }
  return secrets;
}

class Inspector {
 public:
  Inspector(const Repository& repository, const Standards& standards, const Strings& known_secrets, Work& work)
      : repository_(repository),
        standards_(standards),
        known_secrets_(known_secrets),
        work_(work),
        vault_(repository.vault),
        trees_(vault_),
        diff_(trees_.diff(standards.base, work.commit)) {}

  /// `origin` is the last commit that it shares with the session's base.
  void run(const std::string& origin) {
    if (standards_.goes_to_a_forge) reword();
    check_boundaries();
    if (!found_.forbidden.empty()) return;
    if (!standards_.task.changes_gate && standards_.base != origin) restore_first_checks(origin);
    if (const auto& errand = standards_.errand; errand && !errand->sides.empty()) {
      found_.merge = vault_.commit(work_.tree, errand->sides,
                                   cat("Merge task ", one_line(errand->subject), ", with its conflicts resolved\n"),
                                   repository_.config);
      // The base's versions of these hold the markers.
      std::erase_if(diff_.changes, [&](const FileChange& change) { return holds(errand->files, change.path); });
    }
    if (!standards_.task.changes_gate) restore_checks();
    if (standards_.errand) return;
    const auto scripts = find_gate_scripts(standards_.commands + Strings{standards_.task.verify}, diff_).paths;
    found_.spoiled = make_variant(spoil(diff_, scripts), "Spoil the changed source files");
    found_.new_tests = make_variant(leave_only_tests(diff_, scripts), "Keep only the tests");
  }

  /// A task that weakened a check without needing to would otherwise weaken it for all that comes after.
  void restore_first_checks(const std::string& origin) {
    auto since = trees_.diff(origin, work_.commit);
    std::erase_if(since.changes,
                  [&](const FileChange& change) { return standards_.replaced_checks.contains(change.path); });
    const auto checks = find_base_checks(since, {standards_.commands, "", standards_.is_base_red});
    const auto decisive = checks.scripts + checks.tests;
    const auto was_changed_earlier = [&](const Edit& edit) {
      return since.in_base(edit.path).id != diff_.in_base(edit.path).id;
    };
    if (std::ranges::none_of(decisive, was_changed_earlier)) return;
    found_.first_checks = make_variant(decisive + checks.new_tests, "Restore the checks as the session found them");
    found_.first_checks.files = paths_of(decisive);
  }

  /// What a later commit removes is still there for whoever gets the branch.
  [[nodiscard]] bool has_a_stained_history(const std::string& tip) const {
    // Work that is sent back keeps its commits for as long as they leak nothing.
    const bool minds_litter = tip == work_.commit && found_.forbidden.empty();
    bool is_stained = false;
    const auto floors = settled_commits();
    vault_.walk(tip, [&](const std::string& commit) {
      if (is_stained || floors.contains(commit)) return false;
      is_stained = !find_secrets("", vault_.message_of(commit), known_secrets_).empty();
      // A stash keeps untracked files in a commit with no parent.
      const auto parents = vault_.parents_of(commit);
      const auto& parent = parents.empty() || holds(parents, standards_.base) ? standards_.base : parents[0];
      const bool is_the_whole_diff = tip == work_.commit && commit == tip && parent == standards_.base;
      if (!is_stained && !is_the_whole_diff) {
        const auto step = trees_.diff(parent, commit);
        is_stained = !find_credentials(step, known_secrets_).complaints.empty() ||
                     (minds_litter && !find_litter(step, standards_.task.brief).empty());
      }
      return true;
    });
    return is_stained;
  }

 private:
  /// Neither these nor any under them are searched or rewritten.
  [[nodiscard]] std::set<std::string> settled_commits() const {
    auto commits = vault_.bases();
    commits.insert({standards_.base, standards_.kept, standards_.cleared});
    return commits;
  }

  /// The diff, as if the files that were found clean before had been removed.
  [[nodiscard]] Diff unread_changes() const {
    auto unread = diff_;
    if (standards_.cleared.empty()) return unread;
    std::set<std::string> paths;
    for (auto& change : trees_.diff(standards_.cleared, work_.commit).changes) paths.insert(std::move(change.path));
    for (auto& change : unread.changes) {
      if (!paths.contains(change.path)) change.after = {};
    }
    return unread;
  }

  void reword() {
    const auto renamed = reword_commits(vault_, repository_, work_.commit, settled_commits(), inert);
    if (!renamed.contains(work_.commit)) return;
    work_.commit = renamed.at(work_.commit);
    vault_.set_ref("refs/afk/squashed/" + work_.commit, work_.commit);
    for (auto& line : work_.log) {
      const auto found = renamed.lower_bound(short_commit(line));
      if (found != renamed.end() && found->first.starts_with(short_commit(line))) line = vault_.describe(found->second);
    }
  }

  /// Every file that the task changed is back as it was without it.
  [[nodiscard]] bool has_thrown_away(const Standards::Contribution& part) const {
    const auto result = trees_.diff(work_.commit, work_.commit).in_base;
    const auto is_undone = [&](const FileChange& change) {
      const auto now = result(change.path).id;
      const auto is_a_sides = [&](const std::string& side) {
        return trees_.diff(side, side).in_base(change.path).id == now;
      };
      const auto was_moved = [&](const FileChange& other) { return change.after && other.after.id == change.after.id; };
      return now != change.after.id &&
             (now == change.before.id || std::ranges::any_of(standards_.errand->sides, is_a_sides)) &&
             std::ranges::none_of(diff_.changes, was_moved);
    };
    const auto changes = trees_.diff(part.base, part.commit).changes;
    return !changes.empty() && std::ranges::all_of(changes, is_undone);
  }

  void check_boundaries() {
    const auto& scope = standards_.task.scope;
    for (const auto& change : diff_.changes) {
      const bool is_outside = !standards_.errand && !scope.empty() && !is_in_scope(scope, change.path);
      if (is_outside && found_.out_of_scope.size() < most_listed) found_.out_of_scope.push_back(change.path);
      if (!change.before && found_.added.size() < most_listed) found_.added.push_back(change.path);
    }
    const auto unread = unread_changes();
    const auto credentials = find_credentials(unread, known_secrets_);
    found_.forbidden = credentials.complaints + find_litter(diff_, standards_.task.brief) +
                       find_conflict_markers(unread, standards_.errand ? standards_.errand->files : Strings{});
    for (const auto& part : standards_.to_keep) {
      if (has_thrown_away(part)) found_.forbidden.push_back(cat("the undoing of all of ", part.id, "'s work"));
    }
    found_.forbidden.resize(std::min(found_.forbidden.size(), most_listed));
    if (credentials.redactions.empty() && !has_a_stained_history(work_.commit)) {
      for (auto& line : work_.log) line = without_secrets(line);
      return;
    }
    if (credentials.redactions.empty()) {
      work_.commit =
          squash(work_.tree, "One commit, because an earlier one held a credential, a log or a dependency folder.");
      vault_.set_ref("refs/afk/squashed/" + work_.commit, work_.commit);
    } else {
      found_.redacted =
          squash(trees_.edit(work_.commit, credentials.redactions), "The credentials that it held are blanked out.");
    }
    work_.log = {vault_.describe(work_.shown())};
  }

  std::string squash(const std::string& tree, std::string_view why) {
    return vault_.commit(
        tree, standards_.kept.empty() ? Strings{standards_.base} : Strings{standards_.kept, standards_.base},
        cat(inert(one_line(without_secrets(standards_.task.title), 72)), "\n\n", why, '\n'), repository_.config);
  }

  void restore_checks() {
    for (const auto& change : diff_.changes) {
      if (change.path == ".afk.env" || change.path.starts_with(".afk/") || change.path == sentinel_file)
        found_.settings.push_back(change.path);
    }
    const auto checks = find_base_checks(diff_, {standards_.commands, standards_.task.verify, standards_.is_base_red});
    const auto decisive = checks.scripts + checks.tests;
    if (decisive.empty()) return;
    found_.base_checks = make_variant(decisive + checks.new_tests, "Restore the base's checks");
    found_.base_checks.files = paths_of(decisive);
    found_.scripts = paths_of(checks.scripts);
    if (!checks.tests.empty()) found_.base_scripts = make_variant(checks.scripts, "Restore the base's gate scripts");
    found_.own_verify_is_new = names_what_goes(standards_.task.verify, diff_, checks);
    std::string versions;
    for (const auto& edit : decisive)
      versions += edit.path + std::ranges::find(diff_.changes, edit.path, &FileChange::path)->after.id;
    found_.checks_digest = sha256(versions);
  }

  /// It looks to git like the task's next commit, for gates that ask what has changed.
  Variant make_variant(const std::vector<Edit>& edits, std::string_view purpose) {
    if (edits.empty()) return {};
    const auto tree = trees_.edit(work_.commit, edits);
    return {vault_.commit(tree, {work_.commit}, cat(purpose, '\n'), repository_.config), tree, paths_of(edits)};
  }

  const Repository& repository_;
  const Standards& standards_;
  const Strings& known_secrets_;
  Work& work_;
  Inspection& found_ = work_.inspection;
  Vault vault_;
  Trees trees_;
  Diff diff_;
};

}  // namespace

Standards::Standards(const State& state, const std::set<std::size_t>& setters, std::size_t index)
    : base(state.tasks[index].base),
      task(state.tasks[index].spec),
      is_base_red(state.is_base_red()),
      errand(state.tasks[index].assembly.errand) {
  const auto& settings = state.charter.settings;
  commands = {settings.verify_cmd, settings.integration_verify_cmd, settings.advisory_cmd, settings.setup_cmd};
  for (const auto& stage : state.charter.pipeline.stages) commands.push_back(stage.command);
  for (const auto& stage : state.charter.slice_pipeline.stages) commands.push_back(stage.command);
  const auto& publication = state.tasks[index].publication;
  goes_to_a_forge = state.charter.forge || state.charter.ships_to;
  if (publication.has_others_commits && !errand) kept = publication.pushed;
  // What its brief allows is no licence for merging its blockers.
  if (errand) task.changes_gate = false;
  if (base == state.charter.repository.base) return;
  for (const auto setter : setters) {
    const auto& other = state.tasks[setter];
    if (!other.is_listed() || !is_delivered(other.state)) continue;
    may_predate_the_base = may_predate_the_base || other.is_outside();
    if (other.spec.changes_gate) replaced_checks.insert_range(other.work.files.paths);
    if (const auto& files = other.work.inspection.base_checks.files; other.needs_own_checks)
      replaced_checks.insert_range(files);
  }
  if (!errand) return;
  const auto involved = errand->involved();
  for (const auto& other : state.tasks) {
    if (other.is_listed() && is_delivered(other.state) && !other.merged && holds(involved, other.spec.id))
      to_keep.push_back({other.spec.id, other.base, other.work.commit});
  }
}

void inspect(const Repository& repository, const Standards& standards, const Variables& caller, Harvest& harvest) {
  const auto known_secrets = secrets_in(caller);
  Inspector inspector(repository, standards, known_secrets, harvest.work);
  std::erase_if(harvest.asides, [&](const std::string& tip) { return inspector.has_a_stained_history(tip); });
  const auto origin = standards.may_predate_the_base
                          ? Git::in_vault(repository.vault, caller).ask({"merge-base", repository.base, standards.base})
                          : std::nullopt;
  inspector.run(origin.value_or(repository.base));
}

Variant with_first_checks(const Repository& repository, const Standards& standards, const std::string& commit) {
  auto from_there = standards;
  from_there.base = commit;
  Work work{.commit = commit};
  Inspector(repository, from_there, {}, work).restore_first_checks(repository.base);
  return work.inspection.first_checks;
}

}  // namespace afk
