// afkctl init.

#include "app/commands/commands.hpp"
#include "app/opening/request.hpp"
#include "app/setup/recipes.hpp"
#include "app/setup/trial.hpp"
#include "git/inspect.hpp"
#include "intake/settings.hpp"

namespace afk {
namespace {

/// From the base's files, which are all that a gate will see. What --set gives takes the place of what was found.
std::vector<Recipe> recipes_of(const Request& request, const Settings& settings) {
  if (!fs::exists(request.project / ".git"))
    refuse(request.project.string(), " is not in a git repository. Run afkctl from one, or give --path.");
  const auto checkout = Git::in_checkout(request.project, request.caller);
  const auto base = locate_base(checkout, settings.base_branch).base;
  const auto paths = checkout.records({"ls-tree", "-r", "-z", "--name-only", base});
  auto recipes = propose_recipes({{paths.begin(), paths.end()}, [&](const std::string& path) {
                                    return checkout.run({"cat-file", "blob", cat(base, ':', path)});
                                  }});
  if (!settings.verify_cmd.empty())
    recipes = {{{"--set"}, recipes.empty() ? "" : recipes.front().setup, settings.verify_cmd}};
  if (recipes.empty()) {
    refuse(
        "found no tests to run in the committed files. It knows package.json, Cargo, Go, Python, CMake and Make. Name "
        "the command:\n",
        "  afkctl init --set VERIFY_CMD='./run-tests'");
  }
  for (auto& recipe : recipes) {
    if (request.overrides.contains("SETUP_CMD")) recipe.setup = settings.setup_cmd;
    std::erase_if(recipe.outputs, [&](const std::string& folder) {
      return checkout.ask({"check-ignore", "--", folder + "/x"}).has_value();
    });
  }
  return recipes;
}

/// The first that is installed and logged in, or else installed.
const Agent* agent_at_hand(const Variables& caller) {
  const Agent* installed = nullptr;
  for (const auto* agent : known_agents()) {
    if (!find_program(agent->command_line({}).front(), value_of(caller, "PATH"))) continue;
    const auto home = agent->home(caller);
    const auto login = read_file_if_any(Path(home.folder) / home.login).value_or("");
    if (agent->access({.caller = caller, .login = login}).payment != Payment::unknown) return agent;
    if (installed == nullptr) installed = agent;
  }
  return installed;
}

std::string settings_text(const Recipe& recipe, Variables values, std::string_view state_of_gate) {
  const auto line = [&](const std::string& key, std::string_view example) {
    const auto value = value_of(values, key);
    values.erase(key);
    return value.empty() ? cat('#', key, '=', example, '\n') : cat(key, '=', shell_quote(value), '\n');
  };
  values["SETUP_CMD"] = recipe.setup;
  values["VERIFY_CMD"] = recipe.gate;
  std::string text = "# Settings for afkd. This file is shell. After a change, run: afkctl doctor\n\n";
  text += "# Prepares each new worktree.\n" + line("SETUP_CMD", "");
  text += cat("\n# The gate: work is proven only if this passes on a clean checkout.", state_of_gate, '\n',
              line("VERIFY_CMD", ""));
  text += cat("\n# One of: ", join(agent_names(), ", "), ".\n", line("AGENT", "claude"));
  text += "\n# Agents at work at once.\n" + line("JOBS", "2");
  text += "\n# Files that git does not track and the tests need.\n" + line("SEED_GLOBS", ".env.test");
  if (!values.empty()) text += '\n';
  for (const auto& [key, value] : values) text += cat(key, '=', shell_quote(value), '\n');
  return text;
}

/// Any other failure may be that of a test, whatever the runner printed.
bool could_not_start(const Observation& seen) {
  constexpr int no_such_program = 127;
  constexpr int pytest_found_none = 5;
  return seen.ending == Ending::setup_failed || seen.exit_status == no_such_program ||
         (seen.exit_status == pytest_found_none && seen.signs.no_tests) ||
         last_line(trim(seen.excerpt)).ends_with(": No module named pytest");
}

class Initiation {
 public:
  Initiation(Daemon& daemon, CallPtr call)
      : daemon_(daemon),
        call_(std::move(call)),
        request_(call_->params()),
        settings_(read_settings(request_.overrides)) {
    if (!call_->flag("dry-run")) require_no_file();
    if (!call_->flag("no-try")) reservation_ = daemon.sessions.reserve(request_.project);
  }

  void begin() {
    step([this] { return recipes_of(request_, settings_); },
         [this](std::vector<Recipe> recipes) {
           recipes_ = std::move(recipes);
           call_->flag("no-try") ? conclude(recipes_.front(), std::nullopt) : try_recipe(0);
         });
  }

