#include "worker/scrub.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <climits>
#include <cstdint>
#include <tuple>
#include <utility>

#include "common/error.hpp"
#include "common/folder.hpp"

namespace afk {
namespace {

// The layout of an entry, from gitformat-index(5).
constexpr std::size_t header_size = 12;
constexpr std::size_t inode_offset = 20;
constexpr std::size_t mode_offset = 24;
constexpr std::size_t size_offset = 36;
constexpr std::size_t object_offset = 40;
constexpr std::size_t object_size = 20;
constexpr std::size_t name_offset = 62;
constexpr mode_t folder_mode = 0755;

std::uint32_t big_endian(std::string_view bytes, std::size_t at) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(at, 4)) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

/// As much of a file's status as is_untouched compares.
struct stat status_in(std::string_view fields) {
  struct stat status{};
  status.st_ctim = {big_endian(fields, 0), big_endian(fields, 4)};
  status.st_ino = big_endian(fields, inode_offset);
  status.st_mode = static_cast<mode_t>(big_endian(fields, mode_offset));
  status.st_size = big_endian(fields, size_offset);
  return status;
}

}  // namespace

std::optional<Manifest> Manifest::read(const Fd& index, std::uintmax_t largest) {
  struct stat status{};
  if (!index || fstat(index.get(), &status) != 0 || std::cmp_greater(status.st_size, largest)) return std::nullopt;
  auto bytes = std::make_shared<std::string>(static_cast<std::size_t>(status.st_size), '\0');
  if (pread(index.get(), bytes->data(), bytes->size(), 0) != status.st_size) return std::nullopt;
  std::string_view rest = *bytes;
  if (rest.size() < header_size || !rest.starts_with("DIRC") || big_endian(rest, 4) != 2) return std::nullopt;

  Manifest manifest;
  manifest.bytes_ = bytes;
  manifest.written_ = status.st_mtim;
  manifest.entries_.reserve(rest.size() / name_offset);
  auto count = big_endian(rest, 8);
  for (rest.remove_prefix(header_size); count > 0; --count) {
    const auto name_end = rest.find('\0', name_offset);
    const auto size = (name_end + 8) / 8 * 8;
    if (name_end == std::string_view::npos || size > rest.size() || name_end - name_offset > PATH_MAX)
      return std::nullopt;
    manifest.entries_.push_back({rest.substr(name_offset, name_end - name_offset), rest.substr(0, name_offset)});
    rest.remove_prefix(size);
  }
  manifest.extensions_ = rest;
  return manifest;
}

std::string Manifest::tree_id() const {
  // "TREE", a size, "\0FILES FOLDERS\n" and the id.
  constexpr std::size_t heading_size = 8;
  if (extensions_.size() < heading_size || !extensions_.starts_with("TREE")) return "";
  const auto root = extensions_.substr(heading_size);
  if (!root.starts_with('\0' + std::to_string(entries_.size()) + ' ')) return "";
  return boost::algorithm::hex_lower(std::string(root.substr(root.find('\n') + 1, object_size)));
}

bool Manifest::names_all(const std::set<std::string>& ids) const {
  std::set<std::string, std::less<>> missing;
  for (const auto& id : ids) missing.insert(boost::algorithm::unhex(id));
  for (const auto& [name, fields] : entries_) {
    if (const auto found = missing.find(fields.substr(object_offset, object_size)); found != missing.end())
      missing.erase(found);
  }
  return std::ranges::all_of(
      missing, [&](const std::string& id) { return id.size() == object_size && extensions_.contains(id); });
}

std::uint64_t Manifest::bytes_on_disk() const {
  constexpr std::uint64_t block = 4096;
  std::uint64_t bytes = 0;
  for (const auto& [name, fields] : entries_) bytes += (big_endian(fields, size_offset) / block + 1) * block;
  return bytes;
}

std::string Manifest::attribute_files() const {
  std::string found;
  for (const auto& [name, fields] : entries_) {
    if (name.ends_with(".gitattributes")) found.append(name).append(fields.substr(object_offset, object_size));
  }
  return found;
}

bool Manifest::is_untouched(std::string_view fields, const struct stat& status) const {
  const auto holds = [&](std::size_t offset, auto value) {
    return big_endian(fields, offset) == static_cast<std::uint32_t>(value);
  };
  const auto& changed = status.st_ctim;
  const mode_t mode = S_ISREG(status.st_mode) ? S_IFREG | ((status.st_mode & S_IXUSR) != 0 ? 0755U : 0644U) : S_IFLNK;
  // The file system's clock moves in ticks: a file from the index's own tick could change again and keep its time.
  return std::tuple(changed.tv_sec, changed.tv_nsec) < std::tuple(written_.tv_sec, written_.tv_nsec) &&
         (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) && holds(0, changed.tv_sec) &&
         holds(4, changed.tv_nsec) && holds(inode_offset, status.st_ino) && holds(size_offset, status.st_size) &&
         holds(mode_offset, mode);
}

