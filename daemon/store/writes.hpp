#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "model/state.hpp"

namespace afk {

/// A statement with its values. It refers to nothing, so the state may move on while another thread applies it.
struct Write {
  /// Makes a row's JSON, which takes far longer than the copy that it holds, on the thread that applies it.
  using Body = std::function<std::string()>;

  std::string sql;
  std::vector<std::variant<std::int64_t, std::string, Body>> values;
};
using Writes = std::vector<Write>;

/// Stores a session that the record does not have yet.
Writes writes_for_new(const State& state);
Writes writes_for(const State& state, const Changes& changes);

Write write_for_bot(const std::string& bot, std::string memory);

/// For one that is merged or closed.
Write write_to_forget_pull(const std::string& project, Number number);

}  // namespace afk
