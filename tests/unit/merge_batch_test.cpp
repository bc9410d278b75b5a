#include <map>
#include <random>

#include "git/batch.hpp"
#include "git/combine.hpp"
#include "git/merge.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

class QuickMerges : public Test {
 protected:
  /// Paths and their texts.
  using Files = Variables;

  /// The commits of fast-import's marks :1, :2 and so on.
  Strings import(const std::string& stream) const {  // NOLINT(*-nodiscard)
    git.run({"fast-import", "--quiet", "--force", cat("--export-marks=", (scratch / "marks").string())}, stream);
    Strings commits;
    for (const auto& line : split(read_file(scratch / "marks"), "\n")) commits.push_back(split(line, " ").at(1));
    return commits;
  }

  /// With no parent when that is 0.
  static std::string commit_of(int mark, int parent, const Files& files) {
    auto text = cat("commit refs/heads/c", mark, "\nmark :", mark, "\ncommitter T <t@example.invalid> ", mark,
                    " +0000\ndata 0\n", parent == 0 ? "" : cat("from :", parent, '\n'), "deleteall\n");
    for (const auto& [path, content] : files)
      text += cat("M 644 inline ", path, "\ndata ", content.size(), '\n', content, '\n');
    return text;
  }

  std::string any_path() {
    std::string path(1, "abc"[dice() % 3]);
    while (path.size() < 5 && dice() % 4 != 0) path += cat('/', "abc"[dice() % 3]);
    return path;
  }

  static void put(Files& files, const std::string& path, const std::string& content) {
    std::erase_if(files, [&](const auto& file) { return is_within(file.first, path) || is_within(path, file.first); });
    files[path] = content;
  }

  /// Writes a file, or removes or moves a file or a folder.
  Files changed(Files files) {
    const auto from = any_path();
    const auto to = any_path();
    const auto kind = dice() % 3;
    if (kind == 0) put(files, from, cat(dice(), '\n'));
    for (const auto& [path, content] : kind == 0 ? Files() : files) {
      if (!is_within(path, from)) continue;
      files.erase(path);
      if (kind == 1) put(files, to + path.substr(from.size()), content);
    }
    return files;
  }

  Scratch scratch;
  Repository repository{.vault = scratch / "vault",
                        .config = {{"user.name", "T"}, {"user.email", "t@example.invalid"}}};
  Vault vault{repository.vault};
  Git git = Git::in_vault(repository.vault, own_environment());
  std::mt19937 dice{1};  // NOLINT(cert-*): the same cases every time
};

TEST_F(QuickMerges, AgreeWithGitWheneverTheyAnswer) {
  constexpr int cases = 400;
  std::string stream;
  for (int mark = 1; mark < 3 * cases; mark += 3) {
    Files base;
    for (int file = 0; file < 12; ++file) put(base, any_path(), cat(dice(), '\n'));
    stream += commit_of(mark, 0, base) + commit_of(mark + 1, mark, changed(changed(base)));
    stream += commit_of(mark + 2, mark, changed(changed(base)));
  }
  const auto commits = import(stream);
  MergeBatch batch(repository, own_environment());
  std::map<std::string, Strings> merges;
  for (std::size_t at = 0; at < commits.size(); at += 3) {
    const Strings sides{commits[at + 1], commits[at + 2]};
    if (const auto merge = batch.merge_apart(commits[at], sides, "Merge\n")) merges[*merge] = sides;
  }
  batch.save();
  EXPECT_THAT(merges.size(), AllOf(Gt(cases / 4), Lt(cases * 9 / 10)));
  for (const auto& [merge, sides] : merges) {
    const auto by_git = merge_commits(git, sides[0], sides[1]);
    EXPECT_THAT(by_git.conflicts, IsEmpty()) << git.run({"show", "--summary", sides[0], sides[1]});
    EXPECT_EQ(vault.tree_of(merge), by_git.tree);
    EXPECT_EQ(vault.parents_of(merge), sides);
  }
  git.run({"fsck", "--no-dangling"});
}

