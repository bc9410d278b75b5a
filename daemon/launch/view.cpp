#include "launch/view.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>

namespace afk {
namespace {

constexpr int most_links = 40;

Path real_path(const Path& path) {
  std::error_code missing;
  return path.is_absolute() ? fs::canonical(path, missing) : Path();
}

bool has_any(const Path& folder, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* name) { return !real_path(folder / name).empty(); });
}

}  // namespace

View::View(const std::vector<Path>& wide) {
  for (const auto& folder : wide) {
    if (const auto real = real_path(folder); !real.empty() && real != "/") wide_.push_back(real);
  }
  for (const auto& folder : wide_) hide(folder);
}

Access View::access_at(const Path& real) const {
  const Mount* deepest = nullptr;
  for (const auto& mount : mounts_) {
    if (is_within(real, mount.path) && (deepest == nullptr || mount.path.size() >= deepest->path.size()))
      deepest = &mount;
  }
  return deepest == nullptr ? Access::readable : deepest->access;
}

bool View::is_too_wide(const Path& real) const {
  // Applications keep their secrets in these.
  const Strings crowded{".local", ".config", ".cache"};
  return holds(crowded, real.filename().string()) || real.string().ends_with("/.local/share") ||
         std::ranges::any_of(wide_, [&](const Path& folder) { return is_within(folder, real); });
}

void View::hide(const Path& path) {
  const auto real = real_path(path);
  if (!real.empty() && real != "/" && access_at(real) != Access::hidden) mounts_.push_back({real, Access::hidden});
}

Path View::follow(const Path& path) {
  if (real_path(path).empty()) return {};
  Path real;
  std::deque<Path> left(path.begin(), path.end());
  for (int links = 0; !left.empty() && links < most_links;) {
    const auto part = std::move(left.front());
    left.pop_front();
    if (part.empty() || part == ".") continue;
    const auto next = part == ".." ? real.parent_path() : real / part;
    if (!fs::is_symlink(next)) {
      real = next;
      continue;
    }
    const auto target = fs::read_symlink(next);
    if (access_at(next) == Access::hidden) mounts_.push_back({next, Access::link, target});
    left.insert(left.begin(), target.begin(), target.end());
    ++links;
  }
  return real;
}

void View::show(const Path& path, Access access) {
  const auto real = follow(path);
  if (real.empty()) return;
  const auto now = access_at(real);
  if (now != Access::hidden && (access == Access::readable || now == access || now == Access::writable)) return;
  // The folder brings its own links, and one cannot be made on top of another.
  std::erase_if(mounts_,
                [&](const Mount& mount) { return mount.access == Access::link && is_within(mount.path, real); });
  mounts_.push_back({real, access});
}

void View::show_folder(const Path& path) {
  if (!is_too_wide(real_path(path))) show(path);
}

void View::show_at(const Path& source, const Path& path, Access access) {
  if (const auto real = real_path(source); !real.empty()) mounts_.push_back({path, access, real});
}

void View::show_installation(const Path& folder) {
  Path packages;
  for (const auto& part : folder) {
    if ((packages /= part).filename() == "node_modules") return show(packages);
  }
  if (is_too_wide(folder)) return;
  show(folder);
  if (!holds({"bin", "sbin", "shims"}, folder.filename().string())) return;
  const auto root = folder.parent_path();
  if (!is_too_wide(root) && has_any(root, {"lib", "lib64", "libexec", "share", "pyvenv.cfg", "versions", "installs"})) {
    return show(root);
  }
  // A checkout's lib is its source, not something that was installed there.
  if (has_any(root, {".git"})) return;
  for (const auto* name : {"lib", "lib64", "libexec"}) show(root / name);
}

void View::show_program(const Path& program) {
  const auto real = follow(program);
  if (real.empty() || access_at(real) == Access::writable) return;
  if (access(real.c_str(), X_OK) == 0) show_installation(real.parent_path());
  show(real);
}

void View::show_search_folder(const Path& folder) {
  const auto real = follow(folder);
  // What the system's own folders link to is the system's too, and they are long to read.
  if (real.empty() || holds({"/usr/bin", "/usr/sbin", "/bin", "/sbin"}, real.string())) return;
  show_installation(real);
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(real, unreadable)) {
    if (!entry.is_symlink(unreadable) && !is_too_wide(real)) continue;
    if (entry.is_regular_file(unreadable) && access(entry.path().c_str(), X_OK) == 0) show_program(entry.path());
  }
}

}  // namespace afk