 private:
  [[nodiscard]] Path file() const { return request_.project / ".afk.env"; }
  [[nodiscard]] bool has_file() const { return fs::exists(fs::symlink_status(file())); }

  void require_no_file() const {
    if (has_file() && !call_->flag("force"))
      refuse(file().string(), " exists. Check it with afkctl doctor, or replace it with afkctl init --force.");
  }

  template <class Work, class Next>
  void step(Work work, Next next) {
    daemon_.loop.offload(Lane::apart, std::move(work), [this, next = std::move(next)](auto result) {
      result ? next(std::move(*result)) : finish(std::unexpected(result.error()));
    });
  }

  void try_recipe(std::size_t index) {
    const auto& recipe = recipes_[index];
    call_->print(
        printable(cat("From ", list_some(recipe.sources), ":\n",
                      recipe.setup.empty() ? "" : cat("  Set-up  ", recipe.setup, '\n'), "  Gate    ", recipe.gate,
                      "\nTrying that on a clean checkout", settings_.sandbox ? ", in the sandbox" : "", "...\n")));
    step([this] { return prepare_trial(request_.project, settings_, request_.caller, daemon_.places); },
         [this, index](Job job) {
           job.setup_cmd = recipes_[index].setup;
           job.commands = {recipes_[index].gate};
           trial_ = std::make_unique<Trial>(daemon_, call_, std::move(job),
                                            [this, index](const TrialOutcome& outcome) { weigh(index, outcome); });
         });
  }

  void weigh(std::size_t index, const TrialOutcome& outcome) {
    if (!call_->is_awaited()) return finish(Answer{});
    call_->print(printable(cat(outcome.passed() ? "It " : "It failed: ", trim(outcome.account()), "\n\n")));
    if (outcome.passed() && !outcome.seen.signs.no_tests) {
      if (index > 0 && !red_) call_->notice("This gate is not the first proposal. Check that it runs all your tests.");
      return conclude(recipes_[index], true);
    }
    if (!red_ && !outcome.passed() && !could_not_start(outcome.seen)) red_ = index;
    const auto next = index + 1;
    if (next < recipes_.size() && (!red_ || recipes_[next].keeps_tests)) return try_recipe(next);
    conclude(recipes_[red_.value_or(0)], false);
  }

  /// `passed` is nothing when it was not tried.
  void conclude(const Recipe& recipe, std::optional<bool> passed) {
    if (!recipe.outputs.empty())
      call_->notice(cat("Add ", list_some(recipe.outputs), " to .gitignore, or what agents build there is committed."));
    step(
        [this, &recipe, passed, is_dry_run = call_->flag("dry-run")] {
          auto values = request_.overrides;
          const auto* agent = agent_at_hand(request_.caller);
          if (agent != nullptr && !values.contains("AGENT_CMD")) values.emplace("AGENT", agent->name);
          const auto text =
              settings_text(recipe, values, passed == false ? "\n# It did not pass when afkctl init tried it." : "");
          Answer answer{.text = is_dry_run ? text : save(text)};
          if (passed == false) {
            answer.code = Exit::needs_person;
            answer.why =
                "No gate ran tests and passed. Mend the tests, or the commands in .afk.env, then run: afkctl doctor";
          }
          return answer;
        },
        [this](Answer answer) { finish(std::move(answer)); });
  }

  [[nodiscard]] std::string save(const std::string& text) const {
    // One may have been written while the gate ran.
    require_no_file();
    std::string kept;
    if (has_file()) {
      kept = ".afk.env.old";
      for (int copy = 2; fs::exists(fs::symlink_status(request_.project / kept)); ++copy)
        kept = cat(".afk.env.old", copy);
      fs::rename(file(), request_.project / kept);
    }
    replace_file(file(), text);
    return cat("Wrote ", file().string(), kept.empty() ? "" : ", and kept the last one as ", kept,
               ". Next: afkctl doctor\n");
  }

  void finish(Result<Answer> answer) {
    reservation_.reset();
    answer ? call_->reply(std::move(*answer)) : call_->reject(answer.error());
    daemon_.loop.post([this, &daemon = daemon_] { daemon.under_way.erase(this); });
  }

  Daemon& daemon_;
  CallPtr call_;
  Request request_;
  Settings settings_;
  Sessions::Reservation reservation_;
  std::vector<Recipe> recipes_;
  /// The first that started, and failed.
  std::optional<std::size_t> red_;
  std::unique_ptr<Trial> trial_;
};

}  // namespace

void command::init(Daemon& daemon, const CallPtr& call) {
  const auto initiation = std::make_shared<Initiation>(daemon, call);
  daemon.under_way[initiation.get()] = initiation;
  initiation->begin();
}

}  // namespace afk
