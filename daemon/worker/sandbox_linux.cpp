#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "worker/sandbox.hpp"

namespace afk {
namespace {

Strings options_for(const Mount& mount) {
  const auto& source = mount.source.empty() ? mount.path : mount.source;
  std::error_code unknown;
  switch (mount.access) {
    case Access::hidden:
      if (!fs::exists(mount.path, unknown)) return {};
      if (fs::is_directory(mount.path, unknown)) return {"--tmpfs", mount.path};
      return {"--ro-bind", "/dev/null", mount.path};
    case Access::readable:
      return {"--ro-bind-try", source, mount.path};
    case Access::writable:
      return {"--bind", source, mount.path};
    case Access::scratch:
      if (!fs::is_directory(source, unknown)) return {};
      return {"--overlay-src", source, "--tmp-overlay", mount.path};
    case Access::link:
      return {"--symlink", source, mount.path};
  }
  return {};
}

}  // namespace

std::string sandbox_program() { return "bwrap"; }

Strings sandbox_command(const std::string& program, std::vector<Mount> mounts) {
  Strings words{program,
                "--unshare-user-try",
                "--unshare-pid",
                "--unshare-ipc",
                "--as-pid-1",
                "--die-with-parent",
                "--cap-drop",
                "ALL",
                "--ro-bind",
                "/",
                "/",
                "--dev",
                "/dev",
                "--proc",
                "/proc"};
  std::ranges::stable_sort(mounts, {}, [](const Mount& mount) { return mount.path.size(); });
  for (const auto& mount : mounts) std::ranges::move(options_for(mount), std::back_inserter(words));
  words.emplace_back("--");
  return words;
}

std::string identity_in_sandbox(const Path& source) {
  struct statx status{};
  if (statx(AT_FDCWD, source.c_str(), 0, STATX_INO | STATX_BTIME | STATX_CTIME, &status) != 0) return "";
  // The number of a removed file is soon given to another.
  const auto& time = (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_ctime;
  return cat(status.stx_dev_major, ':', status.stx_dev_minor, ' ', status.stx_ino, ' ', time.tv_sec, '.', time.tv_nsec);
}

}  // namespace afk