struct Manifest::Surveyor {
  /// For each name that is not .git, an untouched file or a folder of the index.
  const Remover& stray;
  /// Before it enters a folder.
  std::function<void(int parent, const std::string& name, const struct stat&)> enter;
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as git went
std::size_t Manifest::survey(int folder, std::span<const Entry> entries, std::size_t depth,
                             const Surveyor& surveyor) const {
  std::vector<std::string_view> in_order;
  std::size_t untouched = 0;
  for (std::size_t count = 0; !entries.empty(); entries = entries.subspan(count)) {
    const auto& [path, fields] = entries.front();
    const auto slash = path.find('/', depth);
    const auto name = path.substr(depth, slash - depth);
    struct stat status{};
    bool is_in_order = false;
    if (slash == std::string_view::npos) {
      count = 1;
      // NOLINTNEXTLINE(*-stringview-data-usage): a zero follows it
      is_in_order = fstatat(folder, name.data(), &status, AT_SYMLINK_NOFOLLOW) == 0 && is_untouched(fields, status);
      untouched += is_in_order ? 1 : 0;
    } else {
      const auto is_under = [above = path.substr(0, slash + 1)](const Entry& entry) {
        return entry.name.starts_with(above);
      };
      count = static_cast<std::size_t>(std::ranges::find_if_not(entries, is_under) - entries.begin());
      const std::string inner(name);
      is_in_order =
          inner != ".." && fstatat(folder, inner.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
      if (is_in_order) {
        surveyor.enter(folder, inner, status);
        untouched += survey(open_folder(folder, inner).get(), entries.first(count), slash + 1, surveyor);
      }
    }
    if (is_in_order) in_order.push_back(name);
  }
  // A folder's own times prove nothing: it keeps them when one above it is renamed.
  std::ranges::sort(in_order);
  std::size_t listed = 0;
  for (const auto& name : names_in(folder)) {
    if (std::ranges::binary_search(in_order, std::string_view(name))) {
      ++listed;
    } else if (depth > 0 || name != ".git") {
      surveyor.stray(folder, name);
    }
  }
  // Where letter case does not count, a folder that was found may have turned out a stray under another spelling.
  return listed == in_order.size() ? untouched : 0;
}

std::size_t Manifest::survey(const Path& tree, const Surveyor& surveyor) const {
  return survey(open_file(tree, O_RDONLY | O_DIRECTORY | O_NOFOLLOW).get(), entries_, 0, surveyor);
}

bool Manifest::scrub(const Path& tree, const Remover& remove) const {
  chmod(tree.c_str(), folder_mode);
  const auto open_up = [](int parent, const std::string& name, const struct stat& status) {
    if ((status.st_mode & ALLPERMS) != folder_mode) fchmodat(parent, name.c_str(), folder_mode, 0);
  };
  return survey(tree, {remove, open_up}) == entries_.size();
}

bool Manifest::finds_exactly(const std::string& id, const Path& tree) const {
  if (id.empty() || tree_id() != id) return false;
  const Remover give_up = [](int, const std::string& name) { fail(name, " is not in the index"); };
  const auto check = [](int, const std::string& name, const struct stat& status) {
    if ((status.st_mode & ALLPERMS) != folder_mode) fail(name, " is not as git makes a folder");
  };
  return capture([&] {
           if (fs::status(tree).permissions() != fs::perms{folder_mode}) fail("the tree is not as git makes a folder");
           return survey(tree, {give_up, check});
         }) == entries_.size();
}

Leftovers Manifest::leftovers_in(const Manifest& found) const {
  const auto at_or_after = [&](std::string_view name) {
    return std::ranges::lower_bound(entries_, name, {}, &Entry::name);
  };
  const auto has_folder = [&](std::string_view folder) {
    const auto first = at_or_after(folder);
    return first != entries_.end() && first->name.starts_with(folder);
  };
  std::set<std::string_view> paths;
  std::size_t untouched = 0;
  for (const auto& [name, fields] : found.entries_) {
    if (const auto ours = at_or_after(name);
        ours != entries_.end() && ours->name == name && is_untouched(ours->fields, status_in(fields))) {
      ++untouched;
      continue;
    }
    auto end = name.find('/');
    while (end != std::string_view::npos && has_folder(name.substr(0, end + 1))) end = name.find('/', end + 1);
    paths.insert(name.substr(0, end));
  }
  return {{paths.begin(), paths.end()}, untouched == entries_.size() ? Remains::whole : Remains::part};
}

}  // namespace afk
