#pragma once

#include <string>
#include <string_view>

#include "common/text.hpp"

namespace afk {

/// Replaces known secrets in text, also when a stream splits one between two chunks.
class Redactor {
 public:
  void add(std::string secret);
  /// Adds the values of the variables whose names say that they are secret, and passwords inside URLs.
  void add_from(const Variables& variables);

  [[nodiscard]] std::string clean(std::string_view text) const;
  /// Holds back an ending that may be the start of a secret.
  std::string feed(std::string_view chunk);
  std::string flush();

 private:
  Strings secrets_;
  std::string held_;
};

/// Whether a variable's name says that its value is a secret.
bool sounds_secret(std::string_view name);
/// "https://user:password@host/" becomes "https://host/".
std::string without_url_credentials(std::string_view text);

}  // namespace afk
