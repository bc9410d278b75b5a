#include "launch/postings.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/file.hpp"
#include "common/redact.hpp"
#include "launch/environment.hpp"

namespace afk {
namespace {

Machine machine_called(const std::string& chosen, const std::vector<Machine>& named, const Variables& caller) {
  const std::string words(trim(chosen));
  if (const auto found = std::ranges::find(named, words, &Machine::name); found != named.end()) return *found;
  if (words == local_machine) return {.name = words};
  if (words.empty()) refuse("--on is empty. Give a command such as \"ssh build1\", a launcher's name, or local.");
  static const RE2 plain_start(R"(^([\w.+-]+)(?:\s|$))");
  if (std::string word; RE2::PartialMatch(words, plain_start, &word) && !find_program(word, value_of(caller, "PATH"))) {
    Strings names{cat(local_machine)};
    for (const auto& machine : named) names.push_back(machine.name);
    refuse("--on: ", word, " is neither a program on PATH nor a launcher in your user settings.",
           did_you_mean(word, names));
  }
  Redactor redactor;
  redactor.add_from(caller);
  return {.name = one_line(redactor.clean(words), 200), .command = words};
}

/// Also under another name, and whatever the settings pass on.
Variables without_owners_credentials(Variables variables) {
  static const RE2 owners("(GH|GITHUB|GITEA|FORGEJO|AFK_FORGE)_(.*_)?(TOKEN|PAT)|.*TELEGRAM.*");
  Strings secrets;
  for (const auto& [name, value] : variables) {
    if (RE2::FullMatch(name, owners) && sounds_secret(name) && !value.empty()) secrets.push_back(value);
  }
  std::erase_if(variables, [&](const auto& variable) {
    // A short one would be found in honest values.
    const auto is_in_it = [&](const std::string& secret) {
      return secret.size() < 8 ? variable.second == secret : variable.second.contains(secret);
    };
    return RE2::FullMatch(variable.first, owners) || std::ranges::any_of(secrets, is_in_it);
  });
  return variables;
}

/// The programs that the commands start with, where this machine has them on its PATH.
void add_programs(Strings& programs, const Strings& commands, const Variables& environment) {
  static const RE2 first_word(R"(^\s*([\w.+-]+)(?:\s|$))");
  for (const auto& command : commands) {
    std::string word;
    if (RE2::PartialMatch(command, first_word, &word) && find_program(word, value_of(environment, "PATH")))
      programs.push_back(word);
  }
}

}  // namespace

Posting posting_for(const std::string& chosen, const std::vector<Machine>& named, const Settings& settings,
                    const Variables& typed, const Variables& caller) {
  Posting posting{machine_called(chosen, named, caller)};
  const auto& machine = posting.machine;
  auto& needs = posting.needs;
  needs.settings = {.setup_cmd = settings.setup_cmd,
                    .verify_lock = settings.verify_lock,
                    .sandbox = settings.sandbox && !machine.isolates,
                    .sandbox_writable = settings.sandbox_writable,
                    .sandbox_readable = settings.sandbox_readable,
                    .pass_env = settings.pass_env};
  needs.programs = {"git", "bash"};
  for (const auto& [name, value] : without_owners_credentials(caller)) {
    // srun hands its whole environment to the job.
    if (!sounds_secret(name) || name == "SSH_AUTH_SOCK" || holds(machine.pass_env, name))
      posting.environment[name] = value;
    const bool is_the_projects = value_of(typed, name) != value && name != "PATH" && is_passed_on(name, settings);
    if (is_the_projects || holds(settings.pass_env, name) || holds(machine.send_env, name)) needs.caller[name] = value;
  }
  return posting;
}

std::vector<Posting> post_to(const Strings& chosen, const std::vector<Machine>& named, Charter& charter,
                             const Variables& typed, const Variables& caller) {
  const auto& settings = charter.settings;
  std::vector<Posting> postings;
  int agents = 0;
  int gates = 0;
  for (const auto& words : chosen) {
    auto posting = posting_for(words, named, settings, typed, caller);
    const auto& machine = posting.machine;
    if (std::ranges::any_of(postings, [&](const Posting& other) { return other.machine.name == machine.name; }))
      refuse("--on names ", machine.name, " twice. To run more there at once, raise -j, or its \"slots\".");
    if (machine.runs_agents && !machine.is_local() && settings.max_weekly > 0) {
      refuse("a share of the weekly allowance could not bind, because ", machine.name,
             " has a login of its own. Use --max-cost or --max-tokens.");
    }
    const int slots = machine.slots > 0 ? machine.slots : settings.jobs;
    agents += machine.runs_agents ? slots : 0;
    if (machine.runs_gates) gates += machine.is_pool ? slots : 1;
    if (!charter.command.empty()) charter.command += " --on " + shell_quote(machine.name);
    postings.push_back(std::move(posting));
  }
  if (postings.empty()) return postings;
  if (agents == 0 || gates == 0)
    refuse("--on names no machine that runs ", agents == 0 ? "agents" : "gates", ". Add one, such as --on local.");
  if (settings.jobs == 1 && agents > 1)
    charter.notices.emplace_back("JOBS is 1, and counts agents on all machines together. Raise it with -j.");
  charter.gate_machines = gates;
  return postings;
}

Machine local_share(const std::vector<Posting>& postings) {
  for (const auto& posting : postings) {
    if (posting.machine.is_local()) return posting.machine;
  }
  return {.runs_agents = postings.empty(), .runs_gates = postings.empty()};
}

void address(Job& job, Posting posting, const Variables& usual) {
  auto& needs = posting.needs;
  for (const auto& [name, value] : job.environment) {
    if (!usual.contains(name) || usual.at(name) != value) needs.environment[name] = value;
  }
  // Without them a gate would fail, and the work be blamed.
  add_programs(needs.programs, job.commands, job.environment);
  add_programs(needs.programs, {job.setup_cmd}, job.environment);
  if (!job.seed.empty() || !job.repository.lfs_store.empty()) needs.programs.emplace_back("tar");
  job.posting = std::move(posting);
}

}  // namespace afk
