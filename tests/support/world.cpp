#include "support/world.hpp"

#include <csignal>

namespace afk {
namespace {

constexpr std::string_view agent_script = R"(
cat > "$S/prompt.$AFK_TASK.$AFK_STAGE.$AFK_ATTEMPT"
echo "$AFK_TASK $AFK_STAGE" >> "$S/launches"
commit() { git add -A && git commit -qm "Work on $AFK_TASK"; }
work() { echo "$AFK_TASK" > "$AFK_TASK.txt" && commit; }
first() { mkdir "$S/called.$AFK_TASK.$AFK_STAGE" 2> /dev/null; }
hang() { : > "$S/reached.$AFK_TASK"; "$S/sleep" 600; exit 1; }
pause() { : > "$S/reached.$AFK_TASK"; until [ -e "$S/released.$AFK_TASK" ]; do sleep 0.02; done; }
for script in "$S/script.$AFK_TASK.$AFK_STAGE" "$S/script.any.$AFK_STAGE"; do
  if [ -e "$script" ]; then . "$script"; exit; fi
done
case $AFK_STAGE in
  implement) work ;;
  review) echo '<review>OK</review>' ;;
esac
)";

Strings with(Strings words, const Strings& more) {
  words.append_range(more);
  return words;
}

std::string proc_file(const Path& path) {
  return capture([&] { return read_file(path); }).value_or("");
}

std::vector<pid_t> find_processes(const std::function<bool(const std::string& command)>& is_wanted) {
  std::vector<pid_t> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const auto pid = parse_integer(entry.path().filename().string());
    if (pid && is_wanted(proc_file(entry.path() / "cmdline"))) found.push_back(static_cast<pid_t>(*pid));
  }
  return found;
}

}  // namespace

const Json& Report::task(const std::string& id) const {
  for (const auto& entry : json["tasks"]) {
    if (entry["id"] == id) return entry;
  }
  fail("no task ", id, " in ", dump(json));
}

std::string Report::states() const {
  Strings pairs;
  for (const auto& entry : json["tasks"]) pairs.push_back(cat(text_at(entry, "id"), ':', text_at(entry, "state")));
  return join(pairs, " ");
}

std::ostream& operator<<(std::ostream& out, const Report& report) { return out << dump(report.json, 1); }

World::World() {
  for (const auto& folder : {home, repo, tasks, shared}) fs::create_directory(folder);
  write_file(home / ".gitconfig", "[user]\nname = Test User\nemail = test@example.invalid\n[gc]\nauto = 0\n");
  write_file(shared / "agent.sh", cat("S=", shell_quote(shared.string()), agent_script));
  fs::copy_file("/bin/sleep", shared / "sleep");
  const auto to_a_file = cat("log_path=", (root / "sanitizer").string());
  env = {{"PATH", "/usr/bin:/bin"},   {"HOME", home},
         {"AFKD_HOME", state},        {"LANG", "C.UTF-8"},
         {"ASAN_OPTIONS", to_a_file}, {"UBSAN_OPTIONS", to_a_file}};
  settings = {{"VERIFY_CMD", "sh check.sh"},
              {"AGENT_CMD", "sh " + shell_quote((shared / "agent.sh").string())},
              {"PIPELINE", "quick"},
              {"SANDBOX_WRITABLE", shared}};
  sh("git init -qb main");
  commit(
      {{"check.sh", "if [ -e BROKEN ]; then echo 'error: it is broken'; exit 1; fi\n"}, {".gitignore", ".afk.env\n"}});
}

void World::TearDown() {
  EXPECT_EQ(ctl({"shutdown"}).status, 0);
  EXPECT_THAT(sleepers(), IsEmpty());
  for (const auto& entry : fs::directory_iterator(root.path())) {
    if (entry.path().stem() == "sanitizer") ADD_FAILURE() << read_file(entry.path());
  }
  if (HasFailure()) std::cerr << keep_end(read_file_if_any(state / "afkd.log").value_or(""), 6000);
}

