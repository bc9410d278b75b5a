#include "common/folder.hpp"

#include <fcntl.h>

#include "support/scratch.hpp"

namespace afk {
namespace {

TEST(Folders, ARemovalThatWasGivenUpCanBeTakenUpAgain) {
  const Scratch scratch;
  const auto tree = scratch / "tree";
  for (const auto* name : {"a/1", "a/2", "b/1", "b/2"}) write_file(tree / name, "");
  int steps = 0;
  remove_entry(AT_FDCWD, tree.string(), [&] { return ++steps > 2; });
  EXPECT_EQ(std::distance(fs::recursive_directory_iterator(tree), {}), 5);
  remove_entry(AT_FDCWD, tree.string());
  EXPECT_FALSE(fs::exists(tree));
}

}  // namespace
}  // namespace afk
