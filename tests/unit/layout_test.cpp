#include "worker/layout.hpp"

#include <sys/stat.h>

#include <set>

#include "support/scratch.hpp"

namespace afk {
namespace {

std::set<std::string> everything_in(const Path& folder) {
  std::set<std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const auto status = entry.symlink_status();
    found.insert(cat(entry.path().lexically_relative(folder).string(), ' ', static_cast<int>(status.type()), ' ',
                     static_cast<int>(status.permissions()), ' ', read_file_if_any(entry.path()).value_or("")));
  }
  return found;
}

TEST(Layout, AUsedFolderEndsUpLikeANewOneAndNothingOutsideIsWritten) {
  umask(022);
  const Scratch scratch;
  const Variables files{{"long", "x"}, {"linked", "x"},     {"twin", "x"},      {"pipe", "x"}, {"now-file", "x"},
                        {"mode", "x"}, {"through/in", "x"}, {"locked/in", "x"}, {"empty/", ""}};
  const auto used = scratch / "used";
  const auto outside = scratch / "outside";
  write_file(outside / "in", "theirs");
  for (const auto* name : {"long", "mode", "now-file/in", "locked/in", "empty/stray", "stray/in"})
    write_file(used / name, "what was there");
  fs::create_symlink(outside / "in", used / "linked");
  fs::create_hard_link(outside / "in", used / "twin");
  fs::create_directory_symlink(outside, used / "through");
  ASSERT_EQ(mkfifo((used / "pipe").c_str(), 0600), 0);
  fs::permissions(used / "mode", fs::perms::all);
  fs::permissions(used / "locked", fs::perms::none);
  fs::create_directory_symlink(outside, scratch / "link");

  for (const auto* name : {"new", "used", "link"}) lay_out(scratch / name, files);
  EXPECT_EQ(everything_in(scratch / "new").size(), 11);
  EXPECT_EQ(everything_in(used), everything_in(scratch / "new"));
  EXPECT_EQ(everything_in(scratch / "link"), everything_in(scratch / "new"));
  EXPECT_THAT(everything_in(outside), ElementsAre(EndsWith("theirs")));
}

}  // namespace
}  // namespace afk
