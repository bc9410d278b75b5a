#include "worker/lapses.hpp"

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace afk {
namespace {

// Every job's git directory is laid out anew, and no tool looks for sources there.
constexpr const char* lapses_file = ".git/afk-lapses";
constexpr std::size_t most_lapse_bytes = std::size_t{1} << 20U;
constexpr std::size_t most_lapses = 50;

/// These fail when there is nothing to do.
bool only_tidies_up(const std::string& command) {
  const auto starts_with = [text = command + ' '](std::string_view words) { return text.starts_with(cat(words, ' ')); };
  return std::ranges::any_of(std::array{"kill", "pkill", "killall", "fuser", "rm", "rmdir", "mkdir", "dropdb",
                                        "docker rm", "docker stop", "docker kill", "docker compose down"},
                             starts_with);
}

}  // namespace

std::string noting_lapses(const std::string& command, const Slot& slot) {
  const bool minds_statuses_itself = command.contains("$?") || command.contains("PIPESTATUS");
  if (command.find_first_of(";\n") == std::string::npos || minds_statuses_itself) return command;
  const auto note = cat(R"(printf '%s\0' "${PIPESTATUS[1]+... | }$BASH_COMMAND" 2>/dev/null >>)",
                        shell_quote((slot.tree() / lapses_file).string()));
  // On the same line, so that bash's messages count the lines as the user does.
  return cat("set -E; trap ", shell_quote(note), " ERR; ", command);
}

std::map<std::string, int> read_lapses(const Slot& slot) {
  const auto file = open_beneath(slot.tree(), lapses_file);
  std::map<std::string, int> lapses;
  if (!file) return lapses;
  for (const auto& command : split(read_all(file.get(), most_lapse_bytes), std::string_view("\0", 1))) {
    if (lapses.size() < most_lapses && !only_tidies_up(command)) ++lapses[one_line(command, 100)];
  }
  return lapses;
}

}  // namespace afk
