#include "common/redact.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace afk {
namespace {

// Shorter values, such as "1" or "test", would blot out ordinary words.
constexpr std::size_t shortest_secret = 8;

/// The "user:password" of the first URL that has one.
std::string_view url_credentials(std::string_view text) {
  for (auto at = text.find("://"); at != std::string_view::npos; at = text.find("://", at + 3)) {
    const auto rest = text.substr(at + 3);
    const auto authority = rest.substr(0, rest.find_first_of("/ \t\n\"'"));
    if (const auto end = authority.rfind('@'); end != std::string_view::npos && end > 0) return rest.substr(0, end);
  }
  return {};
}

}  // namespace

bool sounds_secret(std::string_view name) {
  const auto words = split(lower(name), "_:/");
  const Strings telling{"key",  "apikey",      "token",   "secret", "password",  "passwd",
                        "pass", "credentials", "headers", "auth",   "authtoken", "pat"};
  return std::ranges::find_first_of(words, telling) != words.end();
}

void Redactor::add(std::string secret) {
  if (secret.size() < shortest_secret || std::ranges::contains(secrets_, secret)) return;
  secrets_.push_back(std::move(secret));
  std::ranges::sort(secrets_, std::greater{}, &std::string::size);
}

void Redactor::add_from(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    if (sounds_secret(name)) add(value);
    const auto credentials = url_credentials(value);
    add(std::string(credentials.substr(credentials.find(':') + 1)));
  }
}

std::string Redactor::clean(std::string_view text) const {
  std::string out(text);
  for (const auto& secret : secrets_) {
    if (out.contains(secret)) out = replace_all(out, secret, "[redacted]");
  }
  return out;
}

std::string Redactor::feed(std::string_view chunk) {
  auto text = clean(held_.append(chunk));
  std::size_t hold = 0;
  for (const std::string_view secret : secrets_) {
    for (auto length = std::min(secret.size() - 1, text.size()); length > hold; --length) {
      if (text.ends_with(secret.substr(0, length))) hold = length;
    }
  }
  held_ = text.substr(text.size() - hold);
  text.resize(text.size() - hold);
  return text;
}

std::string Redactor::flush() { return std::exchange(held_, {}); }

std::string without_url_credentials(std::string_view text) {
  std::string out;
  for (auto found = url_credentials(text); !found.empty(); found = url_credentials(text)) {
    const auto start = static_cast<std::size_t>(found.data() - text.data());
    out += text.substr(0, start);
    text.remove_prefix(start + found.size() + 1);
  }
  return out.append(text);
}

}  // namespace afk
