#pragma once

// The one table of commands. afkctl's arguments and help, and the daemon's check of parameters, both come from it.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace afk {

enum class Takes : std::uint8_t {
  /// A boolean.
  nothing,
  /// A string.
  value,
  /// An array of strings: the option may be repeated.
  values,
  /// A string, given without an option's name.
  position,
};

struct Parameter {
  /// The option's long name, and the member of the request's params.
  std::string_view name;
  Takes takes;
  std::string_view placeholder;
  std::string_view help;
  char letter = 0;
  bool required = false;
};

struct Method {
  std::string_view name;
  std::string_view summary;
  std::span<const Parameter> own_parameters;
  std::string_view example;
  /// Sending it twice does no harm, so a client may after losing its connection.
  bool repeatable = true;
  /// The request carries the caller's working directory and environment.
  bool needs_caller = false;

  /// With those that every method takes.
  [[nodiscard]] std::vector<Parameter> parameters() const;
};

std::span<const Method> methods();
const Method* find_method(std::string_view name);

}  // namespace afk
