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
  /// Where that diff starts.
  std::string diff_from;
};
AFK_FIELDS(RunAttempt, prompt, agent, timeout, fresh_worktree, diff_from)

/// Merge the parts, in order, onto the session's base, and leave out those that conflict.
struct Combine {
  static constexpr const char* tag = "combine";
  std::size_t task = 0;
  std::vector<Part> parts;
};
AFK_FIELDS(Combine, task, parts)

/// Carry the change from `from` to `commit` over to `onto`. The result becomes the task's work.
struct Graft {
  static constexpr const char* tag = "graft";
  std::size_t task = 0;
  std::string from;
  std::string commit;
  std::string onto;
  /// The commits may be made anew, where merging would keep a history that `onto` has left behind.
  bool may_rewrite = false;
  /// The slice whose work it is; empty when it is the task's own.
  std::string slice;
  /// Both sides are fit for a branch, and more will be merged before anything judges the whole.
  bool puts_off_inspection = false;
};
AFK_FIELDS(Graft, task, from, commit, onto, may_rewrite, slice, puts_off_inspection)

/// With a commit: push it, and have a pull request show it. With none: tell the forge how the task has ended.
struct Publish {
  static constexpr const char* tag = "publish";
  std::size_t task = 0;
  std::string commit;
  std::string target;
  std::vector<Footing> footings;
  /// The task goes on, and only its pull request is to say how it stands.
  bool is_interim = false;
};
AFK_FIELDS(Publish, task, commit, target, footings, is_interim)

struct AskCi {
  static constexpr const char* tag = "ask_ci";
  std::size_t task = 0;
  std::string commit;
};
AFK_FIELDS(AskCi, task, commit)

/// The owner has said GO.
struct Ship {
  static constexpr const char* tag = "ship";
  std::string commit;
};
AFK_FIELDS(Ship, commit)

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

using Effect = std::variant<RunAttempt, Combine, Graft, Publish, AskCi, Ship, ExportBranches, Notify>;

}  // namespace afk
