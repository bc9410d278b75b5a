#pragma once

// The one table of commands. afkctl's arguments, help, manual pages and completions come from it, and so does the
// daemon's check of parameters.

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
  /// An array of strings: the words that follow the option, of which there may be none.
  list,
  /// A string, given without an option's name.
  position,
  /// What afkctl itself adds to the request. No option sets it.
  unlisted,
};

struct Parameter {
  /// The option's long name, and the member of the request's params.
  std::string_view name;
  Takes takes;
  std::string_view placeholder;
  std::string_view help;
  char letter = 0;
  bool required = false;
  /// Another name for the option.
  std::string_view alias;
  /// The words that a shell offers for its value, separated by spaces.
  std::string_view choices;
  /// It would block an agent or write a file for it, so MCP tools leave it out.
  bool for_people = false;
};

enum Trait : std::uint8_t {
  /// The request carries the caller's working directory and environment.
  with_caller = 1,
  /// Sending it twice would do harm, so a client that loses its connection does not.
  once = 2,
  /// An agent gets it as an MCP tool.
  tool = 4,
};

struct Method {
  std::string_view name;
  /// Its heading in the help.
  std::string_view group;
  std::string_view summary;
  std::span<const Parameter> own_parameters;
  /// One a line.
  std::string_view examples;
  unsigned traits = 0;

  [[nodiscard]] bool is(Trait trait) const { return (traits & trait) != 0; }
  /// Those that have an option, with the ones that every method takes.
  [[nodiscard]] std::vector<Parameter> parameters() const;
};

std::span<const Method> methods();
const Method* find_method(std::string_view name);

}  // namespace afk
