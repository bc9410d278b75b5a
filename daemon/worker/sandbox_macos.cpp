// A Seatbelt profile for sandbox-exec. Compiled by the lint step, and never yet run.
//
// Seatbelt allows and denies, but cannot show one folder in another's place or lay a scratch layer over it. So a
// mount's source is opened where it is, what it would cover is hidden, and a scratch folder is only readable.

#include <algorithm>

#include "worker/sandbox.hpp"

namespace afk {
namespace {

// Of the rules that match, the last wins.
constexpr std::string_view preamble = R"((version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(deny signal process-info*)
(allow signal process-info* (target same-sandbox))
(deny appleevent-send lsopen job-creation)
(deny mach-lookup (global-name "com.apple.SecurityServer" "com.apple.pasteboard.1"))
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
)";

std::string rules_for(Access access, const std::string& where) {
  const auto sockets = cat("network-outbound (remote unix-socket ", where, "))\n");
  // A hidden folder can still be passed through, on the way to what is shown inside it.
  if (access == Access::hidden)
    return cat("(deny file-read-data file-read-xattr file-write* ", where, ")\n(deny ", sockets);
  return cat("(allow file-read-data file-read-xattr ", where, ")\n(", access == Access::writable ? "allow" : "deny",
             " file-write* ", where, ")\n(allow ", sockets);
}

}  // namespace

std::string sandbox_program() { return "sandbox-exec"; }

Strings sandbox_command(const std::string& program, std::vector<Mount> mounts) {
  std::erase_if(mounts, [](const Mount& mount) { return mount.access == Access::link; });
  std::vector<Mount> covered{{"/Users", Access::hidden}, {"/Volumes", Access::hidden}};
  for (const auto& mount : mounts) {
    if (!mount.source.empty() && mount.source != mount.path) covered.push_back({mount.path, Access::hidden});
  }
  mounts.insert(mounts.begin(), covered.begin(), covered.end());
  for (auto& mount : mounts) mount.path = fs::weakly_canonical(mount.source.empty() ? mount.path : mount.source);
  std::ranges::stable_sort(mounts, {}, [](const Mount& mount) { return mount.path.size(); });

  Strings words{program};
  std::string profile(preamble);
  for (const auto& mount : mounts) {
    // As a parameter, no path can be read as a rule.
    const auto name = cat("PATH", words.size());
    words.insert(words.end(), {"-D", cat(name, '=', mount.path)});
    profile += rules_for(mount.access, cat("(subpath (param \"", name, "\"))"));
  }
  words.insert(words.end(), {"-p", profile, "--"});
  return words;
}

std::string identity_in_sandbox(const Path& source) { return fs::weakly_canonical(source); }

}  // namespace afk
