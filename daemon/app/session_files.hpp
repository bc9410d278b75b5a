#pragma once

// A session's folder in the state directory, and the secrets that it keeps there for this daemon's successors.

#include "app/contact.hpp"
#include "launch/provisions.hpp"

namespace afk {

/// Makes the session's folder, which no other session of any project then gets.
std::string claim_session_id(const Places& places, Time now, Duration utc_offset);

void save_provisions(const Places& places, const std::string& session, const Provisions& provisions);
Provisions load_provisions(const Places& places, const std::string& session);
void save_contact(const Places& places, const std::string& session, const Contact& contact);
/// Empty once it has been erased.
Contact load_contact(const Places& places, const std::string& session);

void erase_provisions(const Places& places, const std::string& session);
void erase_contact(const Places& places, const std::string& session);
/// Blocks for long.
void remove_worktrees(const Places& places, const std::string& session);
/// The sessions that still have any of these things.
Strings untidy_sessions(const Places& places);

Path worktrees_folder(const Places& places, const std::string& session);

}  // namespace afk
