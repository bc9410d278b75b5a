#include "worker/log.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace afk {
namespace {

constexpr std::size_t head_bytes = std::size_t{8} << 20U;
constexpr std::size_t tail_bytes = std::size_t{128} << 10U;
// So that the tail is not moved for every line.
constexpr std::size_t tail_slack = std::size_t{32} << 10U;

}  // namespace

Log::Log(const Path& path, Redactor redactor)
    : file_(open_file(path, O_RDWR | O_CREAT | O_APPEND)), redactor_(std::move(redactor)), size_(fs::file_size(path)) {}

void Log::begin_section(std::string_view heading) {
  flush();
  append(redactor_.clean(heading) + '\n');
  section_start_ = size_;
}

void Log::write(std::string_view bytes) { store(redactor_.feed(bytes)); }

void Log::flush() {
  store(redactor_.flush());
  if (left_out_ > 0) append(cat("\n[", std::exchange(left_out_, 0), " bytes of output left out]\n"));
  append(std::exchange(tail_, {}));
  if (!at_line_start_) append("\n");
}

std::string Log::section(std::size_t most) {
  flush();
  lseek(file_.get(), static_cast<off_t>(size_ - std::min(size_ - section_start_, most)), SEEK_SET);
  return read_all(file_.get());
}

void Log::store(std::string_view bytes) {
  if (size_ < head_bytes) return append(bytes);
  tail_.reserve(tail_bytes + tail_slack);
  if (tail_.size() + bytes.size() > tail_bytes + tail_slack) {
    const auto dropped = std::min(tail_.size(), tail_.size() + bytes.size() - tail_bytes);
    tail_.erase(0, dropped);
    left_out_ += dropped;
  }
  tail_ += bytes;
}

void Log::append(std::string_view bytes) {
  // A log that cannot be written is no reason to lose the attempt.
  if (bytes.empty() || !write_all(file_.get(), bytes)) return;
  size_ += bytes.size();
  at_line_start_ = bytes.ends_with('\n');
}

}  // namespace afk
