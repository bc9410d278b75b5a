#pragma once

#include "common/text.hpp"
#include "model/diff.hpp"

namespace afk {

struct Forbidden {
  /// "a private key in deploy/key:1". None repeats a secret.
  Strings complaints;
  /// They blank out the credentials.
  std::vector<Edit> redactions;
};

Forbidden find_credentials(const Diff& diff, const Strings& known_secrets);
/// Runtime logs and dependency folders, unless the brief names them or the base already keeps such a folder.
Strings find_litter(const Diff& diff, std::string_view brief);
/// `conflicted` are files in which the base itself has markers.
Strings find_conflict_markers(const Diff& diff, const Strings& conflicted);

}  // namespace afk
