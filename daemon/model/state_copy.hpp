#pragma once

#include "model/state.hpp"

namespace afk {

/// Copies a State a piece at a time, while the original moves on between the pieces.
class StateCopy {
 public:
  /// Copies at most so many more tasks, attempts, decisions and journal entries. Once it has them all, returns the
  /// original as it is now.
  std::optional<State> advance(const State& original, std::size_t most);
  /// Must be told of every step that the original takes.
  void keep_up(const State& original, const Changes& changes);

 private:
  State copy_;
};

}  // namespace afk
