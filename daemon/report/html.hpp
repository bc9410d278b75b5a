#pragma once

#include <string>
#include <string_view>

#include "common/text.hpp"

namespace afk {

/// Markup that may be sent as it is. Only a string in the source code becomes markup: all else is escaped on its way
/// in.
class Html {
 public:
  struct Literal {
    consteval Literal(const char* markup) : text(markup) {}
    std::string_view text;
  };

  Html() = default;
  /// Each {} takes the next value: markup, or else text or a whole number. Attributes need double quotes.
  template <class... Values>
  explicit Html(Literal form, const Values&... values) {
    (fill(form.text, values), ...);
    markup_ += form.text;
  }

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  [[nodiscard]] const std::string& markup() const { return markup_; }
  [[nodiscard]] bool empty() const { return markup_.empty(); }

 private:
  void fill(std::string_view& form, const Html& value);
  void fill(std::string_view& form, std::string_view text);
  void fill(std::string_view& form, std::integral auto number) { fill(form, cat(number)); }

  std::string markup_;
};

/// Nothing, unless the condition holds.
inline Html when(bool condition, Html html) { return condition ? std::move(html) : Html(); }

}  // namespace afk
