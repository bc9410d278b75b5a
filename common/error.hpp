#pragma once

#include <cstdint>
#include <exception>
#include <expected>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "common/text.hpp"

namespace afk {

/// The exit codes of afkctl. They double as JSON-RPC error codes.
enum class Exit : std::uint8_t {
  ok = 0,
  needs_person = 1,
  bad_input = 2,
  budget_spent = 42,
  no_session = 43,
  stopped = 44,
  not_sent = 45,
  no_telegram = 46,
  unreachable = 69,
};

/// A failure whose message is fit to show: it names the thing, the cause and the way out.
class Error : public std::runtime_error {
 public:
  Error(Exit code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] Exit code() const { return code_; }

 private:
  Exit code_;
};

/// Throws because the user's arguments, settings or files are wrong.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Error(Exit::bad_input, cat(parts...));
}

/// Throws because something outside the user's input went wrong.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(Exit::needs_person, cat(parts...));
}

/// Throws "WHAT: the text of errno".
[[noreturn]] void fail_with_errno(std::string_view what);

/// Blocking code throws; a Result carries its outcome across threads and callbacks.
template <class T>
using Result = std::expected<T, Error>;

template <class Work>
auto capture(Work&& work) -> Result<std::invoke_result_t<Work>> {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      std::forward<Work>(work)();
      return {};
    } else {
      return std::forward<Work>(work)();
    }
  } catch (const Error& error) {
    return std::unexpected(error);
  } catch (const std::exception& error) {
    return std::unexpected(Error(Exit::needs_person, error.what()));
  }
}

}  // namespace afk
