#pragma once

// JSON-RPC 2.0 messages, as afkctl, afkd and afk-worker exchange them.

#include <string>
#include <string_view>

#include "common/json.hpp"

namespace afk {

std::string_view version();

namespace rpc_error {
constexpr int parse = -32700;
constexpr int invalid_request = -32600;
constexpr int no_such_method = -32601;
constexpr int invalid_params = -32602;
}  // namespace rpc_error

Json make_request(int id, std::string_view method, Json params);
Json make_notification(std::string_view method, Json params);
Json make_result(Json id, Json result);
Json make_error(Json id, int code, std::string_view message);

/// The message as it travels: one line.
std::string frame(const Json& message);

}  // namespace afk
