#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include "common/file.hpp"
#include "worker/job.hpp"

namespace afk {

/// The places in a slot. A sandbox sees only the first four, and one that is started ahead two folders in `ahead`.
struct Slot {
  Path root;

  [[nodiscard]] Path tree() const { return root / "tree"; }
  [[nodiscard]] Path home() const { return root / "home"; }
  [[nodiscard]] Path agent_home() const { return root / "agent"; }
  /// For the index with which afkd takes its snapshot.
  [[nodiscard]] Path scratch() const { return root / "scratch"; }
  /// Git's index as it was after the last checkout.
  [[nodiscard]] Path index() const { return root / "index"; }
  /// Names the commit of that checkout.
  [[nodiscard]] Path commit() const { return root / "commit"; }
  /// What the last agent left beside that checkout, if it is known.
  [[nodiscard]] Path leftovers() const { return root / "leftovers"; }
  /// Shared by the slots of a session.
  [[nodiscard]] Path setup_stock() const { return root.parent_path() / "setup"; }
  /// Stands in for an attempt's folder while the slot is prepared.
  [[nodiscard]] Path ahead() const { return root / "ahead"; }
  /// Names the attempt whose agent last worked in the tree.
  [[nodiscard]] Path occupant() const { return root / "occupant"; }
  [[nodiscard]] Path lock() const { return root / "lock"; }
  [[nodiscard]] Path bin() const { return root / "bin"; }
  /// Holds the bytes that the session's first checkout took.
  [[nodiscard]] Path checkout_size() const { return root.parent_path() / "checkout-size"; }
  /// Exists while the slot is kept for a job that wants one in which nothing has run.
  [[nodiscard]] Path kept_fresh() const { return root / "kept-fresh"; }
  /// Held by the gate whose turn it is. Shared by the slots of a session.
  [[nodiscard]] Path gate_lock() const { return root.parent_path() / "gate-lock"; }
};

/// Waits until nothing else is at work there.
inline Fd lock_slot(const Slot& slot) {
  auto lock = open_file(slot.lock(), O_RDWR | O_CREAT);
  flock(lock.get(), LOCK_EX);
  return lock;
}

/// Nothing while it is held.
inline Fd try_to_lock(const Path& path) {
  auto file = open_file(path, O_RDWR | O_CREAT);
  return flock(file.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(file) : Fd();
}

/// The folder of the attempt whose work is in the slot and was saved by no worker. Otherwise empty.
inline Path unsaved_attempt(const Slot& slot) {
  const Path attempt = read_file_if_any(slot.occupant()).value_or("");
  return fs::exists(attempt) && !fs::exists(attempt / attempt_file::result) ? attempt : Path();
}

}  // namespace afk
