#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/file.hpp"
#include "common/redact.hpp"

namespace afk {

/// An attempt's output on disk: redacted, and bounded by keeping its start and the end of each section.
class Log {
 public:
  Log(const Path& path, Redactor redactor);

  void begin_section(std::string_view heading);
  void write(std::string_view bytes);
  /// Writes out whatever was held back.
  void flush();
  /// Flushes, and returns what the file has of the current section, or its last `most` bytes.
  std::string section(std::size_t most = SIZE_MAX);

  Redactor& redactor() { return redactor_; }

 private:
  void store(std::string_view bytes);
  void append(std::string_view bytes);

  Fd file_;
  Redactor redactor_;
  std::size_t size_ = 0;
  std::size_t section_start_ = 0;
  bool at_line_start_ = true;
  std::string tail_;
  std::size_t left_out_ = 0;
};

}  // namespace afk
