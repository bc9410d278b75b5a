#pragma once

#include "model/cargo.hpp"

namespace afk {

/// What a GO sets off. It refers to nothing in the state, so it can go to another thread.
class Voyage {
 public:
  /// With a forge, `caller` holds its token.
  Voyage(const State& state, Variables caller);

  /// Blocks. Refuses what would make `sail` fail, and changes nothing.
  void check() const;
  /// Blocks. Returns what it did, in words. Safe to repeat.
  [[nodiscard]] std::string sail() const;

 private:
  [[nodiscard]] std::string open_a_pull_request() const;
  [[nodiscard]] std::string fast_forward() const;

  Cargo cargo_;
  Repository repository_;
  std::optional<Remote> remote_;
  Variables caller_;
  std::string title_;
  std::string body_;
};

}  // namespace afk
