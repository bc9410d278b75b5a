// The user's settings, and the shell of .afk.env.
#include "intake/settings.hpp"

#include <cstdlib>

#include "common/error.hpp"
#include "intake/early_expansion.hpp"
#include "intake/user_settings.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace afk;
  const std::string text(data, size);
  Strings notices;
  const auto check = [](const auto& result) {
    if (!result && result.error().code() != Exit::bad_input) std::abort();
  };
  check(capture([&] { return read_user_settings("f", text, notices); }));
  check(capture([&] { check_settings_text("f", text); }));
  ExpansionTrace trace({});
  for (const auto& command : split(text, "\r")) trace.follow({.origin = "f:1", .text = command});
  check(capture([&] { trace.check("VERIFY_CMD", "VERIFY_CMD", notices); }));
  return 0;
}
