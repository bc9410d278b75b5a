#include "store/store.hpp"

#include <list>

#include "common/codec.hpp"
#include "store/schema.hpp"

namespace afk {
namespace {

Strings first_column(std::vector<Strings> rows) {
  Strings column;
  column.reserve(rows.size());
  for (auto& row : rows) column.push_back(std::move(row[0]));
  return column;
}

template <class Body>
std::map<EffectId, Body> keyed(Database& database, std::string_view table, const std::string& session) {
  std::map<EffectId, Body> bodies;
  for (const auto& row : database.query(cat("SELECT key, body FROM ", table, " WHERE session = ?"), {session})) {
    bodies.emplace(parse_integer(row[0]).value_or(0), from_text<Body>(row[1]));
  }
  return bodies;
}

State read_head(Database& database, const std::string& session) {
  const auto head = database.query(
      "SELECT charters.body, sessions.body FROM charters JOIN sessions USING (session) WHERE session = ?", {session});
  if (head.empty()) fail("the record has no session ", session);
  return {.charter = from_text<Charter>(head[0][0]), .session = from_text<Session>(head[0][1])};
}

/// The row begins with the session, key and body of a task.
Progress progress_in(Database& database, const Strings& row) {
  auto progress = from_text<Progress>(row[2]);
  for (const auto& slice :
       database.query("SELECT is_proposed, body FROM slices WHERE session = ? AND key = ? ORDER BY is_proposed, place",
                      {row[0], parse_integer(row[1]).value_or(0)})) {
    slice[0] == "1" ? progress.plan.proposed_slices.push_back(from_text<TaskSpec>(slice[1]))
                    : progress.plan.slices.push_back(from_text<Slice>(slice[1]));
  }
  return progress;
}

/// `source` is what follows FROM.
std::vector<Task> tasks_from(Database& database, std::string_view source, const std::vector<Database::Value>& values) {
  const auto rows =
      database.query(cat("SELECT session, key, tasks.body, briefs.body, fingerprint FROM ", source), values);
  std::vector<Task> tasks;
  tasks.reserve(rows.size());
  for (const auto& row : rows) tasks.push_back({progress_in(database, row), from_text<TaskSpec>(row[3]), row[4]});
  return tasks;
}

std::vector<Task> read_tasks(Database& database, const std::string& session, std::int64_t first = 0,
                             std::int64_t last = INT64_MAX) {
  return tasks_from(database,
                    "briefs JOIN tasks USING (session, key) WHERE session = ? AND key BETWEEN ? AND ? ORDER BY key",
                    {session, first, last});
}

}  // namespace

Store::Store(const Path& path) : database_(path), reader_(path) { migrate(database_, path); }

void Store::apply(const Writes& writes) {
  const std::scoped_lock lock(turn_);
  database_.transact([&] {
    for (const auto& write : writes) {
      std::vector<Database::Value> values;
      values.reserve(write.values.size());
      std::list<std::string> bodies;
      const Match as_value{[&](const Write::Body& body) { return Database::Value(bodies.emplace_back(body())); },
                           [](const auto& held) { return Database::Value(held); }};
      for (const auto& value : write.values) values.push_back(std::visit(as_value, value));
      database_.query(write.sql, values);
    }
  });
}

State Store::load(const std::string& session) {
  const std::scoped_lock lock(turn_to_read_);
  const auto one_moment = reader_.hold_still();
  auto state = read_head(reader_, session);
  state.tasks = read_tasks(reader_, session);
  state.attempts = keyed<Attempt>(reader_, "attempts", session);
  state.pending = keyed<Effect>(reader_, "effects", session);
  for (auto& [key, body] : keyed<Decision>(reader_, "decisions", session)) state.decisions.push_back(std::move(body));
  for (auto& [key, body] : keyed<JournalEntry>(reader_, "journal", session)) state.journal.push_back(std::move(body));
  return state;
}

State Store::load_outline(const std::string& session) {
  const std::scoped_lock lock(turn_to_read_);
  const auto one_moment = reader_.hold_still();
  auto state = read_head(reader_, session);
  if (!state.session.yield) state.tasks = read_tasks(reader_, session);
  return state;
}

State Store::load_task(const std::string& session, std::size_t index) {
  const std::scoped_lock lock(turn_to_read_);
  const auto one_moment = reader_.hold_still();
  const auto key = static_cast<std::int64_t>(index);
  auto state = read_head(reader_, session);
  state.session.base_at = state.session.integration_at = std::nullopt;
  state.tasks = read_tasks(reader_, session, key, key);
  for (const auto& row :
       reader_.query("SELECT body FROM attempts WHERE session = ? AND coalesce(json_extract(body, '$.task'), 0) = ?",
                     {session, key})) {
    auto attempt = from_text<Attempt>(row[0]);
    attempt.task = 0;
    state.attempts.emplace(attempt.id, std::move(attempt));
  }
  return state;
}

Strings Store::task_ids(const std::string& session) {
  const std::scoped_lock lock(turn_to_read_);
  return first_column(
      reader_.query("SELECT json_extract(body, '$.id') FROM briefs WHERE session = ? ORDER BY key", {session}));
}

Strings Store::unsettled_sessions(Time guarded_since) {
  const std::scoped_lock lock(turn_to_read_);
  return first_column(reader_.query(
      "SELECT session FROM sessions WHERE status = 'active' OR session IN (SELECT session FROM effects) OR "
      "(json_extract(body, '$.guard.conversation') != '' AND json_extract(body, '$.updated') > ?)",
      {guarded_since.time_since_epoch().count()}));
}

Variables Store::bot_memories() {
  const std::scoped_lock lock(turn_to_read_);
  Variables memories;
  for (auto& row : reader_.query("SELECT bot, body FROM bots")) memories[row[0]] = std::move(row[1]);
  return memories;
}

std::optional<std::string> Store::session_that_asked(const std::string& decision) {
  const std::scoped_lock lock(turn_to_read_);
  const auto rows = reader_.query(
      "SELECT session FROM decisions WHERE json_extract(body, '$.id') = ? ORDER BY rowid DESC", {decision});
  return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
}

Strings Store::sessions_of(const std::string& project) {
  const std::scoped_lock lock(turn_to_read_);
  return first_column(reader_.query("SELECT session FROM charters WHERE project = ? ORDER BY rowid DESC", {project}));
}

Strings Store::sessions_ended_before(const std::string& project, Time time) {
  const std::scoped_lock lock(turn_to_read_);
  return first_column(reader_.query(
      "SELECT session FROM charters JOIN sessions USING (session) WHERE project = ? AND status != 'active' "
      "AND json_extract(sessions.body, '$.updated') <= ? ORDER BY charters.rowid",
      {project, time.time_since_epoch().count()}));
}

std::vector<Precedent> Store::precedents(const std::string& project, const std::string& fingerprint) {
  const std::scoped_lock lock(turn_to_read_);
  const auto one_moment = reader_.hold_still();
  std::vector<Precedent> found;
  for (const auto& row : reader_.query(
           "SELECT session, key, tasks.body, base FROM briefs CROSS JOIN tasks USING (session, key) "
           "CROSS JOIN charters USING (session) WHERE briefs.project = ? AND fingerprint = ? AND "
           "(json_extract(tasks.body, '$.work.commit') != '' OR json_extract(tasks.body, '$.saved_work') NOTNULL) "
           "ORDER BY briefs.rowid DESC LIMIT ?",
           {project, fingerprint, most_precedents})) {
    found.push_back({row[0], row[3], progress_in(reader_, row)});
  }
  return found;
}

std::vector<Task> Store::published_tasks(const std::string& project) {
  const std::scoped_lock lock(turn_to_read_);
  const auto one_moment = reader_.hold_still();
  return tasks_from(reader_,
                    "pulls JOIN tasks USING (session, key) JOIN briefs USING (session, key) WHERE pulls.project = ? "
                    "ORDER BY number",
                    {project});
}

Store::WatchedNight Store::watched_night(const std::string& project, Time since) {
  const std::scoped_lock lock(turn_to_read_);
  WatchedNight night;
  auto& spent = night.spent;
  for (const auto& row :
       reader_.query("SELECT sessions.body FROM charters JOIN sessions USING (session) WHERE project = ? AND "
                     "json_extract(charters.body, '$.created') >= ? AND json_extract(charters.body, '$.is_watched')",
                     {project, since.time_since_epoch().count()})) {
    const auto session = from_text<Session>(row[0]);
    spent.cost_usd += session.cost_usd;
    spent.tokens += session.tokens;
    spent.weekly_percent += session.allowance.used;
    if (session.ending && session.ending != SessionStatus::completed) night.ended_by = session.stop_reason;
  }
  return night;
}

}  // namespace afk
