#include "store/schema.hpp"

#include "common/error.hpp"

namespace afk {

const Strings& migrations() {
  // Bodies are JSON. What is frozen sits apart from what changes, so that a step never rewrites a long brief.
  static const Strings steps{R"(
    CREATE TABLE charters (session TEXT NOT NULL UNIQUE, project TEXT NOT NULL, base TEXT NOT NULL, body TEXT NOT NULL);
    CREATE INDEX charters_by_project ON charters (project);
    CREATE TABLE sessions (session TEXT PRIMARY KEY, status TEXT NOT NULL, body TEXT NOT NULL);
    CREATE TABLE briefs (
      session TEXT NOT NULL, key INTEGER NOT NULL, project TEXT NOT NULL, fingerprint TEXT NOT NULL, body TEXT NOT NULL,
      PRIMARY KEY (session, key));
    CREATE INDEX briefs_by_fingerprint ON briefs (project, fingerprint);
    CREATE TABLE tasks (session TEXT NOT NULL, key INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (session, key));
    CREATE TABLE attempts (session TEXT NOT NULL, key INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (session, key));
    CREATE TABLE effects (session TEXT NOT NULL, key INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (session, key));
    CREATE TABLE decisions (session TEXT NOT NULL, key INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (session, key));
    CREATE TABLE journal (session TEXT NOT NULL, key INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (session, key));
    CREATE TABLE pulls (
      project TEXT NOT NULL, number INTEGER NOT NULL, session TEXT NOT NULL, key INTEGER NOT NULL,
      PRIMARY KEY (project, number));
    CREATE TABLE bots (bot TEXT PRIMARY KEY, body TEXT NOT NULL);
  )",
                             R"(
    CREATE INDEX charters_by_time ON charters (project, json_extract(body, '$.created'));
    CREATE INDEX decisions_by_id ON decisions (json_extract(body, '$.id'));
  )",
                             R"(
    CREATE TABLE slices (
      session TEXT NOT NULL, key INTEGER NOT NULL, is_proposed INTEGER NOT NULL, place INTEGER NOT NULL,
      body TEXT NOT NULL, PRIMARY KEY (session, key, is_proposed, place));
    INSERT INTO slices SELECT session, tasks.key, 0, item.key, item.value
      FROM tasks, json_each(body, '$.plan.slices') AS item;
    INSERT INTO slices SELECT session, tasks.key, 1, item.key, item.value
      FROM tasks, json_each(body, '$.plan.proposed_slices') AS item;
    UPDATE tasks SET body = json_remove(body, '$.plan.slices', '$.plan.proposed_slices')
      WHERE (session, key) IN (SELECT session, key FROM slices);
  )"};
  return steps;
}

void migrate(Database& database, const Path& path, const Strings& steps) {
  const auto found = static_cast<std::size_t>(parse_integer(database.query("PRAGMA user_version")[0][0]).value_or(0));
  if (found > steps.size()) {
    fail(path.string(), " was written by a newer afkd (format ", found, "; this one reads up to ", steps.size(),
         ") and was left as it is. Upgrade afkd.");
  }
  if (found == 0 && !database.query("SELECT 1 FROM sqlite_master").empty()) {
    fail(path.string(), " is not afkd's record, and was left as it is. Move it away, or set AFKD_HOME.");
  }
  database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  if (found == steps.size()) return;
  database.transact([&] {
    for (auto version = found; version < steps.size(); ++version) database.execute(steps[version]);
    database.execute(cat("PRAGMA user_version = ", steps.size()));
  });
}

}  // namespace afk
