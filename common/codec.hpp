#pragma once

// JSON for every type marked with AFK_FIELDS or AFK_VALUES. A field that a document lacks keeps its default, so adding
// one needs no migration.

#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <variant>

#include "common/describe.hpp"
#include "common/error.hpp"
#include "common/json.hpp"
#include "common/time.hpp"

namespace afk {
namespace detail {

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
using Fields = boost::describe::describe_members<T, boost::describe::mod_public>;

}  // namespace detail

template <class T>
Json encode(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (std::same_as<T, Duration>) {
    return value.count();
  } else if constexpr (std::same_as<T, Time>) {
    return value.time_since_epoch().count();
  } else if constexpr (detail::is_a<T, std::optional>) {
    return value ? encode(*value) : Json();
  } else if constexpr (detail::is_a<T, std::variant>) {
    return std::visit([](const auto& held) { return Json::object({{held.tag, encode(held)}}); }, value);
  } else if constexpr (detail::is_a<T, std::vector>) {
    auto array = Json::array();
    for (const auto& item : value) array.push_back(encode(item));
    return array;
  } else if constexpr (detail::is_a<T, std::map>) {
    auto object = Json::object();
    for (const auto& [key, item] : value) object[key] = encode(item);
    return object;
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    auto object = Json::object();
    boost::mp11::mp_for_each<detail::Fields<T>>([&](auto field) { object[field.name] = encode(value.*field.pointer); });
    return object;
  } else {
    return value;
  }
}

template <class T>
void decode_into(const Json& json, T& value) {
  if constexpr (std::is_enum_v<T>) {
    const auto name = json.get<std::string>();
    if (!boost::describe::enum_from_string(name.c_str(), value)) fail("unknown value \"", name, '"');
  } else if constexpr (std::same_as<T, Duration> || std::same_as<T, Time>) {
    value = T(Duration(json.get<Duration::rep>()));
  } else if constexpr (detail::is_a<T, std::optional>) {
    if (!json.is_null()) decode_into(json, value.emplace());
  } else if constexpr (detail::is_a<T, std::variant>) {
    bool known = false;
    boost::mp11::mp_for_each<T>([&](auto alternative) {
      if (!json.contains(alternative.tag)) return;
      decode_into(json.at(alternative.tag), alternative);
      value = std::move(alternative);
      known = true;
    });
    if (!known) fail("unknown kind of record: ", shorten(dump(json), 80));
  } else if constexpr (detail::is_a<T, std::vector>) {
    value.clear();
    for (const auto& item : json) decode_into(item, value.emplace_back());
  } else if constexpr (detail::is_a<T, std::map>) {
    for (auto item = json.begin(); item != json.end(); ++item) decode_into(*item, value[item.key()]);
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    boost::mp11::mp_for_each<detail::Fields<T>>([&](auto field) {
      if (const auto found = json.find(field.name); found != json.end()) decode_into(*found, value.*field.pointer);
    });
  } else {
    json.get_to(value);
  }
}

template <class T>
T decode(const Json& json) {
  T value{};
  decode_into(json, value);
  return value;
}

template <class T>
std::string to_text(const T& value) {
  return dump(encode(value));
}

template <class T>
T from_text(std::string_view text) {
  const auto json = parse_json(text);
  if (!json) fail("a record is not JSON: ", one_line(text, 80));
  return decode<T>(*json);
}

}  // namespace afk
