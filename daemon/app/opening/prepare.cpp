#include "app/opening/prepare.hpp"

#include <future>

#include "app/opening/carry_over.hpp"
#include "app/opening/project_settings.hpp"
#include "app/opening/task_source.hpp"
#include "app/retention.hpp"
#include "app/session_files.hpp"
#include "common/clock.hpp"
#include "common/error.hpp"
#include "engine/opening.hpp"
#include "git/digest.hpp"
#include "git/inspect.hpp"
#include "git/stock.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

class Preparation {
 public:
  Preparation(const Request& request, const Places& places, Store& store)
      : request_(request),
        places_(places),
        store_(store),
        charter_{.project = request.project, .created = wall_time(), .utc_offset = request.utc_offset},
        tasks_(read_task_source(request, charter_)),
        caller_(read_project_settings(request, charter_)),
        checkout_(Git::in_checkout(request.project, caller_)) {
    read_project_pipeline(charter_);
  }

  State plan() && {
    if (const auto located = capture([&] { locate(); }); !located && is_repository()) {
      charter_.notices.emplace_back(cat("run would refuse: ", located.error().what()));
    }
    return state();
  }

  Prepared run() && {
    require_gate();
    locate();
    auto is_dirty = std::async(std::launch::async, [&] { return has_uncommitted_changes(checkout_); });
    std::ignore = capture(
        [&] { collect_garbage(store_, places_, {charter_.project, caller_, charter_.created - usual_retention}); });
    learn_habits(checkout_, caller_, charter_.repository);
    auto contact = find_contact(charter_, caller_, charter_.notices);
    auto provisions = provide(charter_, tasks_, caller_, places_, contact.user.prices);
    stock_vault(charter_.repository, caller_, charter_.notices);
    if (is_dirty.get())
      charter_.notices.emplace_back("Your uncommitted changes stay as they are, and agents do not see them.");

    charter_.id = claim_session_id(places_, charter_.created, charter_.utc_offset);
    charter_.folder = places_.session(charter_.id);
    charter_.base_tree = Vault(charter_.repository.vault).tree_of(charter_.repository.base);
    // An agent that runs the tests leaves these, and a project that does not ignore them still does not want them.
    charter_.repository.excludes += "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n";
    charter_.branch_prefix = cat(branch_root(checkout_), charter_.id, '/');
    if (const auto& globs = charter_.settings.seed_globs; !globs.empty()) {
      charter_.repository.excludes += copy_seed(checkout_, globs, seed_folder(places_, charter_.id), charter_.notices);
    }
    save_provisions(places_, charter_.id, provisions);
    save_contact(places_, charter_.id, contact);
    return {state(), std::move(provisions), std::move(contact)};
  }

 private:
  [[nodiscard]] bool is_repository() const { return fs::exists(request_.project / ".git"); }

  void require_gate() const {
    if (!charter_.settings.verify_cmd.empty()) return;
    refuse("VERIFY_CMD is not set, and without a gate nothing can be proven. Put your test command in ",
           (request_.project / ".afk.env").string(), ":\n  VERIFY_CMD='make test'\n",
           caller_.contains("VERIFY_CMD")
               ? "For the environment's value to count, write: VERIFY_CMD=\"${VERIFY_CMD:-make test}\"\n"
               : "",
           join(charter_.notices, "\n"));
  }

  void locate() {
    if (!is_repository() && fs::exists(request_.project / "HEAD") && fs::exists(request_.project / "objects")) {
      refuse(charter_.project, " is a bare repository, which is not supported. Run afkctl from a checkout of it.");
    }
    if (!is_repository()) refuse(charter_.project, " is not in a git repository. Run afkctl from one, or give --path.");
    charter_.repository = locate_base(checkout_, charter_.settings.base_branch);
    charter_.repository.vault = vault_for(places_, charter_.project);
    if (!request_.fresh) precedents_ = carry_over(store_, checkout_, charter_, tasks_);
  }

  State state() {
    // The budget is the night's, so a long first copy of the repository does not come out of it.
    charter_.created = wall_time();
    const auto deadline = request_.until.value_or(charter_.created + request_.budget);
    return opening_state(std::move(charter_), deadline, std::move(tasks_), precedents_);
  }

  const Request& request_;
  const Places& places_;
  Store& store_;
  Charter charter_;
  std::vector<Task> tasks_;
  Variables caller_;
  Git checkout_;
  std::map<std::string, Precedent> precedents_;
};

}  // namespace

Path vault_for(const Places& places, const std::string& project) {
  return places.state / "vaults" / (sha256(project).substr(0, 16) + ".git");
}

State prepare_plan(const Request& request, const Places& places, Store& store) {
  return Preparation(request, places, store).plan();
}

Prepared prepare_run(const Request& request, const Places& places, Store& store) {
  return Preparation(request, places, store).run();
}

}  // namespace afk
