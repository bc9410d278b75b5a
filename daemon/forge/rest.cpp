#include "forge/rest.hpp"

#include <re2/re2.h>

#include <thread>

#include "common/clock.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

constexpr int most_tries = 3;
constexpr int most_redirects = 5;
constexpr int most_pages = 1000;
constexpr Duration longest_wait_in_place = 5s;
constexpr std::size_t largest_cache = std::size_t{8} << 20U;

/// A write was sent, and may or may not have been carried out.
class OutcomeUnknown : public ForgeAway {
 public:
  explicit OutcomeUnknown(const ForgeAway& cause) : ForgeAway(cause) {}
};

/// No answer, or a server's error: worth another try at once.
class Hiccup : public ForgeAway {
 public:
  explicit Hiccup(const std::string& message) : ForgeAway(message, {}) {}
};

template <class Failure, class Work>
auto retrying(const Work& work) {
  for (int tries = 1;; ++tries) {
    try {
      return work();
    } catch (const Failure&) {
      if (tries == most_tries) throw;
    }
    std::this_thread::sleep_for(250ms * tries * tries);
  }
}

bool is_loopback(const std::string& host) {
  static const RE2 form(R"(localhost|::1|127(\.\d+){3})");
  return RE2::FullMatch(host, form);
}

std::string words_in(const HttpResponse& response) {
  const auto body = parse_json(response.body).value_or(Json());
  Strings words{text_at(body, "message")};
  for (const auto& error : member(body, "errors")) {
    const auto message = error.is_string() ? error.get<std::string>() : text_at(error, "message");
    words.push_back(message.empty() ? cat(text_at(error, "field"), ' ', text_at(error, "code")) : message);
  }
  std::erase(words, "");
  return join(words, ": ");
}

/// How long to stay away, if the answer is a rate limit or a pause that the server announced.
std::optional<Duration> wait_asked_by(const Url& url, const HttpResponse& response) {
  const auto header = [&](const std::string& name) { return parse_integer(value_of(response.headers, name)); };
  const auto stated = header("retry-after");
  const bool is_spent = header("x-ratelimit-remaining") == 0;
  // GraphQL reports a limit with the status 200.
  const bool may_say_so = response.status == 403 || (response.status == 200 && url.target.ends_with("/graphql"));
  const bool is_limit = response.status == 429 || (response.status == 403 && (stated || is_spent)) ||
                        (may_say_so && lower(words_in(response)).contains("rate limit"));
  if (!is_limit) return std::nullopt;
  Duration wait = 1min;
  if (stated) {
    wait = std::clamp<std::int64_t>(*stated, 0, 86400) * 1s;
  } else if (const auto reset = header("x-ratelimit-reset"); reset && is_spent) {
    wait = time_from_seconds(static_cast<double>(*reset)) - wall_time();
  }
  return std::clamp<Duration>(wait, 1s, 24h);
}

std::string resolved(const std::string& location, const std::string& from) {
  const auto base = parse_url(from);
  auto url = location.starts_with('/') ? base.origin() + location : location;
  const auto parsed = capture([&] { return parse_url(url); });
  if (!parsed || (base.is_secure && !parsed->is_secure))
    fail(base.origin(),
         " pointed to an address that is unreadable or not encrypted. Check the forge's own URL setting.");
  return url;
}

std::string next_link(const HttpResponse& response) {
  static const RE2 form(R"(<([^>]+)>\s*;\s*rel="next")");
  std::string url;
  RE2::PartialMatch(value_of(response.headers, "link"), form, &url);
  return url;
}

std::string with_query(const std::string& path, std::string_view more) {
  return cat(path, path.contains('?') ? '&' : '?', more);
}

}  // namespace

Rest::Rest(const Remote& remote, std::string token, const Network& network)
    : Rest(remote, std::move(token), BlockingHttpClient(network)) {}

