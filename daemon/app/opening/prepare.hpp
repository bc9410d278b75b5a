#pragma once

// From a request to a session's first state. Both block, and refuse before anything is spent.

#include "app/contact.hpp"
#include "app/opening/request.hpp"
#include "launch/provisions.hpp"
#include "store/store.hpp"

namespace afk {

Path vault_for(const Places& places, const std::string& project);

/// Changes nothing, and needs neither settings nor a repository.
State prepare_plan(const Request& request, const Places& places, Store& store);

struct Prepared {
  State state;
  Provisions provisions;
  Contact contact;
  /// False when the forge has nothing for it. Then no session is to be opened, and nothing was made for one.
  bool has_work = true;
  /// Tells its work from other work, so that a watch does not try the same thing all night.
  std::string digest;
};

/// Also stocks the vault and makes the session's folder.
Prepared prepare_run(const Request& request, const Places& places, Store& store);

/// Refuses what prepare_run would, and makes nothing. Returns the notices.
Strings rehearse_run(const Request& request, const Places& places, Store& store);

}  // namespace afk
