#include "app/opening/prepare.hpp"

#include <future>

#include "app/opening/carry_over.hpp"
#include "app/opening/checkout_paths.hpp"
#include "app/opening/forge_base.hpp"
#include "app/opening/objective.hpp"
#include "app/opening/project_settings.hpp"
#include "app/opening/task_source.hpp"
#include "app/opening/watched.hpp"
#include "app/retention.hpp"
#include "app/session_files.hpp"
#include "common/clock.hpp"
#include "common/error.hpp"
#include "engine/opening.hpp"
#include "engine/seal.hpp"
#include "git/digest.hpp"
#include "git/inspect.hpp"
#include "git/stock.hpp"
#include "git/vault.hpp"
#include "intake/selection.hpp"
#include "launch/postings.hpp"
#include "proof/secrets.hpp"

namespace afk {
namespace {

class Preparation {
 public:
  Preparation(const Request& request, const Places& places, Store& store)
      : request_(request),
        places_(places),
        store_(store),
        charter_{.project = request.project, .created = wall_time(), .utc_offset = request.utc_offset},
        tasks_(read_own_tasks()),
        caller_(read_settings_under_the_sentinel(request, charter_)),
        checkout_(Git::in_checkout(request.project, caller_)) {
    read_project_pipeline(charter_);
    apply_list_rules(charter_);
  }

  State plan() && {
    if (mission_.reads_the_forge()) {
      locate();
    } else if (const auto located = capture([&] { locate(); }); !located && is_repository()) {
      charter_.notices.emplace_back(cat("run would refuse: ", located.error().what()));
    }
    choose_tasks();
    return state();
  }

  Strings rehearse() && {
    require_gate();
    locate();
    view_->check_access(charter_.repository);
    learn_habits(checkout_, caller_, charter_.repository);
    provide_for({Task{}}, find_contact(charter_, caller_, charter_.notices).user);
    return std::move(charter_.notices);
  }

  Prepared run() && {
    require_gate();
    deduct_what_is_spent(mission_.spent, charter_.settings);
    locate();
    choose_tasks();
    if (!forgotten_.empty()) store_.apply(forgotten_);
    const auto digest = digest_of_the_work(charter_.repository.base, tasks_);
    if (mission_.reads_the_forge() && (digest.empty() || holds(mission_.served, digest))) {
      if (!mission_.numbers.empty()) refuse("none of those issues can run.\n", join(charter_.notices, "\n"));
      return {.state = {std::move(charter_)}, .has_work = false};
    }
    if (view_) view_->check_access(charter_.repository);
    if (mission_.asks_to_ship && charter_.ships_to) add_forge_token(*charter_.ships_to, caller_);
    auto is_dirty = std::async(std::launch::async, [&] { return has_uncommitted_changes(checkout_); });
    auto root = std::async(std::launch::async, [&] { return branch_root(checkout_); });
    std::ignore = capture(
        [&] { collect_garbage(store_, places_, {charter_.project, caller_, charter_.created - usual_retention}); });
    auto with_habits = std::async(std::launch::async, [&, repository = charter_.repository]() mutable {
      learn_habits(checkout_, caller_, repository);
      return repository;
    });
    auto contact = find_contact(charter_, caller_, charter_.notices);
    auto provisions = provide_for(tasks_, contact.user);
    charter_.repository = with_habits.get();
    stock_vault(charter_.repository, caller_, charter_.notices);
    if (view_) view_->stock(charter_.repository);
    charter_.expects_ci = view_ && charter_.settings.ci_timeout > 0s && view_->has_ci(charter_.repository);
    record_parallel(request_);
    record_.weigh(tasks_);
    if (is_dirty.get())
      charter_.notices.emplace_back("Your uncommitted changes stay as they are, and agents do not see them.");

    charter_.id = claim_session_id(places_, charter_.created, charter_.utc_offset);
    charter_.folder = places_.session(charter_.id);
    charter_.base_tree = Vault(charter_.repository.vault).tree_of(charter_.repository.base);
    // An agent that runs the tests leaves these, and a project that does not ignore them still does not want them.
    charter_.repository.excludes += "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n";
    charter_.branch_prefix = cat(root.get(), charter_.id, '/');
    if (const auto& globs = charter_.settings.seed_globs; !globs.empty()) {
      charter_.repository.excludes += copy_seed(checkout_, globs, seed_folder(places_, charter_.id), charter_.notices);
    }
    save_provisions(places_, charter_.id, provisions);
    save_contact(places_, charter_.id, contact);
    return {state(), std::move(provisions), std::move(contact), true, digest};
  }

