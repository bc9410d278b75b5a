#include "telegram/api.hpp"

namespace afk {

Api::Api(Loop& loop, TelegramAccount account, Network network)
    : account_(std::move(account)), http_(loop, std::move(network)) {}

std::int64_t Api::call(std::string_view method, const Json& params, Done done, Duration limit) {
  const auto id = ++calls_made_;
  calls_[id] = http_.send({.url = cat(account_.api_base, "/bot", account_.token, '/', method),
                           .headers = {{"Content-Type", "application/json"}},
                           .body = dump(params),
                           .limit = limit},
                          [this, id, done = std::move(done)](const Result<HttpResponse>& response) {
                            calls_.erase(id);
                            if (done) done(read_reply(response));
                          });
  return id;
}

ApiReply Api::read_reply(const Result<HttpResponse>& response) const {
  if (!response) return {.problem = cat("Telegram cannot be reached at ", response.error().what())};
  const auto body = parse_json(response->body).value_or(Json());
  if (is_true(body, "ok")) return {.ok = true, .result = member(body, "result")};

  ApiReply reply{.code = response->status};
  if (const auto code = number_at(body, "error_code"); code >= 100 && code < 600) reply.code = static_cast<int>(code);
  // A gateway's error page can quote the URL.
  auto words = replace_all(text_at(body, "description"), account_.token, "[token]");
  words = replace_all(words, account_.token.substr(account_.token.find(':') + 1), "[token]");
  reply.problem = cat("Telegram answered ", reply.code, words.empty() ? "" : ": ", one_line(words));
  const auto& parameters = member(body, "parameters");
  if (const auto seconds = number_at(parameters, "retry_after"); seconds > 0) {
    reply.retry_after = Duration(static_cast<Duration::rep>(std::min(seconds, 86400.0) * 1000));
  }
  if (const auto& chat = member(parameters, "migrate_to_chat_id"); chat.is_number_integer())
    reply.moved_to = dump(chat);
  return reply;
}

Duration wait_after(const ApiReply& reply, int failures) {
  const auto growing = 250ms * (1U << static_cast<unsigned>(std::clamp(failures - 1, 0, 7)));
  return reply.retry_after.value_or(std::min<Duration>(growing, 30s));
}

}  // namespace afk
