#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "common/text.hpp"

// What bash fills into a value while it reads the settings, though it was meant for when a command runs.
namespace afk {

constexpr std::string_view advice_for_argument =
    ": the shell takes $ and a digit for an argument. Write an amount without the $, and anything else in single "
    "quotes or with \\$.";

inline bool is_gate_key(std::string_view key) { return key.ends_with("VERIFY_CMD") || key == "ADVISORY_CMD"; }

/// The first line of shell, with its line end and with all that its quotes, backslashes and here-document take in.
std::string_view first_shell_line(std::string_view text);

/// Refuses VERIFY_CMD="make; exit $?" and the like, which always pass, before any of the text runs.
void refuse_early_expansion(std::string_view file, std::string_view text);

/// A command that bash ran while it read the settings, as it was written.
struct TracedCommand {
  std::string origin;
  /// The function that it is in, if any.
  std::string function;
  bool has_arguments = false;
  std::string text;
};

/// Follows such slips from variable to variable. They count only once they reach a setting, since a script that the
/// file sources has its own good uses for $? and $1.
class ExpansionTrace {
 public:
  /// Which values a slip spoils.
  enum class Harm : std::uint8_t { any_value, command, gate, perhaps_gate };
  /// The first message of each kind.
  using Slips = std::map<Harm, std::string>;

  /// `variables` are those that are set at the start.
  explicit ExpansionTrace(const Strings& variables);
  void follow(const TracedCommand& command);
  /// Refuses or points out what would spoil the variable as the value of `key`.
  void check(const std::string& variable, std::string_view key, Strings& notices) const;

 private:
  /// For each variable that is set, and under "NAME()" for the arguments of a function.
  std::map<std::string, Slips> slips_;
};

}  // namespace afk