 private:
  Provisions provide_for(const std::vector<Task>& tasks, const UserSettings& user) {
    return provide(charter_, tasks, caller_, places_, user.prices,
                   post_to(request_.launchers, user.launchers, charter_, request_.caller, caller_));
  }

  [[nodiscard]] bool is_repository() const { return fs::exists(request_.project / ".git"); }

  /// None yet, when they come from the forge.
  std::vector<Task> read_own_tasks() {
    charter_.is_watched = mission_.is_watched;
    charter_.asks_to_ship = mission_.asks_to_ship;
    if (mission_.reads_the_forge()) return {};
    auto tasks = mission_.source == Mission::Source::objective ? std::vector{objective_task(mission_, charter_)}
                                                               : read_task_source(request_, charter_);
    if (mission_.publishes) charter_.command += " --publish";
    return tasks;
  }

  void choose_tasks() {
    keep_chosen_tasks(request_.only, precedents_, tasks_, charter_.notices);
    const CheckoutPaths paths(request_.project, charter_.settings, caller_);
    for (const auto& task : tasks_) {
      if (!task.spec.done && !task.spec.verify.empty())
        paths.check_gate(task.spec.origin + ": its Verify", task.spec.verify, charter_.notices);
    }
  }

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
    if (mission_.reads_the_forge() || mission_.publishes) {
      forgotten_ =
          locate_on_the_forge(view_.emplace(checkout_, caller_), checkout_, store_, request_, charter_, tasks_);
    } else {
      charter_.repository = locate_base(checkout_, charter_.settings.base_branch);
      if (charter_.pipeline.seals || mission_.asks_to_ship) charter_.ships_to = forge_of(checkout_, caller_);
    }
    charter_.repository.vault = vault_for(places_, charter_.project);
    if (!request_.fresh && mission_.source != Mission::Source::stacks) find_precedents();
  }

  /// With a sequence, each objective that an earlier session sealed brings the next into this one.
  void find_precedents() {
    auto* view = view_ ? &*view_ : nullptr;
    precedents_ = carry_over(record_, checkout_, view, charter_, tasks_);
    for (std::size_t index = 0; index < tasks_.size() && charter_.pipeline.seals; ++index) {
      const auto found = precedents_.find(tasks_[index].fingerprint);
      if (found == precedents_.end() || found->second.progress.state != TaskState::proven) continue;
      auto next = continuation_of(charter_.settings, tasks_, tasks_[index], found->second.progress.plan);
      if (!next) continue;
      precedents_.merge(carry_over(record_, checkout_, view, charter_, {*next}));
      tasks_.push_back(std::move(*next));
    }
  }

  State state() {
    // The budget is the night's, so a long first copy of the repository does not come out of it.
    charter_.created = wall_time();
    const auto deadline = request_.until.value_or(charter_.created + request_.budget);
    return opening_state(std::move(charter_), deadline, std::move(tasks_), precedents_);
  }

  const Request& request_;
  const Mission& mission_ = request_.mission;
  const Places& places_;
  Store& store_;
  TrackRecord record_{store_, request_.project.string()};
  Charter charter_;
  std::vector<Task> tasks_;
  Variables caller_;
  Git checkout_;
  std::map<std::string, Precedent> precedents_;
  std::optional<ForgeView> view_;
  Writes forgotten_;
};

}  // namespace

Path vault_for(const Places& places, const std::string& project) {
  return places.vaults() / (sha256(project).substr(0, 16) + ".git");
}

State prepare_plan(const Request& request, const Places& places, Store& store) {
  return Preparation(request, places, store).plan();
}

Prepared prepare_run(const Request& request, const Places& places, Store& store) {
  // Each takes some 15 ms the first time, which the night's first agents would otherwise wait for.
  [[maybe_unused]] const auto warm_up = std::async(std::launch::async, [] {
    Vault::start_the_library();
    std::ignore = without_secrets("");
  });
  return Preparation(request, places, store).run();
}

Strings rehearse_run(const Request& request, const Places& places, Store& store) {
  return Preparation(request, places, store).rehearse();
}

}  // namespace afk
