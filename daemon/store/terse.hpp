#pragma once

// Most fields of a task or an attempt are blank, and parsing their names would be most of the time that a session takes
// to load. from_text gives a missing field its default, so a field is left out where both it and its default are blank.

#include "common/codec.hpp"

namespace afk {
namespace detail {

/// Empty, zero or false. An enumeration's value always has a name.
template <class T>
bool is_blank_field(const T& value) {
  if constexpr (std::is_enum_v<T> || is_a<T, std::variant>) {
    return false;
  } else if constexpr (is_a<T, std::optional>) {
    return !value;
  } else if constexpr (std::ranges::range<T>) {
    return value.empty();
  } else {
    return value == T{};
  }
}

/// `start` is what decode_into will write over.
template <class T>
Json encode_tersely(const T& value, const T& start) {
  if constexpr (boost::describe::has_describe_members<T>::value) {
    auto object = Json::object();
    boost::mp11::mp_for_each<Fields<T>>([&](auto field) {
      const auto& held = value.*field.pointer;
      if constexpr (boost::describe::has_describe_members<std::remove_cvref_t<decltype(held)>>::value) {
        if (auto inner = encode_tersely(held, start.*field.pointer); !inner.empty())
          object[field.name] = std::move(inner);
      } else if (!is_blank_field(held) || !is_blank_field(start.*field.pointer)) {
        object[field.name] = encode_tersely(held, start.*field.pointer);
      }
    });
    return object;
  } else if constexpr (is_a<T, std::vector>) {
    auto array = Json::array();
    for (const auto& item : value) array.push_back(encode_tersely(item, {}));
    return array;
  } else {
    return encode(value);
  }
}

}  // namespace detail

template <class T>
std::string to_terse_text(const T& value) {
  return dump(detail::encode_tersely(value, {}));
}

}  // namespace afk
