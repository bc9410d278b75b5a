#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/file.hpp"
#include "common/text.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace afk {

/// An SQLite connection, for one thread at a time.
class Database {
 public:
  using Value = std::variant<std::int64_t, std::string_view>;

  explicit Database(Path path);

  /// One statement. Returns its rows, every column as text.
  std::vector<Strings> query(const std::string& sql, const std::vector<Value>& values = {});
  /// Several statements.
  void execute(const std::string& sql);

  /// All that `work` does, or nothing.
  template <class Work>
  void transact(const Work& work) {
    query("BEGIN IMMEDIATE");
    try {
      work();
      query("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

  /// While the result lives, queries see no later write by another connection.
  [[nodiscard]] std::unique_ptr<Database, void (*)(Database*)> hold_still();

 private:
  void check(int code) const;
  void roll_back();

  Path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace afk
