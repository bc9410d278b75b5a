#include "http/url.hpp"

#include <re2/re2.h>

#include <cctype>
#include <charconv>

#include "common/error.hpp"

namespace afk {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape = text[at] == '%' && digits.size() == 2 &&
                           std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    out += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
  return out;
}

}  // namespace

Url parse_url(std::string_view text) {
  static const RE2 form(R"((?i)http(s?)://(?:([^/]*)@)?(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?([/?][!-~]*)?)");
  Url url;
  std::string secure;
  std::string address;
  if (!RE2::FullMatch(text, form, &secure, &url.credentials, &address, &url.host, &url.port, &url.target)) {
    refuse("not an http or https URL");
  }
  url.is_secure = !secure.empty();
  url.credentials = percent_decoded(url.credentials);
  url.host = lower(url.host + address);
  if (url.port.empty()) url.port = url.is_secure ? "443" : "80";
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  return url;
}

std::string Url::origin() const {
  const auto place = authority();
  return cat(is_secure ? "https://" : "http://",
             port == (is_secure ? "443" : "80") ? place.substr(0, place.rfind(':')) : place);
}

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string out;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("-._~").contains(letter);
    out += is_plain ? cat(letter) : cat('%', digits[byte / 16U], digits[byte % 16U]);
  }
  return out;
}

Network Network::from(const Variables& caller) {
  const auto either_case = [&](const std::string& name) {
    const auto small = value_of(caller, lower(name));
    return small.empty() ? value_of(caller, name) : small;
  };
  return {either_case("HTTPS_PROXY"), either_case("NO_PROXY"), value_of(caller, "SSL_CERT_FILE"),
          value_of(caller, "SSL_CERT_DIR")};
}

std::optional<Url> Network::proxy_for(const Url& url) const {
  if (proxy.empty() || !url.is_secure) return std::nullopt;
  for (const auto& entry : split(lower(no_proxy), ", ")) {
    const auto name = entry.substr(std::min(entry.find_first_not_of("*."), entry.size()));
    if (entry == "*" || url.host == name || url.authority() == name || url.host.ends_with('.' + name))
      return std::nullopt;
  }
  const auto parsed = capture([&] { return parse_url(proxy.contains("://") ? proxy : "http://" + proxy); });
  if (!parsed || parsed->is_secure) refuse("HTTPS_PROXY must be an http:// URL");
  return *parsed;
}

}  // namespace afk