std::string World::sh(const std::string& script) const {
  const auto output = afk::run({.argv = with(prefix, {"bash", "-ec", script}), .environment = env, .folder = repo});
  if (output.status != 0) fail(script, "\nended with ", output.status, ": ", output.out, output.err);
  return cat(trim(output.out));
}

void World::commit(const Variables& files) const {
  for (const auto& [name, text] : files) write_file(repo / name, text);
  sh("git add -A && git commit -qm 'Add files'");
}

Strings World::files_in(const std::string& revision) const {
  return split(sh("git -c core.quotePath=false ls-tree -r --name-only " + shell_quote(revision)), "\n");
}

void World::task(const std::string& id, const std::string& does, const std::string& lines) const {
  write_file(tasks / (id + ".md"), cat("# Task ", id, "\n\n", lines, '\n'));
  if (!does.empty()) script(id, "implement", does);
}

void World::script(const std::string& id, const std::string& stage, const std::string& does) const {
  write_file(shared / cat("script.", id, '.', stage), does + '\n');
}

Strings World::launches(const std::string& stage) const {
  Strings ids;
  for (const auto& line : split(noted("launches"), "\n")) {
    if (line.ends_with(' ' + stage)) ids.push_back(line.substr(0, line.rfind(' ')));
  }
  return ids;
}

std::string World::prompt(const std::string& id, const std::string& stage, int attempt) const {
  return read_file(shared / cat("prompt.", id, '.', stage, '.', attempt));
}

std::string World::noted(const std::string& name) const { return read_file_if_any(shared / name).value_or(""); }

void World::await_agent(const std::string& id) const {
  await("the agent of " + id, [&] { return fs::remove(shared / ("reached." + id)); });
}

void World::release(const std::string& id) const { write_file(shared / ("released." + id), ""); }

Command World::ctl_command(Strings arguments, std::string input) const {
  arguments.insert(arguments.begin(), programs / "afkctl");
  return {
      .argv = with(prefix, arguments), .environment = env, .folder = repo, .input = std::move(input), .limit = 4min};
}

Output World::ctl(Strings arguments, std::string input) const {
  return afk::run(ctl_command(std::move(arguments), std::move(input)));
}

Report World::report(Strings arguments) const {
  const auto output = ctl(with(std::move(arguments), {"--json"}));
  auto json = parse_json(output.out);
  if (!json) fail("exit ", output.status, " and no JSON: ", output.out, output.err);
  return {output.status, std::move(*json)};
}

void World::save_settings() const {
  std::string text;
  for (const auto& [key, value] : settings) text += cat(key, '=', shell_quote(value), '\n');
  write_file(repo / ".afk.env", text);
  fs::permissions(repo / ".afk.env", fs::perms::others_read, fs::perm_options::add);
}

Report World::run(const Strings& options) const {
  save_settings();
  return report(with({"run", tasks}, options));
}

Output World::try_run(const Strings& options) const {
  save_settings();
  return ctl(with({"run", tasks}, options));
}

void World::detach(const Strings& options) const {
  if (const auto output = try_run(with({"--detach"}, options)); output.status != 0) fail(output.err);
}

pid_t World::daemon_pid() const {
  return static_cast<pid_t>(parse_integer(trim(read_file(state / "afkd.pid"))).value());
}

void World::crash_daemon() const {
  const auto daemon = watch_process(daemon_pid());
  signal_process(daemon.get(), SIGKILL);
  wait_readable({daemon.get()}, 1min);
}

std::vector<pid_t> World::sleepers() const {
  return find_processes([&](const std::string& command) { return command.starts_with((shared / "sleep").string()); });
}

std::vector<pid_t> World::processes_naming(const std::string& text) {
  return find_processes([&](const std::string& command) { return command.contains(text); });
}

bool is_alive(pid_t pid) {
  const auto status = proc_file(cat("/proc/", pid, "/stat"));
  return !status.empty() && status.at(status.rfind(')') + 2) != 'Z';
}

}  // namespace afk
