#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <string_view>
#include <type_traits>

/// Lists the fields that common/codec.hpp stores and sends. Their names are part of those formats.
#define AFK_FIELDS(Type, ...) BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))
/// Names an enumeration's values for name_of and the codec.
#define AFK_VALUES(Type, ...) BOOST_DESCRIBE_ENUM(Type, __VA_ARGS__)

namespace afk {

template <class Enum>
  requires std::is_enum_v<Enum>
std::string_view name_of(Enum value) {
  return boost::describe::enum_to_string(value, "?");
}

/// Lets std::visit take one lambda per alternative.
template <class... Cases>
struct Match : Cases... {
  using Cases::operator()...;
};

}  // namespace afk