Rest::Rest(const Remote& remote, std::string token, BlockingHttpClient http)
    : remote_(remote),
      token_(std::move(token)),
      gap_between_writes_(remote.kind == ForgeKind::github && !is_loopback(parse_url(remote.api).host) ? 1s : 0s),
      http_(std::move(http)) {}

std::unique_ptr<Rest> Rest::another() {
  const auto lock = turn();
  // A copy of the client shares the trusted certificates, which are slow to load.
  return std::unique_ptr<Rest>(new Rest(remote_, token_, http_));
}

Json Rest::get(const std::string& path) { return json_of(read(path)); }

std::optional<Json> Rest::find(const std::string& path) {
  try {
    return std::make_optional(get(path));
  } catch (const ForgeRefusal& refusal) {
    if (refusal.status != 404 && refusal.status != 410) throw;
    return std::nullopt;
  }
}

std::string Rest::download(const std::string& path) { return succeed({"GET", url_of(path)}).body; }

Json Rest::ask(const std::string& path, const Json& body) {
  return json_of(retrying<Hiccup>([&] { return succeed({"POST", url_of(path), dump(body)}); }));
}

JsonList Rest::list(const std::string& path, std::string_view key) {
  const bool is_github = remote_.kind == ForgeKind::github;
  const auto first = url_of(with_query(path, is_github ? "per_page=100" : "limit=50"));
  JsonList all;
  auto url = first;
  for (int page = 1; page <= most_pages; ++page) {
    const auto response = read(url);
    std::ranges::move(items_of(response, key), std::back_inserter(all));
    const auto next = next_link(response);
    if (next.empty()) return all;
    // Gitea writes its links with its ROOT_URL, which need not be the address by which it is reached.
    url = is_github ? resolved(next, url) : cat(first, "&page=", page + 1);
  }
  fail(remote_.site, " gave more than ", most_pages, " pages of ", path);
}

JsonList Rest::list_until_empty(const std::string& path, std::string_view key) {
  JsonList all;
  for (int page = 1; page <= most_pages; ++page) {
    auto items = items_of(read(with_query(path, cat("limit=50&page=", page))), key);
    if (items.empty()) return all;
    std::ranges::move(items, std::back_inserter(all));
  }
  fail(remote_.site, " gave more than ", most_pages, " pages of ", path);
}

Json Rest::write(const std::string& method, const std::string& path, const Json& body) {
  try {
    const auto response = succeed({method, url_of(path), body.is_null() ? "" : dump(body), true});
    return response.body.empty() ? Json() : json_of(response);
  } catch (const Hiccup& hiccup) {
    throw OutcomeUnknown(hiccup);
  }
}

void Rest::persist(const std::function<void()>& look_then_write) {
  const auto lock = turn();
  retrying<OutcomeUnknown>(look_then_write);
}

std::string Rest::quote(std::string_view words) const { return one_line(replace_all(words, token_, "[token]"), 400); }

std::string Rest::url_of(const std::string& path) const { return path.starts_with('/') ? remote_.api + path : path; }

std::string Rest::describe(const Call& call, const HttpResponse& response) const {
  const auto target = parse_url(call.url).target;
  const auto words = quote(words_in(response));
  return cat(remote_.site, " answered ", response.status, " to ", call.method, ' ',
             quote(target.substr(0, target.find('?'))), words.empty() ? "" : ": ", words);
}

Json Rest::json_of(const HttpResponse& response) const {
  auto json = parse_json(response.body);
  if (!json) throw Hiccup(cat(remote_.api, " answered with something that is not JSON. Is it the API's address?"));
  return std::move(*json);
}

JsonList Rest::items_of(const HttpResponse& response, std::string_view key) const {
  const auto json = json_of(response);
  const auto& items = key.empty() || !json.contains(key) ? json : member(json, key);
  // Gitea writes some empty lists as null.
  if (!items.is_array() && !items.is_null()) fail(remote_.api, " answered with something that is not a list");
  return {items.begin(), items.end()};
}

