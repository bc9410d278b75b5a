#include "loop/stream.hpp"

#include <unistd.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <cerrno>
#include <vector>

#include "proto/framing.hpp"

namespace afk {

namespace asio = boost::asio;
using boost::system::error_code;

class Stream::Parts : public std::enable_shared_from_this<Parts> {
 public:
  Parts(Loop& loop, Fd socket, Limits limits)
      : loop_(loop), socket_(loop.context(), socket.release()), limits_(limits), lines_(limits.longest_line) {
    socket_.native_non_blocking(true);
  }

  void read(Handlers handlers) {
    socket_.async_read_some(asio::buffer(buffer_), [self = shared_from_this(), handlers = std::move(handlers)](
                                                       error_code problem, std::size_t count) mutable {
      self->take(problem, count, std::move(handlers));
    });
  }

  void send(std::string bytes) {
    if (unsent_.size() - sent_ > limits_.most_unsent) close();
    if (!is_open()) return;
    if (unsent_.empty()) {
      unsent_ = std::move(bytes);
    } else {
      unsent_ += bytes;
    }
    if (!is_gathering_ || unsent_.size() > most_gathered) flush();
  }

  void when_sent(Callback callback) {
    if (!is_open()) return;
    if (unsent_.empty()) return loop_.post(std::move(callback));
    waiting_.push_back(std::move(callback));
  }

  void drop() {
    dropped_ = true;
    if (unsent_.empty()) close();
  }

  void close() {
    error_code ignored;
    std::ignore = socket_.close(ignored);
    std::ignore = std::exchange(waiting_, {});
  }

  [[nodiscard]] bool is_open() const { return socket_.is_open(); }

 private:
  static constexpr std::size_t most_gathered = std::size_t{16} << 10U;

  void take(error_code problem, std::size_t count, Handlers handlers) {
    if (handlers.on_bytes) {
      if (count > 0 && !dropped_) handlers.on_bytes({buffer_.data(), count});
    } else {
      // A last line needs no line feed.
      lines_.feed(problem == asio::error::eof ? "\n" : std::string_view(buffer_.data(), count));
    }
    is_gathering_ = true;
    for (auto line = lines_.next(); line && !lines_.overflowed() && !dropped_; line = lines_.next()) {
      if (!trim(*line).empty()) handlers.on_line(*line);
    }
    is_gathering_ = false;
    flush();
    if (dropped_) return;
    if (!problem && !lines_.overflowed() && is_open()) return read(std::move(handlers));
    handlers.on_end(lines_.overflowed());
    if (!is_open()) return;
    socket_.async_wait(asio::posix::descriptor_base::wait_error,
                       [self = shared_from_this()](error_code) { self->close(); });
  }

  void flush() {
    if (awaits_room_) return;
    // However fast the peer reads, others get their turn in between.
    constexpr std::size_t most_at_once = std::size_t{256} << 10U;
    if (is_open() && sent_ < unsent_.size()) {
      const auto count =
          write(socket_.native_handle(), &unsent_[sent_], std::min(unsent_.size() - sent_, most_at_once));
      if (count < 0 && errno != EAGAIN && errno != EINTR) close();
      if (count > 0) sent_ += static_cast<std::size_t>(count);
    }
    if (is_open() && sent_ < unsent_.size()) {
      awaits_room_ = true;
      return socket_.async_wait(asio::posix::descriptor_base::wait_write, [self = shared_from_this()](error_code) {
        self->awaits_room_ = false;
        self->flush();
      });
    }
    if (unsent_.size() > most_at_once) loop_.discard(std::move(unsent_));
    unsent_.clear();
    sent_ = 0;
    for (auto& callback : std::exchange(waiting_, {})) loop_.post(std::move(callback));
    if (dropped_) close();
  }

  Loop& loop_;
  asio::posix::stream_descriptor socket_;
  Limits limits_;
  LineBuffer lines_;
  std::array<char, 16384> buffer_{};
  std::string unsent_;
  std::size_t sent_ = 0;
  std::vector<Callback> waiting_;
  /// The answers to requests that came in one read leave in one write.
  bool is_gathering_ = false;
  bool awaits_room_ = false;
  bool dropped_ = false;
};

Stream::Stream(Loop& loop, Fd socket, Limits limits)
    : parts_(std::make_shared<Parts>(loop, std::move(socket), limits)) {}
Stream::~Stream() { parts_->drop(); }

void Stream::read(Handlers handlers) { parts_->read(std::move(handlers)); }
void Stream::send(std::string bytes) { parts_->send(std::move(bytes)); }
void Stream::when_sent(Callback callback) { parts_->when_sent(std::move(callback)); }
void Stream::close() { parts_->close(); }
bool Stream::is_open() const { return parts_->is_open(); }

}  // namespace afk
