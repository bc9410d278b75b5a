#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "common/error.hpp"
#include "common/file.hpp"
#include "common/json.hpp"
#include "common/system.hpp"
#include "proto/framing.hpp"

namespace afk {

/// The other end has gone, or fallen silent.
class WireCut : public Error {
 public:
  explicit WireCut(const std::string& cause) : Error(Exit::needs_person, cause) {}
};

struct Dispatch {
  std::string method;
  Json params;
};

/// JSON-RPC notifications through a launcher. It never blocks on a peer that has stalled, and beats to show that it
/// lives. Lines that are no notification, such as a login's greeting, are passed over.
class Wire {
 public:
  Wire(int in, int out);

  /// From now on it beats, and takes that much silence for a cut.
  void expect_beats(Duration silence);
  void send(std::string_view method, Json params = Json::object());
  /// What the file has past `offset`, as `file` notifications. Returns the new offset.
  std::int64_t send_file(const std::string& name, const Path& path, std::int64_t offset = 0);
  /// Waits a moment for the peer, or for one of `others` to be readable. Throws WireCut once no message is left.
  std::optional<Dispatch> poll(const std::vector<int>& others = {});
  /// Keeps beating while `work` blocks on another thread.
  void meanwhile(const std::function<void()>& work);
  /// Returns once all has been written.
  void flush() { drain_to(0); }

  /// Called whenever it waits. It may throw.
  std::function<void()> on_wait = [] {};

 private:
  void exchange(const std::vector<int>& others, Duration limit);
  void take_in();
  void drain_to(std::size_t bytes);

  int in_;
  int out_;
  LineBuffer lines_;
  std::deque<Dispatch> inbox_;
  std::string outbox_;
  std::string cut_;
  std::optional<Duration> silence_;
  Duration heard_{};
  Duration beaten_{};
};

std::string to_base64(std::string_view bytes);
std::string from_base64(std::string_view text);
/// Writes what a `file` notification carries. Refuses a gap, and a file that grows past `most` bytes.
void store_piece(const Json& params, const Path& path, std::int64_t most);

}  // namespace afk
