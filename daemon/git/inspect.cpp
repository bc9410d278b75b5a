#include "git/inspect.hpp"

#include <tuple>

#include "common/error.hpp"

namespace afk {
namespace {

void require_recent_git(const Git& checkout) {
  const auto said = checkout.run({"version"});
  const auto words = split(said, " .");
  const auto number = [&](std::size_t at) { return at < words.size() ? parse_integer(words[at]).value_or(0) : 0; };
  if (std::tuple(number(2), number(3)) < std::tuple(2, 38))
    refuse("afkd needs git 2.38 or newer, and found ", said, '.');
}

Variables read_config(const Git& checkout) {
  Variables config;
  for (const auto& entry : checkout.records({"config", "--list", "-z"})) {
    const auto end = entry.find('\n');
    config[entry.substr(0, end)] = end == std::string::npos ? "true" : entry.substr(end + 1);
  }
  return config;
}

void learn_identity(const Git& checkout, Variables& config) {
  const auto identity = checkout.ask({"var", "GIT_AUTHOR_IDENT"});
  if (!identity) {
    refuse("git does not know who you are, and the night's commits need an author. Run:\n",
           "  git config --global user.name 'Your Name'\n  git config --global user.email you@example.com");
  }
  const auto open = identity->rfind('<');
  config["user.name"] = trim(std::string_view(*identity).substr(0, open));
  config["user.email"] = identity->substr(open + 1, identity->rfind('>') - open - 1);
}

/// A filter that fails quietly would let its input into a commit, so each one is made required.
void learn_filters(const Variables& theirs, Variables& config) {
  for (const auto& [key, value] : theirs) {
    if (!key.starts_with("filter.") || key.ends_with(".required")) continue;
    const auto filter = key.substr(0, key.rfind('.') + 1);
    config[key] = value;
    config[filter + "required"] = "true";
    config.emplace(filter + "clean", "cat");
    config.emplace(filter + "smudge", "cat");
  }
}

/// The user's file for all repositories, then this repository's own.
std::string outside_rules(const Git& checkout, const Variables& caller, const Repository& repository,
                          const Variables& theirs, const std::string& key, const char* global_name,
                          const char* local_name) {
  const auto xdg = value_of(caller, "XDG_CONFIG_HOME");
  Path global = (xdg.empty() ? Path(value_of(caller, "HOME")) / ".config" : Path(xdg)) / "git" / global_name;
  if (theirs.contains(key)) global = checkout.folder() / checkout.run({"config", "--type=path", key});
  std::string rules;
  for (const auto& file : {global, Path(repository.git_dir) / "info" / local_name}) {
    const auto text = read_file_if_any(file).value_or("");
    for (const auto line : lines_of(text)) {
      if (!line.empty() && !line.starts_with('#')) rules += cat(line, '\n');
    }
  }
  return rules;
}

bool names_filter(const std::string& rules, std::string_view filter) {
  for (const auto line : lines_of(rules)) {
    if (trim(line).starts_with('#')) continue;
    for (const auto& word : split(line, " \t\r")) {
      if (word == cat("filter=", filter) || word.starts_with(cat("filter=", filter, '-'))) return true;
    }
  }
  return false;
}

void learn_lfs(const Variables& caller, const Variables& theirs, bool is_needed, Repository& repository) {
  if (!find_program("git-lfs", value_of(caller, "PATH"))) {
    if (is_needed) refuse("this repository uses Git LFS, but git-lfs is not on PATH. Install it.");
    return;
  }
  const auto storage = value_of(theirs, "lfs.storage");
  repository.lfs_store = Path(repository.git_dir) / (storage.empty() ? "lfs" : storage) / "objects";
  // Whatever the user chose to skip, a gate needs the content.
  repository.config["filter.lfs.clean"] = "git-lfs clean -- %f";
  repository.config["filter.lfs.smudge"] = "git-lfs smudge -- %f";
  repository.config["filter.lfs.process"] = "git-lfs filter-process";
  repository.config["filter.lfs.required"] = "true";
}

}  // namespace

Repository locate_base(const Git& checkout, const std::string& branch) {
  const auto facts =
      checkout.attempt({"rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir"});
  if (facts.status != 0) refuse("git cannot read ", checkout.folder().string(), ": ", one_line(facts.err, 400));
  const auto lines = lines_of(facts.out);
  if (lines.at(0) != "sha1") refuse("repositories with SHA-256 object names are not supported.");

  Repository repository{.root = checkout.folder(), .git_dir = std::string(lines.back()), .base_branch = branch};
  const auto resolve = [&](const std::string& name) {
    return checkout.ask({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  };
  auto base = resolve(branch.empty() ? "HEAD" : "refs/heads/" + branch);
  if (!base && branch.empty()) refuse(repository.root, " has no commit yet. Make one for the night to start from.");
  if (!base) base = resolve(branch);
  if (!base) base = resolve("origin/" + branch);
  if (!base) refuse("BASE_BRANCH is \"", branch, "\", but ", repository.root, " has no such branch.");
  repository.base = *base;
  if (branch.empty()) repository.base_branch = checkout.run({"branch", "--show-current"});
  return repository;
}

void learn_habits(const Git& checkout, const Variables& caller, Repository& repository) {
  require_recent_git(checkout);
  const auto theirs = read_config(checkout);
  learn_identity(checkout, repository.config);
  learn_filters(theirs, repository.config);
  for (const auto* key : {"core.autocrlf", "core.eol"}) {
    if (theirs.contains(key)) repository.config[key] = theirs.at(key);
  }
  repository.excludes = outside_rules(checkout, caller, repository, theirs, "core.excludesfile", "ignore", "exclude");
  repository.attributes =
      outside_rules(checkout, caller, repository, theirs, "core.attributesfile", "attributes", "attributes");

  const auto rules = repository.attributes + attribute_rules(checkout, repository.base);
  for (const auto* filter : {"git-crypt", "crypt", "annex"}) {
    if (names_filter(rules, filter) && theirs.contains(cat("filter.", filter, ".clean"))) {
      refuse("this repository uses the git filter \"", filter,
             "\", which is not supported: it needs keys or data from your git directory, which agents never see.");
    }
  }
  learn_lfs(caller, theirs, names_filter(rules, "lfs"), repository);
}

bool has_uncommitted_changes(const Git& checkout) {
  return !checkout.ask({"status", "--porcelain", "--untracked-files=no", "--ignore-submodules"}).value_or("").empty();
}

std::string branch_root(const Git& checkout) {
  std::string name = "afk";
  while (checkout.ask({"show-ref", "--verify", "--quiet", "refs/heads/" + name})) name += 'd';
  return name + '/';
}

std::string attribute_rules(const Git& checkout, const std::string& commit) {
  return checkout
      .ask({"grep", "-h", "--no-color", "--no-line-number", "--no-recurse-submodules", "-e", "filter=", commit, "--",
            ":(glob)**/.gitattributes"})
      .value_or("");
}

}  // namespace afk
