#include "support/scratch.hpp"

#include <cstdlib>

#include "common/process.hpp"

namespace afk {

Path source_folder() { return AFK_SOURCE_FOLDER; }

Scratch::Scratch() {
  auto name = (fs::temp_directory_path() / "afk-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail_with_errno(name);
  path_ = fs::canonical(name);
}

Scratch::~Scratch() {
  std::ignore = capture([&] { remove_tree(path_); });
}

void await(std::string_view what, const std::function<bool()>& condition) {
  for (const auto limit = since_boot() + 1min; !condition(); wait_readable({}, 10ms)) {
    if (since_boot() > limit) fail("gave up waiting for ", what);
  }
}

}  // namespace afk
