#include "worker/quarters.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "worker/layout.hpp"
#include "worker/worktree.hpp"

namespace afk {
namespace {

bool is_under_a_link(const Path& place, const SandboxPlan& plan) {
  return std::ranges::any_of(
      plan.mounts, [&](const Mount& mount) { return mount.access == Access::link && is_within(place, mount.path); });
}

/// Where a sandbox must show a place for the agent to find it by the user's name for it. The home there is new, and
/// lacks the links that people keep to a folder of dotfiles.
Path as_seen_inside(const Path& place, const Job& job) {
  const auto& plan = *job.sandbox;
  const Path home = value_of(job.environment, "HOME");
  const auto inside = plan.home / place.lexically_normal().lexically_relative(home);
  return is_within(place.lexically_normal(), home) && !is_under_a_link(inside, plan) ? inside
                                                                                     : fs::weakly_canonical(place);
}

/// The agent may read the user's settings, but whatever it writes beside them goes with the attempt.
void show_agents_home(const Job& job, std::vector<Mount>& mounts) {
  const Slot slot{job.slot};
  const auto& home = job.agent->home;
  const auto folder = as_seen_inside(home.folder, job);
  mounts.push_back({folder, Access::writable, slot.agent_home()});
  for (const auto& name : home.shared) {
    const auto path = Path(home.folder) / name;
    if (fs::exists(path))
      mounts.push_back({as_seen_inside(path.parent_path(), job) / path.filename(), Access::readable, path});
  }

  const auto transcripts = Path(job.folder) / attempt_file::transcripts;
  if (const auto place = earlier_workplace(job); !place.empty()) {
    const auto earlier = Path(job.agent->resumption->folder) / attempt_file::transcripts;
    if (fs::exists(earlier) && !fs::exists(transcripts))
      fs::create_directory_symlink(fs::canonical(earlier), transcripts);
    if (place != slot.tree()) mounts.push_back({place, Access::writable, slot.tree()});
  }
  fs::create_directories(transcripts);
  mounts.push_back({folder / home.transcripts, Access::writable, transcripts});
}

bool has_a_home(const Job& job) { return job.agent && !job.agent->home.folder.empty(); }

}  // namespace

void renew_quarters(const Job& job) {
  const Slot slot{job.slot};
  auto files = job.sandbox->home_files;
  // For the repositories that a project's tests make.
  const auto& config = job.repository.config;
  files[".gitconfig"] =
      git_settings({{"user.name", value_of(config, "user.name")}, {"user.email", value_of(config, "user.email")}});
  lay_out(slot.home(), files);
  if (has_a_home(job)) lay_out(slot.agent_home(), {});
}

std::vector<Mount> mounts_for(const Job& job) {
  const Slot slot{job.slot};
  const Path vault = job.repository.vault;
  auto mounts = job.sandbox->mounts;
  mounts.push_back({job.sandbox->home, Access::writable, slot.home()});
  mounts.push_back({slot.tree(), Access::writable});
  mounts.push_back({vault / "objects", Access::readable});
  if (!job.repository.lfs_store.empty()) mounts.push_back({vault / "lfs/objects", Access::readable});
  if (!job.seed.empty()) mounts.push_back({job.seed, Access::readable});
  if (!job.agent) return mounts;
  // The folder, so that the agent also reaches the socket that a restarted daemon makes.
  mounts.push_back({(Path(job.folder) / attempt_file::socket).parent_path(), Access::readable});
  mounts.push_back({slot.scratch(), Access::writable});
  if (has_a_home(job)) show_agents_home(job, mounts);
  return mounts;
}

void hand_over_login(const Job& job) {
  if (!has_a_home(job)) return;
  const Slot slot{job.slot};
  const auto& home = job.agent->home;
  const auto folder = as_seen_inside(home.folder, job);
  const auto put = [&](const Path& place, std::string_view text) {
    // The sandbox makes that link itself, to the user's own file.
    if (is_under_a_link(place.lexically_normal(), *job.sandbox)) return;
    const auto copy = is_within(place, folder) ? slot.agent_home() / place.lexically_relative(folder)
                                               : slot.home() / place.lexically_relative(job.sandbox->home);
    fs::create_directories(copy.parent_path());
    if (!write_all(open_file(copy, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW).get(), text))
      fail_with_errno(copy.string());
  };
  if (const auto login = read_file_if_any(Path(home.folder) / home.login)) put(folder / home.login, *login);
  if (const auto profile = read_file_if_any(home.profile)) {
    put(as_seen_inside(Path(home.profile).parent_path(), job) / Path(home.profile).filename(),
        find_agent(job.agent->name)->trim_profile(*profile));
  }
}

Path earlier_workplace(const Job& job) {
  const auto& earlier = job.agent->resumption;
  return earlier ? read_file_if_any(Path(earlier->folder) / attempt_file::workplace).value_or("") : "";
}

}  // namespace afk
