#include "common/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "common/error.hpp"

namespace afk {
namespace {

/// False when it is a folder, which must be emptied first.
bool remove_unless_folder(int parent, const std::string& name) {
  if (unlinkat(parent, name.c_str(), 0) == 0 || errno == ENOENT) return true;
  if (errno != EISDIR && errno != EPERM) fail_with_errno(cat("cannot remove ", name));
  return false;
}

Fd open_for_emptying(int parent, const std::string& name) {
  fchmodat(parent, name.c_str(), 0700, 0);
  auto folder = open_folder(parent, name);
  if (!folder) fail_with_errno(cat("cannot remove ", name));
  return folder;
}

}  // namespace

Fd open_folder(int parent, const std::string& name) {
  return Fd(openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

Strings names_in(int folder) {
  const auto close_stream = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(close_stream)> stream(fdopendir(open_folder(folder, ".").release()));
  if (!stream) fail_with_errno("cannot list a folder");
  Strings names;
  while (const auto* entry = readdir(stream.get())) {  // NOLINT(concurrency-mt-unsafe): the stream is ours alone
    const std::string_view name = static_cast<const char*>(entry->d_name);
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

void remove_entry(int parent, const std::string& name, const std::function<bool()>& gives_up) {
  if (remove_unless_folder(parent, name)) return;
  // Holds one descriptor and climbs back through "..", so that no depth exhausts descriptors or the stack.
  auto folder = open_for_emptying(parent, name);
  std::vector<Strings> left{names_in(folder.get())};
  while (left.size() > 1 || !left.back().empty()) {
    if (gives_up && gives_up()) return;
    if (left.back().empty()) {
      left.pop_back();
      folder = open_folder(folder.get(), "..");
      if (unlinkat(folder.get(), left.back().back().c_str(), AT_REMOVEDIR) != 0) {
        fail_with_errno(cat("cannot remove ", left.back().back()));
      }
      left.back().pop_back();
    } else if (remove_unless_folder(folder.get(), left.back().back())) {
      left.back().pop_back();
    } else {
      folder = open_for_emptying(folder.get(), left.back().back());
      left.push_back(names_in(folder.get()));
    }
  }
  if (unlinkat(parent, name.c_str(), AT_REMOVEDIR) != 0) fail_with_errno(cat("cannot remove ", name));
}

}  // namespace afk
