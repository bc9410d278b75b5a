#include "git/work_branch.hpp"

#include "common/error.hpp"

namespace afk {
namespace {

constexpr int commits_shown = 15;

bool has_branch(const Git& checkout, const std::string& name) {
  return checkout.ask({"show-ref", "--verify", "--quiet", "refs/heads/" + name}).has_value();
}

/// For a session that starts on the branch of an earlier one.
std::string likely_base(const Git& checkout, const std::string& branch) {
  const auto history = checkout.ask({"reflog", "show", "--format=%gs", "--max-count=500", "HEAD"}).value_or("");
  Strings candidates{"main", "master"};
  for (const auto& line : split(history, "\n")) {
    // "checkout: moving from A to B", newest first, so that the oldest ends up in front.
    if (const auto words = split(line, " "); words.size() == 6 && words[5] == branch)
      candidates.insert(candidates.begin(), words[3]);
  }
  const auto found = std::ranges::find_if(
      candidates, [&](const std::string& name) { return !name.starts_with("afk-") && has_branch(checkout, name); });
  return found == candidates.end() ? "" : *found;
}

}  // namespace

void isolate(const Git& checkout, bool makes_branch, Charter& charter) {
  auto& repository = charter.repository;
  repository.root = checkout.folder();
  repository.base = checkout.ask({"rev-parse", "--verify", "--quiet", "HEAD"}).value_or("");
  charter.work_branch = repository.base_branch = checkout.run({"branch", "--show-current"});
  if (charter.work_branch.starts_with("afk-")) {
    repository.base_branch = likely_base(checkout, charter.work_branch);
    return;
  }
  if (!makes_branch) return;
  if (repository.base.empty()) {
    charter.notices.emplace_back("The repository has no commit yet, so no branch or tag was made.");
    return;
  }
  charter.work_branch = "afk-" + charter.id;
  if (const auto switched = checkout.attempt({"switch", "--quiet", "--no-track", "--create", charter.work_branch});
      switched.status != 0) {
    refuse("cannot make the branch ", charter.work_branch, ": ", one_line(switched.err, 300),
           " Settle that, or give --no-branch.");
  }
  charter.baseline_tag = "afk-baseline-" + charter.id;
  checkout.run({"update-ref", "refs/tags/" + charter.baseline_tag, repository.base, ""});
}

BranchFacts read_branch_facts(const Charter& charter, const Variables& caller) {
  if (charter.repository.root.empty()) fail("it has no repository");
  const auto checkout = Git::in_checkout(charter.repository.root, caller);
  const auto tip = charter.work_branch.empty() ? "HEAD" : "refs/heads/" + charter.work_branch;
  const auto range = charter.repository.base.empty() ? tip : cat(charter.repository.base, "..", tip);
  return {static_cast<std::size_t>(parse_integer(checkout.run({"rev-list", "--count", range, "--"})).value_or(0)),
          split(checkout.run(
                    {"log", "--no-show-signature", "--format=%h %s", cat("--max-count=", commits_shown), range, "--"}),
                "\n"),
          !checkout.run({"status", "--porcelain"}).empty()};
}

std::string checked_out_branch(const Path& root) {
  const auto after = [](const Path& file, std::string_view prefix) {
    const auto text = read_file_if_any(file, 4096).value_or("");
    return text.starts_with(prefix) ? cat(trim(text.substr(prefix.size()))) : "";
  };
  const auto linked = after(root / ".git", "gitdir: ");
  return after(root / (linked.empty() ? ".git" : linked) / "HEAD", "ref: refs/heads/");
}

}  // namespace afk
