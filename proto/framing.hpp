#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace afk {

/// Cuts a byte stream into lines, in time linear in its length.
class LineBuffer {
 public:
  explicit LineBuffer(std::size_t longest_line) : longest_line_(longest_line) {}

  void feed(std::string_view bytes);
  /// The next whole line, without its line feed. Lines past the limit are dropped.
  std::optional<std::string> next();
  /// What follows the last line feed.
  std::string take_rest();
  /// Whether a line was dropped.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

 private:
  std::size_t longest_line_;
  std::string bytes_;
  std::size_t start_ = 0;
  std::size_t searched_ = 0;
  bool dropping_ = false;
  bool overflowed_ = false;
};

}  // namespace afk
