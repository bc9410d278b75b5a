#pragma once

#include <functional>
#include <memory>

#include "http/url.hpp"
#include "loop/loop.hpp"

namespace afk {

struct HttpRequest {
  std::string method = "POST";
  std::string url;
  Variables headers;
  std::string body;
  /// For the whole exchange.
  Duration limit = 20s;
};

struct HttpResponse {
  int status = 0;
  /// Their names are in lower case.
  Variables headers;
  std::string body;
};

/// HTTP on the loop, over TLS that checks the certificate and the host's name. Failures never name the URL's path.
class HttpClient {
 public:
  using Done = std::function<void(Result<HttpResponse>)>;
  /// Dropping it abandons the exchange, and its Done is not called.
  using Ticket = std::shared_ptr<void>;

  HttpClient(Loop& loop, Network network);

  /// Never calls back before it returns.
  [[nodiscard]] Ticket send(HttpRequest request, Done done);
  /// Frees the trusted certificates until they are next needed.
  void rest() { trust_.reset(); }
  void use(Network network);

 private:
  friend class BlockingHttpClient;
  struct Trust;
  class Exchange;

  Loop& loop_;
  Network network_;
  std::shared_ptr<Trust> trust_;
};

/// The same, on the calling thread and off the loop. One call at a time.
class BlockingHttpClient {
 public:
  explicit BlockingHttpClient(Network network) : network_(std::move(network)) {}

  /// Throws when the URL or the network's settings are wrong.
  Result<HttpResponse> send(HttpRequest request);

 private:
  Network network_;
  std::shared_ptr<HttpClient::Trust> trust_;
};

}  // namespace afk
