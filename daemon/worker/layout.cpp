#include "worker/layout.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <utility>

#include "common/error.hpp"
#include "common/folder.hpp"

namespace afk {
namespace {

constexpr mode_t laid_folder = S_IFDIR | 0755U;
constexpr mode_t laid_file = S_IFREG | 0600U;

/// Removes what has the name, unless it is as this would have made it. Returns whether it is still there.
bool keep_if_plain(int parent, const std::string& name, mode_t mode) {
  struct stat status{};
  if (fstatat(parent, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
  if (status.st_mode == mode && (mode == laid_folder || status.st_nlink == 1)) return true;
  remove_entry(parent, name);
  return false;
}

void lay_file(int parent, const std::string& name, std::string_view text) {
  keep_if_plain(parent, name, laid_file);
  const Fd file(openat(parent, name.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, laid_file & ALLPERMS));
  // Cut afterwards: ext4 flushes a file that is emptied and written again.
  if (!file || !write_all(file.get(), text) || ftruncate(file.get(), std::ssize(text)) != 0) fail_with_errno(name);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the paths given
void lay_folder(int parent, const std::string& name, const Variables& files) {
  const bool was_there = keep_if_plain(parent, name, laid_folder);
  if (!was_there && mkdirat(parent, name.c_str(), laid_folder & ALLPERMS) != 0) fail_with_errno(name);
  const auto folder = open_folder(parent, name);
  if (!folder) fail_with_errno(name);

  std::map<std::string, Variables> inner;
  for (const auto& [path, text] : files) {
    if (const auto slash = path.find('/'); slash != std::string::npos) {
      inner[path.substr(0, slash)][path.substr(slash + 1)] = text;
    } else if (!path.empty()) {
      lay_file(folder.get(), path, text);
    }
  }
  for (const auto& [child, content] : inner) lay_folder(folder.get(), child, content);
  for (const auto& found : was_there ? names_in(folder.get()) : Strings{}) {
    if (!files.contains(found) && !inner.contains(found)) remove_entry(folder.get(), found);
  }
}

}  // namespace

void lay_out(const Path& folder, const Variables& files) { lay_folder(AT_FDCWD, folder, files); }

}  // namespace afk
