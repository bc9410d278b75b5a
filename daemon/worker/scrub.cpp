#include "worker/scrub.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <tuple>

#include "common/folder.hpp"

namespace afk {
namespace {

// The layout of an entry, from gitformat-index(5).
constexpr std::size_t header_size = 12;
constexpr std::size_t inode_offset = 20;
constexpr std::size_t object_offset = 40;
constexpr std::size_t object_size = 20;
constexpr std::size_t name_offset = 62;

constexpr mode_t folder_mode = 0755;

std::uint32_t big_endian(std::string_view bytes, std::size_t at) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(at, 4)) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

/// Calls `visit` with each entry's name and fixed fields. False unless the file is a whole index of version 2.
template <class Visit>
bool for_each_entry(const Path& index, const Visit& visit) {
  const auto file = read_file_if_any(index).value_or("");
  std::string_view bytes = file;
  if (bytes.size() < header_size || !bytes.starts_with("DIRC") || big_endian(bytes, 4) != 2) return false;
  auto count = big_endian(bytes, 8);
  for (bytes.remove_prefix(header_size); count > 0; --count) {
    const auto name_end = bytes.find('\0', name_offset);
    const auto size = (name_end + 8) / 8 * 8;
    if (name_end == std::string_view::npos || size > bytes.size()) return false;
    visit(bytes.substr(name_offset, name_end - name_offset), bytes.substr(0, name_offset));
    bytes.remove_prefix(size);
  }
  return true;
}

}  // namespace

std::optional<Manifest> Manifest::read(const Path& index) {
  struct stat status{};
  if (stat(index.c_str(), &status) != 0) return std::nullopt;
  const std::tuple<long, long> written(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);

  Manifest manifest;
  const bool is_whole = for_each_entry(index, [&](std::string_view name, std::string_view fields) {
    const Stamp stamp{big_endian(fields, 0), big_endian(fields, 4), big_endian(fields, inode_offset)};
    // The file system's clock moves in ticks: a file from the index's own tick could change again and keep its time.
    if (std::tuple<long, long>(stamp.seconds, stamp.nanoseconds) < written) manifest.entries_.emplace(name, stamp);
    while (name.contains('/')) {
      name = name.substr(0, name.rfind('/'));
      if (!manifest.entries_.emplace(name, Stamp{.is_folder = true}).second) break;
    }
  });
  return is_whole ? std::optional(std::move(manifest)) : std::nullopt;
}

std::optional<std::string> attribute_files(const Path& index) {
  std::string found;
  const bool is_whole = for_each_entry(index, [&](std::string_view name, std::string_view fields) {
    if (name.ends_with(".gitattributes")) found += cat(name, fields.substr(object_offset, object_size));
  });
  return is_whole ? std::optional(found) : std::nullopt;
}

void Manifest::scrub(const Path& tree) const {
  chmod(tree.c_str(), folder_mode);
  std::string prefix;
  scrub_folder(open_file(tree, O_RDONLY | O_DIRECTORY | O_NOFOLLOW).get(), prefix);
}

void Manifest::scrub_folder(int folder, std::string& prefix) const {  // NOLINT(misc-no-recursion): as deep as git went
  const auto length = prefix.size();
  for (const auto& name : names_in(folder)) {
    prefix.resize(length);
    prefix += name;
    const auto known = entries_.find(prefix);
    struct stat status{};
    if (known != entries_.end() && fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) {
      const auto& stamp = known->second;
      if (stamp.is_folder && S_ISDIR(status.st_mode)) {
        if ((status.st_mode & ALLPERMS) != folder_mode) fchmodat(folder, name.c_str(), folder_mode, 0);
        scrub_folder(open_folder(folder, name).get(), prefix += '/');
        continue;
      }
      if (!S_ISDIR(status.st_mode) && status.st_ctim.tv_sec == stamp.seconds &&
          status.st_ctim.tv_nsec == stamp.nanoseconds && static_cast<std::uint32_t>(status.st_ino) == stamp.inode) {
        continue;
      }
    }
    remove_entry(folder, name);
  }
}

}  // namespace afk
