#pragma once

#include "model/state.hpp"

namespace afk {

/// What `ship` would release.
struct Cargo {
  /// Empty when there is nothing; `obstacle` then says why.
  std::string commit;
  std::string branch;
  std::vector<std::size_t> tasks;
  std::string obstacle;
};

/// One commit that has passed, and holds every proven task and nothing else.
Cargo cargo_of(const State& state);
/// "push afk/1/a (3f2a1b9c0) and open its pull request into main".
std::string describe_shipping(const State& state, const Cargo& cargo);

}  // namespace afk
