#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include "common/file.hpp"

namespace afk {

/// The places in a slot. A sandbox sees only the first four.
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
  /// Shared by the slots of a session.
  [[nodiscard]] Path setup_stock() const { return root.parent_path() / "setup"; }
  /// Names the attempt whose agent last worked in the tree.
  [[nodiscard]] Path occupant() const { return root / "occupant"; }
  [[nodiscard]] Path lock() const { return root / "lock"; }
  [[nodiscard]] Path bin() const { return root / "bin"; }
  /// Held by the gate whose turn it is. Shared by the slots of a session.
  [[nodiscard]] Path gate_lock() const { return root.parent_path() / "gate-lock"; }
};

/// Waits until nothing else is at work there.
inline Fd lock_slot(const Slot& slot) {
  auto lock = open_file(slot.lock(), O_RDWR | O_CREAT);
  flock(lock.get(), LOCK_EX);
  return lock;
}

/// Nothing while something else is at work there.
inline Fd try_lock_slot(const Slot& slot) {
  auto lock = open_file(slot.lock(), O_RDWR | O_CREAT);
  return flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : Fd();
}

}  // namespace afk
