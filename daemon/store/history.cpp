// The Store's queries across sessions.

#include "store/store.hpp"

namespace afk {
namespace {

Strings session_ids(const std::vector<Strings>& rows) {
  Strings ids;
  ids.reserve(rows.size());
  for (const auto& row : rows) ids.push_back(row[0]);
  return ids;
}

}  // namespace

Strings Store::recent_sessions(const std::string& project, std::int64_t most, bool with_attempts) {
  const std::scoped_lock lock(turn_to_read_);
  // Chosen here, since SQLite uses no index for a condition that an OR may lift.
  const auto* const of_the_project = project.empty() ? "?1 = ''" : "project = ?1";
  return session_ids(
      reader_.query(cat("SELECT session FROM charters WHERE ", of_the_project,
                        " AND (NOT ?2 OR EXISTS (SELECT 1 FROM attempts WHERE attempts.session = charters.session)) "
                        "ORDER BY rowid DESC LIMIT ?3"),
                    {project, std::int64_t{with_attempts ? 1 : 0}, most}));
}

Strings Store::latest_of_each_project() {
  const std::scoped_lock lock(turn_to_read_);
  return session_ids(
      reader_.query("SELECT session FROM charters WHERE rowid IN (SELECT max(rowid) FROM charters GROUP BY project) "
                    "ORDER BY rowid DESC"));
}

}  // namespace afk
