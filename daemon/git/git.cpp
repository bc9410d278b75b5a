#include "git/git.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "common/error.hpp"
#include "common/redact.hpp"

namespace afk {
namespace {

// Smaller packs become loose objects: every lookup in a repository pays for each pack that it has.
constexpr off_t smallest_kept_pack = off_t{64} << 10U;
constexpr std::uint32_t most_loose_objects = 30;
// Every attempt brings a pack, and the vault is never packed anew.
constexpr std::uint32_t most_loose_objects_of_an_attempt = 100;
// A batch of flushes needs a folder of its own, which costs more than it saves on a few objects.
constexpr std::uint32_t most_flushed_singly = 6;

// What can take longer on a large repository is asked to show its progress.
constexpr Duration longest_git_silence = 10min;

Strings common_words() {
  return {"git",
          "-c",
          "core.hooksPath=/dev/null",
          "-c",
          "core.fsmonitor=false",
          "-c",
          "gc.auto=0",
          "-c",
          "maintenance.auto=false",
          "-c",
          "core.fsync=committed",
          "-c",
          "core.fsyncMethod=batch"};
}

}  // namespace

Git Git::in_checkout(const Path& folder, const Variables& caller) {
  Command base{.argv = common_words(), .environment = caller, .folder = folder};
  // Set when afkctl is called from a hook, and about another repository or index.
  for (const auto* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
                           "GIT_PREFIX", "GIT_NAMESPACE"}) {
    base.environment.erase(name);
  }
  for (const auto* name : {"GIT_TERMINAL_PROMPT", "GIT_OPTIONAL_LOCKS", "GCM_INTERACTIVE"})
    base.environment[name] = "0";
  base.environment["SSH_ASKPASS_REQUIRE"] = "never";
  base.environment["GIT_NO_REPLACE_OBJECTS"] = "1";
  base.environment["LC_ALL"] = "C";
  return Git(std::move(base));
}

Git Git::in_vault(const Path& vault, const Variables& caller) {
  return Git({.argv = common_words(),
              .environment = {{"PATH", value_of(caller, "PATH")},
                              {"GIT_DIR", vault},
                              {"GIT_CONFIG_GLOBAL", "/dev/null"},
                              {"GIT_CONFIG_NOSYSTEM", "1"}},
              .folder = vault});
}

Git Git::with(const std::vector<std::pair<std::string, std::string>>& settings, const Variables& variables) const {
  auto base = base_;
  auto& environment = base.environment;
  for (const auto& [name, value] : variables) environment[name] = value;
  auto count = parse_integer(value_of(environment, "GIT_CONFIG_COUNT")).value_or(0);
  for (const auto& [key, value] : settings) {
    environment[cat("GIT_CONFIG_KEY_", count)] = key;
    environment[cat("GIT_CONFIG_VALUE_", count++)] = value;
  }
  environment["GIT_CONFIG_COUNT"] = cat(count);
  return Git(std::move(base));
}

Command Git::command(const Strings& arguments) const {
  auto command = base_;
  command.idle_limit = longest_git_silence;
  command.argv.append_range(arguments);
  return command;
}

std::string Git::checked(const Command& command, const std::string& name) const {
  auto output = afk::run(command);
  if (output.status != 0)
    fail("git ", name, " failed in ", folder().string(), ": ",
         one_line(without_url_credentials(without_progress(output.err)), 500));
  if (output.out.ends_with('\n')) output.out.pop_back();
  return std::move(output.out);
}

Output Git::attempt(const Strings& arguments, std::string input) const {
  auto prepared = command(arguments);
  prepared.input = std::move(input);
  return afk::run(prepared);
}

std::string Git::run(const Strings& arguments, std::string input) const {
  auto prepared = command(arguments);
  prepared.input = std::move(input);
  return checked(prepared, arguments.front());
}

std::optional<std::string> Git::ask(const Strings& arguments) const {
  const auto output = attempt(arguments);
  if (output.status != 0) return std::nullopt;
  return std::string(trim(output.out));
}

Strings Git::records(const Strings& arguments) const { return split(run(arguments), nul); }

void Git::send(const Git& to, const std::string& revisions, const Path& staging) const {
  transfer(to, {"--revs"}, revisions, staging);
}

void Git::send_what_is_here(const Git& to, const std::string& revisions, const Path& staging) const {
  // pack-objects' own walk stops at a missing tree.
  const auto objects = run({"rev-list", "--objects", "--missing=allow-any", "--stdin"}, revisions);
  if (!objects.empty()) transfer(to, {}, objects + '\n', staging);
}

void Git::transfer(const Git& to, const Strings& options, std::string wanted, const Path& staging) const {
  auto name = (staging / "transfer-XXXXXX").string();
  const Fd pack(mkostemp(name.data(), O_CLOEXEC));
  if (!pack) fail_with_errno(name);
  fs::remove(name);
  auto packing = command({"pack-objects", "--stdout", "--progress", "--delta-base-offset"});
  packing.argv.append_range(options);
  packing.input = std::move(wanted);
  packing.output_fd = pack.get();
  checked(packing, "pack-objects");
  to.receive(pack, false);
}

void Git::receive(const Fd& pack, bool is_an_attempts) const {
  // From gitformat-pack(5).
  constexpr off_t count_offset = 8;
  std::uint32_t objects = 0;
  std::ignore = pread(pack.get(), &objects, sizeof objects, count_offset);
  const bool is_small = lseek(pack.get(), 0, SEEK_END) < smallest_kept_pack &&
                        ntohl(objects) <= (is_an_attempts ? most_loose_objects_of_an_attempt : most_loose_objects);
  lseek(pack.get(), 0, SEEK_SET);
  const auto* flushes = ntohl(objects) <= most_flushed_singly ? "core.fsyncMethod=fsync" : "core.fsyncMethod=batch";
  auto unpacking =
      command(is_small ? Strings{"-c", flushes, "unpack-objects", "-q"} : Strings{"index-pack", "-v", "--stdin"});
  if (is_an_attempts) unpacking.argv.emplace_back("--strict");
  unpacking.input_fd = pack.get();
  checked(unpacking, is_small ? "unpack-objects" : "index-pack");
}

std::string without_progress(std::string_view text) {
  std::string kept;
  for (const auto line : lines_of(text)) {
    const auto last = line.substr(line.rfind('\r') + 1);
    const bool is_progress = trim(last).ends_with(", done.") || last.contains("% (") || last.contains("Total ") ||
                             last.starts_with("Delta compression");
    if (!is_progress) kept += cat(last, '\n');
  }
  return kept;
}

std::optional<Path> find_checkout(const Path& folder) {
  std::error_code unreadable;
  auto at = folder;
  while (!fs::exists(at / ".git", unreadable)) {
    if (at == at.parent_path()) return std::nullopt;
    at = at.parent_path();
  }
  return at;
}

}  // namespace afk