TEST_F(QuickMerges, TakeTurnsWithGitInOneCombination) {
  const auto commits = import(
      commit_of(1, 0, {{"d/f", "1\n2\n3\n4\n5\n"}}) + commit_of(2, 1, {{"d/f", "one\n2\n3\n4\n5\n"}}) +
      commit_of(3, 1, {{"d/f", "1\n2\n3\n4\n5\n"}, {"d/g", "g\n"}}) + commit_of(4, 1, {{"d/f", "1\n2\n3\n4\nfive\n"}}) +
      commit_of(5, 3, {{"d/f", "1\n2\n3\n4\n5\n"}, {"h", "h\n"}}) + commit_of(6, 1, {{"d/f", "uno\n2\n3\n4\n5\n"}}));
  vault.add_base(repository.base = commits[0]);
  std::vector<Part> parts;
  for (std::size_t at = 1; at < commits.size(); ++at) parts.push_back({.id = cat(at + 1), .commit = commits[at]});
  const auto combination = combine(repository, own_environment(), parts, "refs/afk/all");
  EXPECT_THAT(combination.included, ElementsAre("2", "3", "4", "5"));
  ASSERT_TRUE(combination.conflict);
  EXPECT_EQ(git.run({"ls-tree", "-r", "--name-only", "refs/afk/all"}), "d/f\nh");
  EXPECT_EQ(git.run({"show", "refs/afk/all:d/f"}), "one\n2\n3\n4\nfive");
  git.run({"fsck", "--no-dangling"});
}

TEST_F(QuickMerges, APartThatALaterOneHoldsGetsNoMergeOfItsOwnButKeepsItsPlaceInAConflict) {
  const auto commits = import(commit_of(1, 0, {}) + commit_of(2, 1, {{"a", "a"}}) + commit_of(3, 1, {{"b", "b"}}) +
                              commit_of(4, 2, {{"a", "a"}, {"c", "c"}}) + commit_of(5, 1, {{"a", "other"}}));
  vault.add_base(repository.base = commits[0]);
  const auto with_second = [&](const std::string& commit) {
    return combine(repository, own_environment(), {{"a", commits[1]}, {"b", commit}, {"c", commits[3]}},
                   "refs/afk/all");
  };
  const auto whole = with_second(commits[2]);
  EXPECT_THAT(whole.included, ElementsAre("a", "b", "c"));
  EXPECT_THAT(vault.parents_of(whole.commit), ElementsAre(commits[2], commits[3]));
  EXPECT_THAT(with_second(commits[4]).included, ElementsAre("a", "c"));
}

TEST_F(QuickMerges, PartsOnALongHistoryCombineAsOnAShortOne) {
  for (const int depth : {2, 400}) {
    std::string stream;
    for (int mark = 1; mark <= depth; ++mark) stream += commit_of(mark, mark - 1, {{"count", cat(mark)}});
    const auto above = [&](int mark, int parent, Files files) {
      files["count"] = cat(depth);
      stream += commit_of(depth + mark, depth + parent, files);
    };
    above(1, 0, {{"a", "a"}});
    above(2, 1, {{"a", "a"}, {"b", "b"}});
    above(3, 0, {{"c", "c"}});
    above(4, 0, {{"a", "other"}});
    const auto commits = import(stream);
    vault.add_base(repository.base = commits[0]);
    const auto part = [&](int mark) { return Part{cat(mark), commits.at(static_cast<std::size_t>(depth + mark - 1))}; };
    const auto combination =
        combine(repository, own_environment(), {part(1), part(2), part(0), part(4), part(3)}, "refs/afk/all");
    EXPECT_THAT(combination.included, ElementsAre("1", "2", "0", "3")) << depth;
    EXPECT_EQ(combination.conflict.value().id, "4");
    EXPECT_THAT(vault.parents_of(combination.commit), ElementsAre(part(2).commit, part(3).commit));
    EXPECT_EQ(git.run({"ls-tree", "--name-only", "refs/afk/all"}), "a\nb\nc\ncount");
  }
}

}  // namespace
}  // namespace afk
