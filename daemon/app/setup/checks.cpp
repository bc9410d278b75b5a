#include "app/setup/checks.hpp"

#include <unistd.h>

#include "app/opening/project_settings.hpp"
#include "common/error.hpp"
#include "common/process.hpp"
#include "git/inspect.hpp"
#include "launch/environment.hpp"
#include "launch/roster.hpp"
#include "launch/sandbox_plan.hpp"
#include "report/words.hpp"
#include "worker/sandbox.hpp"

namespace afk {
namespace {

Diagnosis unless_noticed(const std::string& all_is_well, const Strings& notices) {
  return notices.empty() ? Diagnosis{Health::ok, all_is_well} : Diagnosis{Health::warning, join(notices, "\n")};
}

/// For a task that chooses no agent of its own.
std::vector<Hire> usual_agents(Patient& patient) {
  patient.charter.notices.clear();
  return hire_agents(patient.charter, {Task{}}, patient.caller, patient.contact.user.prices);
}

/// Started where a session would start it, which a missing interpreter or library does not survive.
std::string version_of(const Hire& hire, const Patient& patient) {
  const auto& charter = patient.charter;
  Command command{.environment = attempt_environment(patient.caller, charter.settings), .limit = 1min};
  if (patient.has_sandbox) {
    const auto plan = plan_sandbox({charter.repository, charter.settings, patient.caller, patient.places, hire.files});
    command.argv = sandbox_command(plan.program, plan.mounts);
  }
  command.argv.insert(command.argv.end(), {hire.files.front(), "--version"});
  const auto output = run(command);
  if (output.status != 0) {
    refuse(hire.agent->name, " does not start", patient.has_sandbox ? " in the sandbox: " : ": ",
           one_line(last_line(output.err)), '\n',
           "If it needs a folder that is hidden there, name that in SANDBOX_READABLE. ", hire.agent->how_to_install);
  }
  return one_line(last_line(output.out), 60);
}

}  // namespace

Diagnosis check_project_settings(Patient& patient) {
  auto& charter = patient.charter;
  patient.caller = read_project_settings(patient.request, charter);
  read_project_pipeline(charter);
  patient.has_settings = true;
  if (charter.settings.verify_cmd.empty())
    refuse("VERIFY_CMD is not set, and without a gate nothing can be proven. Run: afkctl init\n",
           join(charter.notices, "\n"));
  return unless_noticed(cat("pipeline ", charter.pipeline.name, ", ",
                            count_of(static_cast<std::size_t>(charter.settings.jobs), "agent"), " at a time"),
                        charter.notices);
}

Diagnosis check_user_settings(Patient& patient) {
  Strings notices;
  patient.contact = find_contact(patient.charter, patient.caller, notices);
  return unless_noticed(find_user_settings(patient.charter.project, patient.caller).value_or("none"), notices);
}

Diagnosis check_git(Patient& patient) {
  const auto& project = patient.request.project;
  if (!find_program("git", value_of(patient.caller, "PATH")))
    refuse("git is not on PATH. Install it (apt install git).");
  if (!fs::exists(project / ".git"))
    refuse(project.string(), " is not in a git repository. Run afkctl from one, or give --path.");
  const auto checkout = Git::in_checkout(project, patient.caller);
  auto repository = locate_base(checkout, patient.charter.settings.base_branch);
  learn_habits(checkout, patient.caller, repository);
  patient.charter.repository = repository;
  if (!has_uncommitted_changes(checkout)) return {Health::ok, describe_base(repository)};
  return {Health::warning, cat("agents start from ", describe_base(repository),
                               ", and will not see your uncommitted changes. Commit what they need.")};
}

Diagnosis check_sandbox(Patient& patient) {
  if (!patient.runs_here()) return {Health::skipped, "nothing runs on this machine"};
  const auto& charter = patient.charter;
  if (!charter.settings.sandbox)
    return {Health::warning, cat("it is off, so agents can read and change all that you can. To turn it on, ",
                                 patient.request.overrides.contains("SANDBOX") ? "leave SANDBOX out of --set."
                                                                               : "end .afk.env with SANDBOX=1.")};
  if (!patient.has_repository()) return {Health::skipped, "it needs the repository"};
  plan_sandbox({charter.repository, charter.settings, patient.caller, patient.places, {}});
  patient.has_sandbox = true;
  return {Health::ok, "it starts"};
}

Diagnosis check_agents(Patient& patient) {
  if (!patient.runs_here()) return {Health::skipped, "nothing runs on this machine"};
  if (!patient.has_settings) return {Health::skipped, "it needs the settings"};
  Strings found;
  for (const auto& hire : usual_agents(patient))
    found.push_back(hire.agent == &shell_command() ? "AGENT_CMD"
                                                   : cat(hire.agent->name, ' ', version_of(hire, patient)));
  return unless_noticed(join(found, ", "), patient.charter.notices);
}

Diagnosis check_logins(Patient& patient) {
  if (!patient.runs_here()) return {Health::skipped, "nothing runs on this machine"};
  const auto hires = capture([&] { return usual_agents(patient); });
  if (!patient.has_settings || !hires) return {Health::skipped, "it needs the agent"};
  auto health = Health::ok;
  Strings lines;
  for (const auto& hire : *hires) {
    if (hire.agent == &shell_command()) continue;
    const auto name = hire.agent->name;
    if (hire.access.payment != Payment::unknown) {
      lines.push_back(cat(name, ": ", hire.access.billing));
    } else if (!lacks_login(hire)) {
      health = std::max(health, Health::warning);
      lines.push_back(cat(name,
                          " has no login, but seems to have a provider in its own settings. If that takes its key from "
                          "a variable, name it in PASS_ENV."));
    } else {
      health = Health::problem;
      lines.push_back(cat(name, " has no login or key that a sandbox could use. Run: ", hire.agent->how_to_log_in));
    }
  }
  return lines.empty() ? Diagnosis{Health::skipped, "AGENT_CMD looks after its own"}
                       : Diagnosis{health, join(lines, "\n")};
}

Diagnosis check_disk(Patient& patient) {
  constexpr std::uintmax_t megabyte = 1'000'000;
  constexpr std::string_view way_out = ". Make room, run afkctl gc, or move the state with AFKD_HOME.";
  const auto& folder = patient.places.state;
  if (const auto trouble = disk_trouble(folder); !trouble.empty()) refuse(trouble, way_out);
  const auto free = fs::space(folder).available / megabyte;
  if (free < 2000)
    return {Health::warning, cat("only ", free, " MB are free in ", folder.string(),
                                 ", and each agent builds in a worktree of its own", way_out)};
  return {Health::ok, cat(free / 1000, " GB free in ", folder.string())};
}

Diagnosis check_lingering(Patient& patient) {
  const auto path = value_of(patient.caller, "PATH");
  if (!find_program("loginctl", path)) return {Health::skipped, "this system has no loginctl"};
  const auto output = run({.argv = {"loginctl", "show-user", cat(getuid()), "--property=Linger"},
                           .environment = {{"PATH", path}},
                           .limit = 10s});
  if (output.status != 0)
    return {Health::skipped, cat("systemd does not manage this login: ", one_line(first_line(output.err)))};
  if (trim(output.out) == "Linger=yes") return {Health::ok, "the daemon outlives your login"};
  return {Health::warning, "systemd may end the daemon when you log out. Run: loginctl enable-linger"};
}

}  // namespace afk
