#pragma once

#include <unistd.h>

#include "support/world.hpp"

namespace afk {

/// A world that belongs to the account named by the parameter: "root" or "user".
class Accounts : public World, public WithParamInterface<std::string> {
 protected:
  Accounts() {
    if (GetParam() == "root" || geteuid() != 0) return;
    // Root's build folder may be closed to others.
    for (const auto* name : {"afkd", "afkctl", "afk-worker"}) link_or_copy(programs / name, borrowed / "afk" / name);
    programs = borrowed / "afk";
    prefix = {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
    hand_over();
  }

  [[nodiscard]] bool is_another_account() const { return !prefix.empty(); }

  // These first give the account what the test has written.
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  std::string sh(const std::string& script) const {  // NOLINT(*-nodiscard)
    hand_over();
    return World::sh(script);
  }
  void commit(const Variables& files) const {
    for (const auto& [name, text] : files) write_file(repo / name, text);
    sh("git add -A && git commit -qm 'Add files'");
  }
  Report run(const Strings& options = {}) const {  // NOLINT(*-nodiscard)
    hand_over();
    return World::run(options);
  }
  [[nodiscard]] Output try_run(const Strings& options = {}) const {
    hand_over();
    return World::try_run(options);
  }
  void detach(const Strings& options = {}) const {
    hand_over();
    World::detach(options);
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  /// For hard links to files outside the world, which must keep their owner.
  Path borrowed = root / "borrowed";

 private:
  void hand_over() const {
    if (!is_another_account()) return;
    // The state directory is the account's already, and its files come and go.
    const auto changed =
        afk::run({.argv = {"find", root.path(), "-path", borrowed, "-prune", "-o", "-name", "*state", "-prune", "-o",
                           "-user", "0", "-exec", "chown", "-h", "65534:65534", "{}", "+"},
                  .environment = {{"PATH", "/usr/bin:/bin"}}});
    if (changed.status != 0) fail(changed.err);
  }
};

/// Only root can be both.
inline auto each_account() { return ValuesIn(geteuid() == 0 ? Strings{"root", "user"} : Strings{"user"}); }
inline std::string account_name(const TestParamInfo<std::string>& info) { return info.param; }

}  // namespace afk
