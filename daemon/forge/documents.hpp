#pragma once

// Reading what GitHub and Gitea spell alike.

#include "common/json.hpp"
#include "forge/checks.hpp"
#include "model/forge.hpp"

namespace afk {

Number integer_at(const Json& object, std::string_view key);
/// Throws when there is none: trust rests on these.
Time time_at(const Json& object, std::string_view key);
/// That member of each of the objects.
Strings texts_at(const Json& objects, std::string_view key);
/// Of the account in that member, or `nobody`.
std::string login_at(const Json& object, std::string_view key);

IssueState read_issue_state(const Json& issue);
IssueLink link_to(const std::string& repository, Number number, bool is_open, const Remote& from);
/// `key` names the member that holds its state.
Check read_status(const Json& status, std::string_view key);

}  // namespace afk
