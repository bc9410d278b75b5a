#pragma once

#include <optional>
#include <string>

#include "common/describe.hpp"
#include "common/text.hpp"

namespace afk {

struct Url {
  bool is_secure = false;
  /// "user:password", decoded.
  std::string credentials;
  /// Without an IPv6 address's brackets.
  std::string host;
  std::string port;
  std::string target;

  /// "host:port".
  [[nodiscard]] std::string authority() const {
    return cat(host.contains(':') ? cat('[', host, ']') : host, ':', port);
  }
  /// "https://host", with the port unless it is the usual one.
  [[nodiscard]] std::string origin() const;
};

/// Its message never repeats the URL, which may hold a secret.
Url parse_url(std::string_view text);
/// For one part of a path, or one value in a query.
std::string percent_encoded(std::string_view text);

/// How a caller's environment says to reach the network.
struct Network {
  std::string proxy;
  std::string no_proxy;
  std::string ca_file;
  std::string ca_folder;

  static Network from(const Variables& caller);
  [[nodiscard]] std::optional<Url> proxy_for(const Url& url) const;
  bool operator==(const Network&) const = default;
};
AFK_FIELDS(Network, proxy, no_proxy, ca_file, ca_folder)

}  // namespace afk
