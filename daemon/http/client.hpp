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
  struct Trust;
  class Exchange;

  Loop& loop_;
  Network network_;
  std::shared_ptr<Trust> trust_;
};

}  // namespace afk
