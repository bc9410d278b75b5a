#include "worker/login.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "common/clock.hpp"
#include "common/system.hpp"
#include "worker/slot.hpp"

namespace afk {
namespace {

constexpr std::size_t largest_login = std::size_t{1} << 20U;
// The programs refresh up to five minutes early.
constexpr Duration due_before_expiry = 6min;
constexpr Duration longest_turn = 30s;

}  // namespace

SharedLogin::SharedLogin(const Job& job) : job_(job), agent_(*find_agent(job.agent->name)) {
  const auto& home = job.agent->home;
  if (!home.login.empty()) file_ = fs::weakly_canonical(Path(home.folder) / home.login);
}

Strings SharedLogin::sync() {
  if (file_.empty()) return {};
  // Workers take turns, so that an older token never overwrites a newer one.
  const Fd folder(open(file_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);
  login_ = read_file_if_any(file_, largest_login).value_or("");

  const auto& name = job_.agent->home.login;
  const auto copy = Slot{job_.slot}.agent_home() / name;
  if (const auto file = open_beneath(copy.parent_path(), name);
      file && job_.sandbox && agent_.refresh_login != nullptr) {
    const auto private_login = read_all(file.get(), largest_login);
    if (const auto refreshed = agent_.refresh_login(login_, private_login)) {
      replace_file(file_, login_ = *refreshed);
    } else if (agent_.refresh_login(private_login, login_)) {
      // Written where the agent cannot reach, then moved over whatever it has put at that name.
      const auto draft = Path(job_.slot) / "login";
      write_file(draft, login_);
      fs::rename(draft, copy);
    }
  }
  return agent_.login_secrets(login_);
}

void SharedLogin::await_turn(Leash& leash) {
  for (sync(); is_due() && leash.called_off().empty(); sync()) {
    if (turn_) break;
    Fd file(open(file_.c_str(), O_RDONLY | O_CLOEXEC));
    // With the turn it looks once more: the last holder may have just refreshed it.
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
      turn_ = std::move(file);
    } else {
      leash.wait({}, since_boot() + 100ms);
    }
  }
  turn_ends_ = since_boot() + longest_turn;
  at_start_ = login_;
}

void SharedLogin::pass_turn_if_done(bool is_served) {
  if (turn_ && (is_served || !is_due() || since_boot() >= turn_ends_)) turn_.close();
}

bool SharedLogin::is_due() const {
  const auto expiry = agent_.login_expiry == nullptr ? std::nullopt : agent_.login_expiry(login_);
  return expiry && *expiry < wall_time() + due_before_expiry;
}

}  // namespace afk
