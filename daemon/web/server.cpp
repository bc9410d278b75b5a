#include "web/server.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "proto/transport.hpp"

namespace afk {

namespace http = boost::beast::http;

namespace {

constexpr std::size_t most_connections = 64;
constexpr std::uint32_t longest_head = 16 << 10;
constexpr std::uint64_t longest_body = 64 << 10;

std::string head_of(const WebResponse& response) {
  const auto reason = http::obsolete_reason(static_cast<http::status>(response.status));
  return cat("HTTP/1.1 ", response.status, ' ', std::string(reason),
             "\r\nContent-Type: ", response.is_html ? "text/html" : "text/plain",
             "; charset=utf-8\r\nContent-Length: ", response.body.size(),
             "\r\nConnection: close\r\nCache-Control: no-store\r\nReferrer-Policy: same-origin"
             "\r\nX-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY"
             "\r\nCross-Origin-Resource-Policy: same-origin\r\n\r\n");
}

/// Host stops a name that was rebound to 127.0.0.1; Origin stops another site's form or script.
std::optional<WebResponse> objection_to(const http::request<http::string_body>& request, std::uint16_t port) {
  const std::string host(request[http::field::host]);
  if (request.count(http::field::host) != 1 || !holds({cat("127.0.0.1:", port), cat("localhost:", port)}, host))
    return WebResponse{403, cat("This page is served only as 127.0.0.1:", port, ".\n")};
  const bool is_post = request.method() == http::verb::post;
  if (!is_post && request.method() != http::verb::get) return WebResponse{405, "Only GET and POST are served.\n"};
  if ((is_post || request.count(http::field::origin) > 0) &&
      std::string(request[http::field::origin]) != "http://" + host)
    return WebResponse{403, "Only the page itself may send this.\n"};
  return std::nullopt;
}

}  // namespace

class WebServer::Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(WebServer& server, Fd socket) : server_(server), stream_(server.loop_, std::move(socket), {}) {
    parser_.eager(true);
    parser_.header_limit(longest_head);
    parser_.body_limit(longest_body);
  }

  void start() {
    stream_.read({.on_end = if_alive(+[](Exchange& self, bool) { self.hear_end(); }),
                  .on_bytes = if_alive(+[](Exchange& self, std::string_view bytes) { self.hear(bytes); })});
  }

  void close() { stream_.close(); }
  [[nodiscard]] bool has_asked() const { return has_asked_; }

 private:
  /// The server alone owns an exchange, so one that it has dropped hears nothing more.
  template <class Argument>
  std::function<void(Argument)> if_alive(void (*act)(Exchange&, Argument)) {
    return [weak = weak_from_this(), act](Argument argument) {
      if (const auto self = weak.lock()) act(*self, std::move(argument));
    };
  }

  void hear(std::string_view bytes) {
    if (has_asked_) return;
    unparsed_ += bytes;
    boost::system::error_code problem;
    while (!problem && !unparsed_.empty() && !parser_.is_done())
      unparsed_.erase(0, parser_.put(boost::asio::buffer(unparsed_), problem));
    const bool is_cut_short = (!problem && !parser_.is_done()) || problem == http::error::need_more;
    if (is_cut_short && unparsed_.size() <= longest_head) return;
    has_asked_ = true;
    if (problem) return respond({problem == http::error::body_limit ? 413 : 400, problem.message() + '\n'});
    auto request = parser_.release();
    if (const auto objection = objection_to(request, server_.port_)) return respond(*objection);
    server_.handler_({request.method() == http::verb::post, std::string(request.target()), std::move(request.body())},
                     if_alive(+[](Exchange& self, WebResponse response) { self.respond(std::move(response)); }));
  }

  void hear_end() {
    if (!has_asked_) leave();
  }

  void respond(WebResponse response) {
    if (std::exchange(has_answered_, true)) return;
    stream_.send(head_of(response));
    stream_.send(std::move(response.body));
    if (!stream_.is_open()) return leave();
    stream_.when_sent([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->leave();
    });
  }

  void leave() { server_.exchanges_.remove(shared_from_this()); }

  WebServer& server_;
  Stream stream_;
  http::request_parser<http::string_body> parser_;
  std::string unparsed_;
  bool has_asked_ = false;
  bool has_answered_ = false;
};

WebServer::WebServer(Loop& loop, std::uint16_t port, Handler handler)
    : WebServer(loop, listen_on_loopback(port), std::move(handler)) {}

WebServer::WebServer(Loop& loop, std::pair<Fd, std::uint16_t> listening, Handler handler)
    : loop_(loop),
      port_(listening.second),
      handler_(std::move(handler)),
      listener_(loop, std::move(listening.first), [this](int listener) { accept(listener); }) {}

WebServer::~WebServer() {
  for (const auto& exchange : exchanges_) exchange->close();
}

void WebServer::accept(int listener) {
  auto socket = accept_from(listener);
  if (!socket) return;
  if (exchanges_.size() >= most_connections) {
    // Connections that say nothing go first, so that they cannot crowd the page out.
    auto oldest = std::ranges::find(exchanges_, false, &Exchange::has_asked);
    if (oldest == exchanges_.end()) oldest = exchanges_.begin();
    (*oldest)->close();
    exchanges_.erase(oldest);
  }
  exchanges_.emplace_back(std::make_shared<Exchange>(*this, std::move(socket)))->start();
}

}  // namespace afk
