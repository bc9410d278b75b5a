#pragma once

// Each operating system has one file that implements service_manager.

#include <map>
#include <vector>

#include "common/file.hpp"
#include "common/text.hpp"

namespace afk {

/// What it takes to put the daemon under the system's service manager.
struct ServiceManager {
  std::map<Path, std::string> files;
  /// Fails when there is no manager to talk to.
  Strings probe;
  /// Once the files are written.
  std::vector<Strings> start;
  /// Before they are removed or replaced.
  std::vector<Strings> stop;
  std::string advice;
};

/// `values` are for the templates in systemd/: PROGRAM, STATE, SOCKET and SEARCH_PATH.
ServiceManager service_manager(const Variables& environment, Variables values);

/// Replaces each @NAME@ that `values` has.
std::string fill_in(std::string_view text, const Variables& values);

}  // namespace afk
