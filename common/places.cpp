#include "common/places.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "common/error.hpp"

namespace afk {
namespace {

Path state_directory(const Variables& environment) {
  if (const auto chosen = value_of(environment, "AFKD_HOME"); !chosen.empty()) return fs::absolute(chosen);
  if (const Path xdg = value_of(environment, "XDG_STATE_HOME"); xdg.is_absolute()) return xdg / "afkd";
  const Path home = value_of(environment, "HOME");
  if (!home.is_absolute()) refuse("HOME is not set. Set it, or set AFKD_HOME to a folder for afkd's state.");
  return home / ".local/state/afkd";
}

}  // namespace

Places Places::from(const Variables& environment) {
  auto state = state_directory(environment);
  const auto socket = value_of(environment, "AFKD_SOCKET");
  return {state, socket.empty() ? state / "afkd.sock" : fs::absolute(socket)};
}

void Places::create() const {
  std::error_code problem;
  fs::create_directories(state, problem);
  struct stat status{};
  if (problem || stat(state.c_str(), &status) != 0) {
    fail("cannot create the state directory ", state.string(), ": ", problem.message());
  }
  if (status.st_uid != geteuid()) {
    fail("the state directory ", state.string(), " belongs to another user. Set AFKD_HOME to a folder of your own.");
  }
  fs::permissions(state, fs::perms::owner_all);
}

}  // namespace afk
