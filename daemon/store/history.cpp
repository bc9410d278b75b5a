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
  return session_ids(
      reader_.query("SELECT session FROM charters WHERE (?1 = '' OR project = ?1) AND "
                    "(NOT ?2 OR EXISTS (SELECT 1 FROM attempts WHERE attempts.session = charters.session)) ORDER BY "
                    "rowid DESC LIMIT ?3",
                    {project, std::int64_t{with_attempts ? 1 : 0}, most}));
}

Strings Store::latest_of_each_project() {
  const std::scoped_lock lock(turn_to_read_);
  return session_ids(
      reader_.query("SELECT session, max(rowid) AS latest FROM charters GROUP BY project ORDER BY latest DESC"));
}

}  // namespace afk