HttpResponse Rest::read(const std::string& path) {
  const auto lock = turn();
  const auto url = url_of(path);
  auto response = retrying<Hiccup>([&] { return succeed({"GET", url}); });
  remember(url, response);
  return response;
}

HttpResponse Rest::succeed(const Call& call) {
  const auto lock = turn();
  auto response = within_limits(call);
  if (response.status / 100 == 2) return response;
  if (const auto known = cache_.find(call.url); response.status == 304 && known != cache_.end()) return known->second;
  const auto message = describe(call, response);
  if (response.status >= 500 || response.status == 408) {
    const auto stated = parse_duration(value_of(response.headers, "retry-after"));
    if (stated > longest_wait_in_place) throw ForgeAway(message, std::min<Duration>(*stated, 24h));
    throw Hiccup(message);
  }
  const Variables advice{{"401", "The token is wrong or has expired; make a new one."},
                         {"403", "Check the token's scopes and its account's access."},
                         {"404", "It does not exist, or the token may not see it."}};
  const auto way_out = value_of(advice, cat(response.status));
  throw ForgeRefusal(way_out.empty() ? message : cat(message, message.ends_with('.') ? " " : ". ", way_out),
                     response.status);
}

HttpResponse Rest::within_limits(const Call& call) {
  for (int tries = 0;; ++tries) {
    const auto barred = next_call_ - since_boot();
    if (barred > longest_wait_in_place || tries == most_tries)
      throw ForgeAway(cat(remote_.site, " has a rate limit, and asks for a pause of ", format_duration(barred)),
                      barred);
    std::this_thread::sleep_for(call.is_write ? std::max(barred, next_write_ - since_boot()) : barred);
    auto response = follow(call);
    const auto wait = wait_asked_by(parse_url(call.url), response);
    if (!wait) return response;
    next_call_ = since_boot() + *wait;
  }
}

HttpResponse Rest::follow(const Call& call) {
  const auto home = parse_url(remote_.api).origin();
  auto url = call.url;
  for (int hops = 0; hops <= most_redirects; ++hops) {
    HttpRequest request{.method = call.method, .url = url, .body = call.body, .limit = 1min};
    if (const auto origin = parse_url(url).origin(); origin == home) {
      request.headers = {{"Authorization", "Bearer " + token_}, {"Accept", "application/json"}};
      if (remote_.kind == ForgeKind::github) {
        request.headers["Accept"] = "application/vnd.github+json";
        request.headers["X-GitHub-Api-Version"] = "2022-11-28";
      }
      if (!call.body.empty()) request.headers["Content-Type"] = "application/json";
      if (const auto known = cache_.find(call.url); call.method == "GET" && known != cache_.end())
        request.headers["If-None-Match"] = value_of(known->second.headers, "etag");
    } else if (call.method != "GET") {
      fail(home, " redirects to ", origin,
           ", where the token is not sent. If the forge has moved, set its new address.");
    }
    auto response = http_.send(std::move(request));
    if (call.is_write) next_write_ = since_boot() + gap_between_writes_;
    if (!response) throw Hiccup(cat("the forge cannot be reached at ", response.error().what()));
    const auto location = value_of(response->headers, "location");
    // 303 says that a write was carried out, so it must not be sent again.
    if (response->status / 100 != 3 || location.empty() || (response->status == 303 && call.is_write))
      return std::move(*response);
    url = resolved(location, url);
  }
  fail(home, " redirects more than ", most_redirects, " times in a row");
}

void Rest::remember(const std::string& url, const HttpResponse& response) {
  const auto size_of = [&](const HttpResponse& kept) { return url.size() + kept.body.size() + 2048; };
  if (const auto old = cache_.extract(url)) cached_bytes_ -= size_of(old.mapped());
  if (!response.headers.contains("etag") || size_of(response) > largest_cache / 4) return;
  if (cached_bytes_ + size_of(response) > largest_cache) {
    cache_.clear();
    cached_bytes_ = 0;
  }
  cached_bytes_ += size_of(response);
  cache_.emplace(url, response);
}

}  // namespace afk
