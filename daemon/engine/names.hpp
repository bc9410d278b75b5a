#pragma once

#include <string>
#include <unordered_map>

namespace afk {

/// Gives out names that differ in any letter case, since some file systems do not tell those apart.
class UniqueNames {
 public:
  /// What stands before the number of a name that is wanted again.
  explicit UniqueNames(char separator) : separator_(separator) {}

  void note(const std::string& name);
  std::string claim(const std::string& wanted);

 private:
  char separator_;
  /// Each name that is taken, with the last number that was tried after it.
  std::unordered_map<std::string, int> taken_;
};

/// The last parts of a session's branch names.
class BranchNames {
 public:
  BranchNames();

  void note(const std::string& branch) { names_.note(branch.substr(branch.rfind('/') + 1)); }
  /// Valid in a ref's name on every file system, whatever the task's id holds.
  std::string claim_for(const std::string& id);

 private:
  UniqueNames names_{'.'};
};

}  // namespace afk
