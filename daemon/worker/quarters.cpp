#include "worker/quarters.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "common/system.hpp"
#include "worker/worktree.hpp"

namespace afk {
namespace {

constexpr std::size_t largest_login = std::size_t{1} << 20U;

void renew(const Path& folder) {
  remove_tree(folder);
  fs::create_directory(folder);
}

/// The agent may read the user's settings, but whatever it writes beside them goes with the attempt.
void furnish_agent(const Job& job, const SandboxPlan& plan, std::vector<Mount>& mounts) {
  const Slot slot{job.slot};
  const auto& home = job.agent->home;
  const Path folder = fs::weakly_canonical(home.folder);
  renew(slot.agent_home());
  mounts.push_back({folder, Access::writable, slot.agent_home()});
  for (const auto& name : home.shared) {
    if (fs::exists(folder / name)) mounts.push_back({folder / name, Access::readable});
  }
  if (const auto login = read_file_if_any(folder / home.login)) write_file(slot.agent_home() / home.login, *login);

  const auto transcripts = Path(job.folder) / "transcripts";
  fs::create_directories(transcripts);
  mounts.push_back({folder / home.transcripts, Access::writable, transcripts});

  const auto profile = read_file_if_any(home.profile);
  if (!profile) return;
  const auto place = fs::weakly_canonical(Path(home.profile).parent_path()) / Path(home.profile).filename();
  write_file(is_within(place, folder) ? slot.agent_home() / place.lexically_relative(folder)
                                      : slot.home() / place.lexically_relative(plan.home),
             find_agent(job.agent->name)->trim_profile(*profile));
}

}  // namespace

std::vector<Mount> furnish(const Job& job, const SandboxPlan& plan) {
  const Slot slot{job.slot};
  const Path vault = job.repository.vault;
  renew(slot.home());
  for (const auto& [name, text] : plan.home_files) write_file(slot.home() / name, text);
  // For the repositories that a project's tests make.
  const auto& config = job.repository.config;
  write_file(slot.home() / ".gitconfig", git_settings({{"user.name", value_of(config, "user.name")},
                                                       {"user.email", value_of(config, "user.email")}}));

  auto mounts = plan.mounts;
  mounts.push_back({plan.home, Access::writable, slot.home()});
  mounts.push_back({slot.tree(), Access::writable});
  mounts.push_back({vault / "objects", Access::readable});
  if (!job.repository.lfs_store.empty()) mounts.push_back({vault / "lfs/objects", Access::readable});
  if (!job.seed.empty()) mounts.push_back({job.seed, Access::readable});
  if (!job.agent) return mounts;
  mounts.push_back({slot.scratch(), Access::writable});
  if (!job.agent->home.folder.empty()) furnish_agent(job, plan, mounts);
  return mounts;
}

Strings share_login(const Job& job) {
  const auto& agent = *find_agent(job.agent->name);
  const auto& home = job.agent->home;
  if (home.login.empty()) return {};
  const auto real = fs::weakly_canonical(Path(home.folder) / home.login);
  // Workers take turns, so that an older token never overwrites a newer one.
  const Fd turn(open(real.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  flock(turn.get(), LOCK_EX);
  auto login = read_file_if_any(real, largest_login).value_or("");

  const auto copy = Slot{job.slot}.agent_home() / home.login;
  if (const auto file = open_beneath(copy.parent_path(), home.login); file && job.sandbox) {
    const auto private_login = read_all(file.get(), largest_login);
    if (const auto refreshed = agent.refresh_login(login, private_login)) {
      replace_file(real, login = *refreshed);
    } else if (agent.refresh_login(private_login, login)) {
      // Written where the agent cannot reach, then moved over whatever it has put at that name.
      const auto draft = Path(job.slot) / "login";
      write_file(draft, login);
      fs::rename(draft, copy);
    }
  }
  return agent.login_secrets(login);
}

}  // namespace afk
