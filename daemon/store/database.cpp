#include "store/database.hpp"

#include <sqlite3.h>

#include "common/describe.hpp"
#include "common/error.hpp"

namespace afk {

Database::Database(Path path) : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open(path_.c_str(), &opened);
  connection_.reset(opened);
  check(code);
  // Someone may be reading it with the sqlite3 program.
  sqlite3_busy_timeout(opened, 5000);
}

std::vector<Strings> Database::query(const std::string& sql, const std::vector<Value>& values) {
  auto cached = statements_.find(sql);
  if (cached == statements_.end()) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
    cached = statements_.try_emplace(sql, prepared, sqlite3_finalize).first;
  }
  auto* statement = cached->second.get();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> reset_afterwards(statement, sqlite3_reset);
  int place = 0;
  for (const auto& value : values) {
    ++place;
    check(std::visit(Match{[&](std::int64_t number) { return sqlite3_bind_int64(statement, place, number); },
                           [&](std::string_view text) {
                             return sqlite3_bind_text64(statement, place, text.empty() ? "" : text.data(), text.size(),
                                                        SQLITE_STATIC, SQLITE_UTF8);
                           }},
                     value));
  }
  std::vector<Strings> rows;
  int code = 0;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    auto& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.emplace_back(text == nullptr ? "" : text);
    }
  }
  check(code);
  return rows;
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::unique_ptr<Database, void (*)(Database*)> Database::hold_still() {
  query("BEGIN");
  return {this, [](Database* database) { database->roll_back(); }};
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  const bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  fail(path_.string(), ": ", sqlite3_errmsg(connection_.get()),
       is_damaged ? ". It is damaged and was left as it is. Restore it, or move it away to start a new record." : "");
}

void Database::roll_back() { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

}  // namespace afk
