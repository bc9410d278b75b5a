// The one file that includes Beast, which is very slow to compile.

#include "http/client.hpp"

#include <openssl/evp.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "proto/message.hpp"

namespace afk {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

namespace {

constexpr std::size_t largest_response = std::size_t{32} << 20U;

std::string base64(const std::string& bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, 0);
  text.resize(static_cast<std::size_t>(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                                       reinterpret_cast<const unsigned char*>(bytes.data()),
                                                       static_cast<int>(bytes.size()))));
  return text;
}

}  // namespace

struct HttpClient::Trust {
  explicit Trust(const Network& network) {
    SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
    context.set_verify_mode(asio::ssl::verify_peer);
    if (network.ca_file.empty() && network.ca_folder.empty()) context.set_default_verify_paths();
    if (!network.ca_file.empty()) context.load_verify_file(network.ca_file);
    if (!network.ca_folder.empty()) context.add_verify_path(network.ca_folder);
  }

  asio::ssl::context context{asio::ssl::context::tls_client};
};

/// Resolve, connect, tunnel through any proxy, shake hands, write, read.
class HttpClient::Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(asio::io_context& context, HttpRequest request, Done done)
      : request_(std::move(request)), done_(std::move(done)), resolver_(context), socket_(context), timer_(context) {}

  void start(const Network& network, std::shared_ptr<Trust>& trust) {
    url_ = parse_url(request_.url);
    proxy_ = network.proxy_for(url_);
    if (url_.is_secure && !trust) trust = std::make_shared<Trust>(network);
    trust_ = trust;
    timer_.expires_after(request_.limit);
    timer_.async_wait(next([this] { give_up(cat("no answer within ", format_duration(request_.limit))); }));
    const auto& peer = proxy_ ? *proxy_ : url_;
    resolver_.async_resolve(peer.host, peer.port,
                            [self = shared_from_this()](error_code problem, const tcp::resolver::results_type& found) {
                              if (self->goes_on(problem))
                                asio::async_connect(self->socket_, found, self->next([self] { self->on_connected(); }));
                            });
  }

  void finish(Result<HttpResponse> result) {
    const auto done = std::exchange(done_, nullptr);
    abandon();
    if (done) done(std::move(result));
  }

  void abandon() {
    done_ = nullptr;
    error_code ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
    resolver_.cancel();
  }

 private:
  /// One type for every step's handler, so that each operation is compiled once.
  struct Next {
    std::shared_ptr<Exchange> self;
    std::function<void()> step;
    void operator()(error_code problem, const auto&... /*outcome*/) const {
      if (self->goes_on(problem)) step();
    }
  };
  Next next(std::function<void()> step) { return {shared_from_this(), std::move(step)}; }

  bool goes_on(error_code problem) {
    const auto verdict = tls_ ? SSL_get_verify_result(tls_->native_handle()) : X509_V_OK;
    if (problem)
      give_up(verdict == X509_V_OK ? problem.message()
                                   : cat("its certificate is not trusted: ", X509_verify_cert_error_string(verdict)));
    return static_cast<bool>(done_);
  }

  void give_up(const std::string& why) {
    finish(std::unexpected(
        Error(Exit::needs_person,
              cat(url_.authority(), proxy_ ? cat(", through the proxy ", proxy_->authority()) : "", ": ", why))));
  }

  void on_connected() {
    error_code ignored;
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
    if (!proxy_) return on_reached();
    message_ = {http::verb::connect, url_.authority(), 11};
    message_.set(http::field::host, url_.authority());
    if (!proxy_->credentials.empty())
      message_.set(http::field::proxy_authorization, "Basic " + base64(proxy_->credentials));
    parser_.emplace().skip(true);
    converse([this] {
      const auto status = parser_->get().result_int();
      status / 100 == 2 ? on_reached() : give_up(cat("the proxy answered ", status));
    });
  }

  void on_reached() {
    if (!url_.is_secure) return send_request();
    auto& tls = tls_.emplace(socket_, trust_->context);
    auto* checks = SSL_get0_param(tls.native_handle());
    if (X509_VERIFY_PARAM_set1_ip_asc(checks, url_.host.c_str()) != 1) {
      if (SSL_set1_host(tls.native_handle(), url_.host.c_str()) != 1) return give_up("its name cannot be checked");
      SSL_set_tlsext_host_name(tls.native_handle(), url_.host.c_str());
    }
    tls.async_handshake(asio::ssl::stream_base::client, next([this] { send_request(); }));
  }

  void send_request() {
    message_ = {http::string_to_verb(request_.method), url_.target, 11, std::move(request_.body)};
    const auto origin = url_.origin();
    message_.set(http::field::host, origin.substr(origin.rfind('/') + 1));
    message_.set(http::field::user_agent, cat("afkd/", version()));
    for (const auto& [name, value] : request_.headers) message_.set(name, value);
    message_.keep_alive(false);
    message_.prepare_payload();
    parser_.emplace().body_limit(largest_response);
    converse([this] {
      auto& answer = parser_->get();
      HttpResponse response{static_cast<int>(answer.result_int()), {}, std::move(answer.body())};
      for (const auto& field : answer) response.headers[lower(field.name_string())] = field.value();
      finish(std::move(response));
    });
  }

  void converse(std::function<void()> then) {
    const auto over = [&](auto& stream) {
      http::async_write(stream, message_,
                        next([this, &stream, then] { http::async_read(stream, buffer_, *parser_, next(then)); }));
    };
    tls_ ? over(*tls_) : over(socket_);
  }

  HttpRequest request_;
  Done done_;
  Url url_;
  std::optional<Url> proxy_;
  std::shared_ptr<Trust> trust_;
  tcp::resolver resolver_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer timer_;
  http::request<http::string_body> message_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::response_parser<http::string_body>> parser_;
};

HttpClient::HttpClient(Loop& loop, Network network) : loop_(loop), network_(std::move(network)) {}

HttpClient::Ticket HttpClient::send(HttpRequest request, Done done) {
  auto exchange = std::make_shared<Exchange>(loop_.context(), std::move(request), std::move(done));
  if (const auto started = capture([&] { exchange->start(network_, trust_); }); !started) {
    loop_.post([exchange, error = started.error()] { exchange->finish(std::unexpected(error)); });
  }
  return {exchange.get(), [exchange](void*) { exchange->abandon(); }};
}

void HttpClient::use(Network network) {
  if (network != network_) trust_.reset();
  network_ = std::move(network);
}

Result<HttpResponse> BlockingHttpClient::send(HttpRequest request) {
  asio::io_context context;
  Result<HttpResponse> outcome;
  std::make_shared<HttpClient::Exchange>(context, std::move(request), [&](Result<HttpResponse> result) {
    outcome = std::move(result);
  })->start(network_, trust_);
  context.run();
  return outcome;
}

}  // namespace afk
