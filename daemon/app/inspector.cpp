#include "app/inspector.hpp"

#include "common/redact.hpp"
#include "git/digest.hpp"
#include "git/trees.hpp"
#include "git/vault.hpp"
#include "model/scope.hpp"
#include "proof/base_checks.hpp"
#include "proof/forbidden.hpp"
#include "proof/gate_scripts.hpp"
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
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Inspector {
 public:
  Inspector(const Repository& repository, const Standards& standards, const Strings& known_secrets, Work& work)
      : repository_(repository),
        standards_(standards),
        known_secrets_(known_secrets),
        work_(work),
        vault_(repository.vault),
        trees_(repository.vault),
        diff_(trees_.diff(standards.base, work.commit)) {}

  void run() {
    check_boundaries();
    if (!found_.forbidden.empty()) return;
    if (const auto& errand = standards_.errand; errand && !errand->sides.empty()) {
      found_.merge = vault_.commit(work_.tree, errand->sides,
                                   cat("Merge task ", one_line(errand->subject), ", with its conflicts resolved\n"),
                                   repository_.config);
      // The base's versions of these hold the markers.
      std::erase_if(diff_.changes, [&](const FileChange& change) { return holds(errand->files, change.path); });
    }
    if (!standards_.task.changes_gate) restore_checks();
    if (standards_.errand) return;
    const auto scripts = find_gate_scripts(standards_.commands, diff_).paths;
    found_.spoiled = make_variant(spoil(diff_, scripts), "Spoil the changed source files");
    found_.new_tests = make_variant(leave_only_tests(diff_, scripts), "Keep only the tests");
  }

 private:
  void check_boundaries() {
    const auto& scope = standards_.task.scope;
    for (const auto& change : diff_.changes) {
      const bool is_outside = !standards_.errand && !scope.empty() && !is_in_scope(scope, change.path);
      if (is_outside && found_.out_of_scope.size() < most_listed) found_.out_of_scope.push_back(change.path);
      if (!change.before && found_.added.size() < most_listed) found_.added.push_back(change.path);
    }
    const auto credentials = find_credentials(diff_, known_secrets_);
    found_.forbidden = credentials.complaints + find_litter(diff_, standards_.task.brief) +
                       find_conflict_markers(diff_, standards_.errand ? standards_.errand->files : Strings{});
    found_.forbidden.resize(std::min(found_.forbidden.size(), most_listed));
    if (!credentials.redactions.empty()) {
      found_.redacted =
          squash(trees_.edit(work_.commit, credentials.redactions), "The credentials that it held are blanked out.");
    } else if (found_.forbidden.empty() && has_a_stained_history()) {
      work_.commit =
          squash(work_.tree, "One commit, because an earlier one held a credential, a log or a dependency folder.");
      vault_.set_ref("refs/afk/squashed/" + work_.commit, work_.commit);
      work_.log = {vault_.describe(work_.commit)};
    }
    for (auto& line : work_.log) line = without_secrets(line);
  }

  /// What a later commit removes is still there for whoever gets the branch.
  [[nodiscard]] bool has_a_stained_history() const {
    bool is_stained = false;
    const auto floors = vault_.bases();
    vault_.walk(work_.commit, [&](const std::string& commit) {
      if (is_stained || commit == standards_.base || floors.contains(commit)) return false;
      const auto message = vault_.message_of(commit);
      is_stained = !find_secrets("", message, known_secrets_).empty();
      if (const auto parents = vault_.parents_of(commit);
          !is_stained && !parents.empty() && (commit != work_.commit || parents[0] != standards_.base)) {
        const auto step = trees_.diff(parents[0], commit);
        is_stained = !find_credentials(step, known_secrets_).complaints.empty() ||
                     !find_litter(step, standards_.task.brief).empty();
      }
      return true;
    });
    return is_stained;
  }

  std::string squash(const std::string& tree, std::string_view why) {
    return vault_.commit(tree, {standards_.base},
                         cat(without_secrets(one_line(standards_.task.title, 72)), "\n\n", why, '\n'),
                         repository_.config);
  }

  void restore_checks() {
    for (const auto& change : diff_.changes) {
      if (change.path == ".afk.env" || change.path.starts_with(".afk/")) found_.settings.push_back(change.path);
    }
    const auto checks = find_base_checks(diff_, standards_.commands);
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

Standards::Standards(const State& state, const Attempt& attempt)
    : base(state.tasks[attempt.task].base),
      task(state.tasks[attempt.task].spec),
      errand(state.tasks[attempt.task].assembly.errand) {
  const auto& settings = state.charter.settings;
  commands = {settings.verify_cmd, settings.integration_verify_cmd, settings.advisory_cmd, settings.setup_cmd,
              task.verify};
  for (const auto& stage : state.charter.pipeline.stages) commands.push_back(stage.command);
  // What its brief allows is no licence for merging its blockers.
  if (errand) task.changes_gate = false;
}

void inspect(const Repository& repository, const Standards& standards, const Strings& known_secrets, Work& work) {
  Inspector(repository, standards, known_secrets, work).run();
}

Strings secrets_in(const Variables& caller) {
  // Shorter ones, such as "postgres", are words that honest files hold too.
  constexpr std::size_t shortest = 16;
  Strings secrets;
  for (const auto& [name, value] : caller) {
    if (sounds_secret(name) && value.size() >= shortest && !value.starts_with('/')) secrets.push_back(value);
  }
  return secrets;
}

}  // namespace afk
