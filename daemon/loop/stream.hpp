#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "loop/loop.hpp"

namespace afk {

/// Lines over a local socket. It closes when the peer has gone, or when it is dropped and has nothing left to send.
class Stream {
 public:
  struct Handlers {
    std::function<void(const std::string&)> on_line;
    /// The peer will send no more, though it may still listen. True when that is because a line was too long.
    std::function<void(bool)> on_end;
    /// In place of on_line, for a protocol with a framing of its own.
    std::function<void(std::string_view)> on_bytes;
  };
  struct Limits {
    std::size_t longest_line = std::string::npos;
    /// A peer that leaves more than this unread, when yet more is sent, is cut off.
    std::size_t most_unsent = std::string::npos;
  };

  Stream(Loop& loop, Fd socket, Limits limits);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  Stream(Stream&&) = delete;
  Stream& operator=(Stream&&) = delete;
  ~Stream();

  /// The handlers are kept until on_end has been called, so they may own the stream.
  void read(Handlers handlers);
  void send(std::string bytes);
  /// Calls back once everything sent so far has left. Never, if the peer goes first.
  void when_sent(Callback callback);
  /// At once, with whatever is unsent.
  void close();
  [[nodiscard]] bool is_open() const;

 private:
  class Parts;
  std::shared_ptr<Parts> parts_;
};

}  // namespace afk
