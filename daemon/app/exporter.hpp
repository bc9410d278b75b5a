#pragma once

#include <memory>

#include "common/places.hpp"
#include "loop/loop.hpp"
#include "model/state.hpp"

namespace afk {

/// Keeps state.json, decisions.md and deferred.md in step with a session. They are never read back.
class Exporter {
 public:
  Exporter(const Places& places, const Charter& charter);

  /// Renders now. The result writes the files, and must run after those returned before it.
  Callback prepare(const State& state, const Changes& changes);

 private:
  struct Files;

  std::shared_ptr<Files> files_;
  bool has_written_ = false;
  std::size_t entries_written_ = 0;
};

}  // namespace afk
