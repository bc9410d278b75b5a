#include "proto/framing.hpp"

#include <utility>

namespace afk {

void LineBuffer::feed(std::string_view bytes) {
  bytes_.erase(0, start_);
  searched_ -= std::exchange(start_, 0);
  bytes_ += bytes;
}

std::optional<std::string> LineBuffer::next() {
  for (auto end = bytes_.find('\n', searched_); end != std::string::npos; end = bytes_.find('\n', searched_)) {
    const auto start = std::exchange(start_, end + 1);
    searched_ = start_;
    if (!std::exchange(dropping_, false) && end - start <= longest_line_) return bytes_.substr(start, end - start);
    overflowed_ = true;
  }
  searched_ = bytes_.size();
  if (dropping_ || searched_ - start_ > longest_line_) {
    dropping_ = overflowed_ = true;
    start_ = searched_;
  }
  return std::nullopt;
}

std::string LineBuffer::take_rest() {
  searched_ = bytes_.size();
  return bytes_.substr(std::exchange(start_, searched_));
}

}  // namespace afk
