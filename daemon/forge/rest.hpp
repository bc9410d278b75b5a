#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "common/json.hpp"
#include "forge/forge.hpp"
#include "http/client.hpp"

namespace afk {

/// The forge understood, and said no.
class ForgeRefusal : public Error {
 public:
  ForgeRefusal(const std::string& message, int answered) : Error(Exit::needs_person, message), status(answered) {}
  int status;
};

using JsonList = std::vector<Json>;

/// Calls to one forge's API, one at a time. A path is relative to the API's root, or a whole URL.
class Rest {
 public:
  Rest(const Remote& remote, std::string token, const Network& network);

  /// Another line to the same forge, whose calls may overlap with this one's.
  [[nodiscard]] std::unique_ptr<Rest> another();

  Json get(const std::string& path);
  /// Nothing when it is not there.
  std::optional<Json> find(const std::string& path);
  std::string download(const std::string& path);
  /// A POST that changes nothing.
  Json ask(const std::string& path, const Json& body);
  /// Every page, by the Link header. `key` names the member that holds the items, if the answer is an object.
  JsonList list(const std::string& path, std::string_view key = "");
  /// For lists that have no Link header, and whose pages may be thinned out: up to the first empty page.
  JsonList list_until_empty(const std::string& path, std::string_view key = "");

  /// Sent once. Call it within `persist`.
  Json write(const std::string& method, const std::string& path, const Json& body = {});
  /// Runs `look_then_write` with no other call between, and again from the top when a write's outcome is unknown.
  void persist(const std::function<void()>& look_then_write);

  /// Keeps other threads' calls out.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> turn() { return std::unique_lock(mutex_); }
  /// Made fit to show.
  [[nodiscard]] std::string quote(std::string_view words) const;

 private:
  Rest(const Remote& remote, std::string token, BlockingHttpClient http);

  struct Call {
    std::string method;
    std::string url;
    std::string body;
    bool is_write = false;
  };

  [[nodiscard]] std::string url_of(const std::string& path) const;
  [[nodiscard]] std::string describe(const Call& call, const HttpResponse& response) const;
  [[nodiscard]] Json json_of(const HttpResponse& response) const;
  [[nodiscard]] JsonList items_of(const HttpResponse& response, std::string_view key) const;
  HttpResponse read(const std::string& path);
  HttpResponse succeed(const Call& call);
  HttpResponse within_limits(const Call& call);
  HttpResponse follow(const Call& call);
  void remember(const std::string& url, const HttpResponse& response);

  Remote remote_;
  std::string token_;
  Duration gap_between_writes_;
  BlockingHttpClient http_;
  std::recursive_mutex mutex_;
  Duration next_call_{};
  Duration next_write_{};
  std::map<std::string, HttpResponse> cache_;
  std::size_t cached_bytes_ = 0;
};

}  // namespace afk
