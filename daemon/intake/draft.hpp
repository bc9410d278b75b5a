#pragma once

// What the reader of any format produces. task_graph.hpp turns drafts into a checked list.

#include <cstdint>
#include <string>
#include <vector>

#include "model/task_spec.hpp"

namespace afk {

constexpr std::size_t most_tasks = 100'000;
constexpr std::size_t most_criteria = 200;

/// Why a task waits for another: it says so, or only comes later in the list.
enum class Tie : std::uint8_t { named, order };

/// Text that names blockers, such as "#2 (menu), 03" or "None".
struct Mention {
  std::string text;
  std::string origin;
  /// False where the text may be about something else, as after "Dependencies:". Words that name no task then earn a
  /// notice instead of a refusal.
  bool firm = true;
  Tie tie = Tie::named;
};

/// A notice that is due only if one of the names is a task's: "depends on US-3", but not "depends on SHA-256".
struct Suspicion {
  Strings names;
  std::string notice;
};

struct Draft {
  /// Complete but for `blocked_by`.
  TaskSpec spec;
  std::vector<Mention> mentions;
  /// What else a blocker may call this task, such as its file's stem.
  Strings aliases;
  /// Why the task is not scheduled. Empty when it is.
  std::string left_out;
  /// The tasks that wait for this one.
  std::vector<Mention> blocks;
  std::vector<Suspicion> suspicions;
};

}  // namespace afk
