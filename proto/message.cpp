#include "proto/message.hpp"

namespace afk {

std::string_view version() { return AFK_VERSION; }

Json make_request(int id, std::string_view method, Json params) {
  auto message = make_notification(method, std::move(params));
  message["id"] = id;
  return message;
}

Json make_notification(std::string_view method, Json params) {
  return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

Json make_result(Json id, Json result) {
  return {{"jsonrpc", "2.0"}, {"id", std::move(id)}, {"result", std::move(result)}};
}

Json make_error(Json id, int code, std::string_view message) {
  return {{"jsonrpc", "2.0"}, {"id", std::move(id)}, {"error", {{"code", code}, {"message", message}}}};
}

std::string frame(const Json& message) { return dump(message) + '\n'; }

}  // namespace afk
