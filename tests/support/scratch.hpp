#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "common/error.hpp"
#include "common/file.hpp"

namespace afk {

using namespace testing;  // NOLINT(google-global-names-in-headers)

/// The root of this project's checkout.
Path source_folder();

/// A new, empty folder that goes with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  Path operator/(const Path& name) const { return path_ / name; }
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Returns as soon as the condition holds, and throws if it has not after a minute.
void await(std::string_view what, const std::function<bool()>& condition);

/// The message with which `work` refuses its input.
template <class Work>
std::string refusal_of(Work work) {
  const auto result = capture(work);
  if (result) return "it was accepted";
  EXPECT_EQ(result.error().code(), Exit::bad_input) << result.error().what();
  return result.error().what();
}

}  // namespace afk
