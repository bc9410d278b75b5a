#pragma once

#include "common/places.hpp"
#include "store/store.hpp"

namespace afk {

constexpr Duration usual_retention = 30 * 24h;

struct Sweep {
  std::string project;
  Variables caller;
  /// Sessions that ended before this lose their files.
  Time before;
  bool is_dry_run = false;
  /// Only while the project has no session, whose new objects would be taken for rubbish.
  bool may_prune_objects = false;
  /// Also at sessions of which an earlier sweep had to keep something. They may be a year's worth.
  bool looks_again = false;
};

/// Blocks. Removes old sessions' logs, and the vault's refs to work that has been merged. Returns what it did, in
/// words.
///
/// The record itself stays, and so does every copy of work that is not merged.
std::string collect_garbage(Store& store, const Places& places, const Sweep& sweep);

}  // namespace afk
