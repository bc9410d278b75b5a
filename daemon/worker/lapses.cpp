#include "worker/lapses.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "common/text.hpp"
#include "worker/lost_statuses.hpp"

namespace afk {
namespace {

// Every job's git directory is laid out anew, and no tool looks for sources there.
constexpr const char* lapses_file = ".git/afk-lapses";
constexpr std::size_t most_lapse_bytes = std::size_t{1} << 20U;
constexpr std::size_t most_lapses = 50;
constexpr std::size_t longest_lapse = 100;

/// These fail when there is nothing to do.
bool only_tidies_up(const std::string& command) {
  const auto starts_with = [text = command + ' '](std::string_view words) { return text.starts_with(cat(words, ' ')); };
  return std::ranges::any_of(std::array{"kill", "pkill", "killall", "fuser", "rm", "rmdir", "mkdir", "dropdb",
                                        "docker rm", "docker stop", "docker kill", "docker compose down"},
                             starts_with);
}

constexpr std::string_view note_opening = "; { _afk_note ";

/// Each keeps its status and its `$_`, and `set -e` and `set -x` see no more than they did.
std::string noting_lost_statuses(std::string_view script, const std::string& to_the_file) {
  std::map<const char*, std::string> insertions;
  for (const auto command : commands_with_lost_statuses(script)) {
    insertions[command.data()] = " { ";
    insertions[command.data() + command.size()] =
        cat(note_opening, shell_quote(one_line(command, longest_lapse)), R"( "$_" && : "$_"; } 2>/dev/null; })");
  }
  if (insertions.empty()) return cat(script);
  // Exported, since the gate may export a function that now calls it.
  auto noting = cat(R"(_afk_note() { set -- "$?" "$1"; [ "$1" = 0 ] || printf '%s\0' "$2" )", to_the_file,
                    R"(; return "$1"; }; export -f _afk_note; )");
  const auto* copied = script.data();
  for (const auto& [place, text] : insertions) noting.append(std::exchange(copied, place), place).append(text);
  return noting.append(copied, script.data() + script.size());
}

/// The trap quotes a subshell whole, with what was put into it.
std::string without_notes(std::string_view command) {
  const auto first = command.find(note_opening);
  return first == std::string_view::npos ? cat(command) : cat(command.substr(0, first), "; } ... )");
}

}  // namespace

std::string noting_lapses(const std::string& command, const Slot& slot) {
  const bool may_go_on = command.find_first_of(";\n") != std::string::npos || command.contains("wait");
  const bool minds_statuses_itself = command.contains("$?") || command.contains("PIPESTATUS");
  if (!may_go_on || minds_statuses_itself) return command;
  const auto to_the_file = cat("2>/dev/null >>", shell_quote((slot.tree() / lapses_file).string()));
  const auto note = cat(R"(printf '%s\0' "${PIPESTATUS[1]+... | }$BASH_COMMAND" )", to_the_file);
  // On the same line, so that bash's messages count the lines as the user does.
  return cat("set -E; trap ", shell_quote(note), " ERR; ", noting_lost_statuses(command, to_the_file));
}

std::map<std::string, int> read_lapses(const Slot& slot) {
  const auto file = open_beneath(slot.tree(), lapses_file);
  std::map<std::string, int> lapses;
  if (!file) return lapses;
  for (const auto& command : split(read_all(file.get(), most_lapse_bytes), nul)) {
    if (lapses.size() < most_lapses && !only_tidies_up(command))
      ++lapses[one_line(without_notes(command), longest_lapse)];
  }
  return lapses;
}

}  // namespace afk
