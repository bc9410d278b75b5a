#include "common/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "common/error.hpp"
#include "common/folder.hpp"

namespace afk {
namespace {

bool is_regular(const Fd& file) {
  struct stat status{};
  return file && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

void Fd::close() {
  if (fd_ >= 0) ::close(release());
}

Fd open_file(const Path& path, int flags) {
  Fd file(open(path.c_str(), flags | O_CLOEXEC, 0600));
  if (!file) fail_with_errno(path.string());
  return file;
}

std::string read_all(int fd, std::size_t most) {
  std::string bytes;
  std::array<char, 32768> buffer;  // NOLINT(*-member-init): filled by read
  if (struct stat status{}; fstat(fd, &status) == 0)
    bytes.reserve(std::min(most, static_cast<std::size_t>(status.st_size)));
  while (bytes.size() < most) {
    const auto count = read(fd, buffer.data(), std::min(buffer.size(), most - bytes.size()));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_with_errno("cannot read");
    if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::string read_file(const Path& path, std::size_t most) { return read_all(open_file(path, O_RDONLY).get(), most); }

std::optional<std::string> read_file_if_any(const Path& path, std::size_t most) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!is_regular(file)) return std::nullopt;
  return read_all(file.get(), most);
}

Fd open_beneath(const Path& root, const Path& relative) {
  Fd current(open(root.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECTORY));
  for (const auto& part : relative) {
    if (!current || part == "..") return {};
    current = Fd(openat(current.get(), part.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  }
  return is_regular(current) ? std::move(current) : Fd();
}

void write_file(const Path& path, std::string_view bytes) {
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
  Fd file(open(path.c_str(), flags, 0600));
  if (!file) {
    fs::create_directories(path.parent_path());
    file = open_file(path, flags);
  }
  if (!write_all(file.get(), bytes)) fail_with_errno(path.string());
}

void replace_file(const Path& path, std::string_view bytes) {
  const Path draft = cat(path.string(), '.', getpid(), ".new");
  const auto file = open_file(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  if (!write_all(file.get(), bytes) || fsync(file.get()) != 0) fail_with_errno(path.string());
  fs::rename(draft, path);
}

void link_or_copy(const Path& from, const Path& to) {
  fs::create_directories(to.parent_path());
  if (link(from.c_str(), to.c_str()) == 0 || errno == EEXIST) return;
  const Path draft = cat(to.string(), '.', getpid(), ".new");
  fs::copy_file(from, draft, fs::copy_options::overwrite_existing);
  fs::rename(draft, to);
}

void remove_tree(const Path& path) { remove_entry(AT_FDCWD, path.string()); }

bool is_within(const Path& path, const Path& folder) {
  const std::string_view inner = path.native();
  std::string_view outer = folder.native();
  if (outer.ends_with('/')) outer.remove_suffix(1);
  return !folder.empty() && inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '/');
}

std::optional<Path> find_program(const std::string& name, std::string_view search_path) {
  for (const auto& folder : name.starts_with('/') ? Strings{"/"} : split(search_path, ":")) {
    auto candidate = Path(folder) / name;
    std::error_code unreadable;
    if (candidate.is_absolute() && access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate, unreadable)) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::string disk_trouble(const Path& folder) {
  // Enough for the agents at work to save what they have, and for the record.
  constexpr std::uintmax_t reserve = std::uintmax_t{200} << 20U;
  std::error_code unknown;
  const auto space = fs::space(folder, unknown);
  return unknown || space.available >= std::min(reserve, space.capacity / 20)
             ? ""
             : cat("the disk that holds ", folder.string(), " is nearly full");
}

}  // namespace afk
