#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace afk {

namespace fs = std::filesystem;
using Path = fs::path;

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    other.close();
    return *this;
  }
  Fd(const Fd&) = delete;
  Fd& operator=(const Fd&) = delete;
  ~Fd() { close(); }

  [[nodiscard]] int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  void close();
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// Close-on-exec, and mode 0600 when `flags` create it.
Fd open_file(const Path& path, int flags);
/// Reads from the current position to the end, or `most` bytes.
std::string read_all(int fd, std::size_t most = std::string::npos);
/// False when the reader has gone or the disk is full; errno says which.
[[nodiscard]] bool write_all(int fd, std::string_view bytes);

std::string read_file(const Path& path, std::size_t most = std::string::npos);
/// Nothing when there is no regular file to read.
std::optional<std::string> read_file_if_any(const Path& path, std::size_t most = std::string::npos);
/// For files that an agent could have replaced: no part of `relative` may be a symbolic link.
Fd open_beneath(const Path& root, const Path& relative);
/// Creates the folders above it, too.
void write_file(const Path& path, std::string_view bytes);
/// Readers, also after a power cut, see the old content or the new.
void replace_file(const Path& path, std::string_view bytes);
/// A hard link where the file system allows one.
void link_or_copy(const Path& from, const Path& to);
/// Removes a file or a tree, read-only folders included, and follows no link.
void remove_tree(const Path& path);

/// Whether `path` is `folder` or lies under it, by their spelling.
bool is_within(const Path& path, const Path& folder);
/// The first executable called `name` in a colon-separated list of folders.
std::optional<Path> find_program(const std::string& name, std::string_view search_path);

/// Empty unless the disk that holds the folder is nearly full.
std::string disk_trouble(const Path& folder);

}  // namespace afk
