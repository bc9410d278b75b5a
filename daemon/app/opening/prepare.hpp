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
};

/// Also stocks the vault and makes the session's folder.
Prepared prepare_run(const Request& request, const Places& places, Store& store);

}  // namespace afk
