#pragma once

#include <map>

#include "common/json.hpp"
#include "http/client.hpp"
#include "model/user_settings.hpp"

namespace afk {

struct ApiReply {
  bool ok = false;
  Json result;
  /// Telegram's error code; 0 when it was not reached.
  int code = 0;
  /// Never holds the token.
  std::string problem;
  std::optional<Duration> retry_after;
  /// The chat's new id, when a group has become a supergroup.
  std::string moved_to;

  /// Trying again would not help.
  [[nodiscard]] bool is_refusal() const { return code >= 400 && code < 500 && code != 408 && code != 429; }
};

/// Single calls to the Bot API. Those under way are abandoned with this object.
class Api {
 public:
  using Done = std::function<void(const ApiReply&)>;

  Api(Loop& loop, TelegramAccount account, Network network);

  std::int64_t call(std::string_view method, const Json& params, Done done = nullptr, Duration limit = 20s);
  void abandon(std::int64_t call) { calls_.erase(call); }
  HttpClient& http() { return http_; }

 private:
  [[nodiscard]] ApiReply read_reply(const Result<HttpResponse>& response) const;

  TelegramAccount account_;
  HttpClient http_;
  std::int64_t calls_made_ = 0;
  std::map<std::int64_t, HttpClient::Ticket> calls_;
};

/// How long to wait after so many failures in a row.
Duration wait_after(const ApiReply& reply, int failures);

}  // namespace afk
