#include "worker/leftovers.hpp"

#include <sys/stat.h>

#include <random>
#include <set>

#include "support/scratch.hpp"

namespace afk {
namespace {

class KnownLeftovers : public Test {
 protected:
  KnownLeftovers() {
    umask(022);
    for (const auto* name : {"top", "a-b", "a/one", "a/in/two", "a/in/three", "a0", "b/in/two", "caf\xe9/line\nfeed"})
      write_file(slot.tree() / name, name);
    sh("chmod -R u=rwX,go=rX .; git init -q");
    note_index();
    copy_index(slot.tree() / ".git/index", slot.index());
  }

  std::string sh(const std::string& script) const {  // NOLINT(*-nodiscard)
    const auto output = run({.argv = {"bash", "-c", script},
                             .environment = {{"PATH", "/usr/bin:/bin"}, {"HOME", root.path()}},
                             .folder = slot.tree()});
    return cat(trim(output.out));
  }

  /// Returns its tree. The index is made newer than every file.
  std::string note_index() const {  // NOLINT(*-nodiscard)
    return sh(
        "find . -name .git -prune -o -type d -print0 | sort -rz | xargs -0 rmdir; rm .git/index; git add -A; git "
        "write-tree;"
        " touch -d tomorrow .git/index");
  }

  [[nodiscard]] Manifest index_at(const Path& path) const { return Manifest::read(open_file(path, O_RDONLY)).value(); }
  [[nodiscard]] Manifest agents_index() const { return index_at(slot.tree() / ".git/index"); }

  Scratch root;
  Slot slot{root / "slot"};
};

class KnownLeftoversAfterAnyDeeds : public KnownLeftovers, public WithParamInterface<unsigned> {};

TEST_P(KnownLeftoversAfterAnyDeeds, AreWhatAScrubRemoves) {
  const Strings deeds{"echo new > new",
                      "mkdir -p new-folder/in; echo new > new-folder/in/file",
                      "mkdir -p a/more; echo new > a/more/file; echo new > a/in/four",
                      "echo edited >> a/one",
                      "cp -p top ~/was; echo pot | tr -d '\\n' > top; touch -r ~/was top",
                      "chmod +x a0",
                      "rm a-b",
                      "rm -r a/in; echo file > a/in",
                      "rm top; mkdir top; echo new > top/file",
                      "rm -r a; mv b a",
                      "ln a0 twin",
                      "ln -s a link",
                      "echo new > caf*/line*; echo new > $'\\xff\\n'",
                      "true"};
  std::mt19937 random(GetParam());
  Strings chosen{deeds[GetParam() % deeds.size()]};
  std::ranges::sample(deeds, std::back_inserter(chosen), GetParam() < deeds.size() ? 0 : 4, random);
  SCOPED_TRACE(join(chosen, "\n"));
  // As after a checkout, nothing changes in the tick in which its files were written.
  sh(cat("until touch ~/now; test ~/now -nt .git/HEAD; do :; done\n", join(chosen, "\n")));
  const auto tree = note_index();
  ASSERT_TRUE(agents_index().finds_exactly(tree, slot.tree()));
  note_leftovers(slot, agents_index());
  const auto known = take_note_of_leftovers(slot).value_or(Leftovers{{"no note"}});

  Strings strays;
  const bool is_whole = index_at(slot.index()).scrub(slot.tree(), [&](int folder, const std::string& name) {
    strays.push_back((fs::read_symlink(cat("/proc/self/fd/", folder)) / name).lexically_relative(slot.tree()));
  });
  EXPECT_THAT(known.paths, UnorderedElementsAreArray(strays));
  EXPECT_EQ(known.remains, is_whole ? Remains::whole : Remains::part);
}

INSTANTIATE_TEST_SUITE_P(Seeds, KnownLeftoversAfterAnyDeeds, Range(0U, 30U));

TEST_F(KnownLeftovers, ANoteCountsOnceAndOnlyWhenWhole) {
  sh("echo new > new");
  note_index();
  note_leftovers(slot, agents_index());
  const auto note = read_file(slot.leftovers());
  EXPECT_TRUE(take_note_of_leftovers(slot));
  EXPECT_FALSE(take_note_of_leftovers(slot));
  for (std::size_t size = 0; size < note.size(); ++size) {
    write_file(slot.leftovers(), note.substr(0, size));
    EXPECT_FALSE(take_note_of_leftovers(slot)) << size;
  }
}

TEST_F(KnownLeftovers, NoneAreKnownWhereAFoldersModeWasChanged) {
  for (const auto* folder : {".", "a/in"}) {
    sh(cat("chmod 755 . a/in; chmod 700 ", folder));
    const auto tree = note_index();
    EXPECT_FALSE(agents_index().finds_exactly(tree, slot.tree())) << folder;
  }
}

}  // namespace
}  // namespace afk
