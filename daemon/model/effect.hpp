#pragma once

// What the engine asks of the world. Each is stored before it is performed, and is safe to perform twice.

#include <string>
#include <variant>
#include <vector>

#include "model/settings.hpp"
#include "model/task.hpp"

namespace afk {

/// Run the attempt that has this effect's id.
struct RunAttempt {
  static constexpr const char* tag = "run_attempt";
  /// A NUL in it stands for the task's diff.
  std::string prompt;
  AgentChoice agent;
  Duration timeout{};
  /// In a worktree that nothing has used before.
  bool fresh_worktree = false;
};
AFK_FIELDS(RunAttempt, prompt, agent, timeout, fresh_worktree)

struct Part {
  /// Empty for a combination to build on.
  std::string id;
  std::string commit;
};
AFK_FIELDS(Part, id, commit)

/// Merge the parts, in order, onto the session's base, and leave out those that conflict.
struct Combine {
  static constexpr const char* tag = "combine";
  std::size_t task = 0;
  std::vector<Part> parts;
};
AFK_FIELDS(Combine, task, parts)

struct BranchUpdate {
  std::size_t task = 0;
  /// Its position in the task's branches.
  std::size_t position = 0;
  Branch branch;
};
AFK_FIELDS(BranchUpdate, task, position, branch)

/// Bring branches in the user's repository up to date.
struct ExportBranches {
  static constexpr const char* tag = "export_branches";
  std::vector<BranchUpdate> updates;
};
AFK_FIELDS(ExportBranches, updates)

enum class Medium : std::uint8_t { telegram, command };
AFK_VALUES(Medium, telegram, command)

/// Tell the owner. These are the outbox: they stay pending, also past the session's end, until they have been sent.
struct Notify {
  static constexpr const char* tag = "notify";
  Medium medium = Medium::telegram;
  /// With no text and no decision, it is the summary of a session that has ended.
  std::string text;
  std::optional<std::size_t> decision;
  Time queued;
};
AFK_FIELDS(Notify, medium, text, decision, queued)

using Effect = std::variant<RunAttempt, Combine, ExportBranches, Notify>;

}  // namespace afk
