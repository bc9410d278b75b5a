#pragma once

#include <optional>
#include <vector>

#include "common/file.hpp"
#include "git/git.hpp"
#include "model/settings.hpp"

namespace afk {

/// Finds the paths in a command that lead into the user's checkout, where no agent's work is. It judges the finished
/// command, so it is all one whether they were typed or came from $PWD, $(pwd) or git.
class CheckoutPaths {
 public:
  CheckoutPaths(Path project, const Settings& settings, const Variables& caller);

  /// Not counting the folders that the user has opened to agents, but for what git tracks there when there is no
  /// sandbox: such a script may well go to the checkout that it lies in.
  [[nodiscard]] std::optional<Path> first_in(std::string_view command) const;
  /// Refuses a gate that would judge the checkout. A sandbox hides it, so there it is only pointed out. `subject`
  /// starts the message.
  void check_gate(std::string_view subject, std::string_view command, Strings& notices) const;

 private:
  /// With no quotes, and with ~ and the variables that a gate gets written out.
  [[nodiscard]] std::string spelled_out(std::string_view command) const;
  [[nodiscard]] bool is_excused(const Path& inside) const;
  /// The first program that the command would find in the checkout by way of PATH.
  [[nodiscard]] std::optional<Path> first_program_in(std::string_view command) const;

  Path project_;
  Git git_;
  bool is_hidden_;
  Variables variables_;
  std::string search_path_;
  std::vector<Path> opened_;
};

}  // namespace afk
