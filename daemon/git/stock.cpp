#include "git/stock.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "git/lfs.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

// Git tries every pattern on every untracked file.
constexpr std::size_t most_patterns_for_a_glob = 200;

class Stocker {
 public:
  Stocker(Repository& repository, const Variables& caller, Strings& notices)
      : repository_(repository),
        caller_(caller),
        notices_(notices),
        vault_(repository.vault),
        vault_git_(Git::in_vault(repository.vault, caller)) {}

  /// `prefix` is the checkout's place in the outermost one.
  void stock(const Git& checkout, const std::string& commit, const std::string& prefix) {  // NOLINT(misc-no-recursion)
    if (!vault_.bases().contains(commit)) copy_history(checkout, commit);
    stock_lfs(checkout, commit, repository_);
    if (!vault_.id_at(commit, ".gitmodules")) return;
    for (const auto& entry : vault_git_.records({"ls-tree", "-r", "-z", commit})) {
      if (!entry.starts_with("160000 ")) continue;
      const Submodule submodule{prefix + entry.substr(entry.find('\t') + 1), split(entry, " \t").at(2)};
      const auto folder = Path(repository_.root) / submodule.path;
      if (!fs::exists(folder / ".git")) {
        notices_.push_back(cat("The submodule ", submodule.path,
                               " is not initialised in your checkout, so worktrees may lack it too."));
        continue;
      }
      const auto inner = Git::in_checkout(folder, caller_);
      if (!inner.ask({"cat-file", "-e", submodule.commit})) {
        refuse("the submodule ", submodule.path,
               " lacks the commit that the base records. Run: git submodule update --recursive");
      }
      repository_.submodules.push_back(submodule);
      stock(inner, submodule.commit, submodule.path + '/');
    }
  }

 private:
  void copy_history(const Git& checkout, const std::string& commit) {
    const auto their_edges = split(
        read_file_if_any(checkout.run({"rev-parse", "--path-format=absolute", "--git-path", "shallow"})).value_or(""),
        "\n");
    const auto edges_file = Path(repository_.vault) / "shallow";
    auto edges = split(read_file_if_any(edges_file).value_or(""), "\n");
    const bool is_partial =
        checkout.ask({"config", "--get-regexp", R"(^(remote\..*\.promisor|extensions\.partialclone)$)"}).has_value();

    // Where the vault's history is cut off, holding a commit does not mean holding its ancestors.
    const auto revisions = cat(commit, '\n', edges.empty() ? known_to_both(checkout) : "");
    if (is_partial) {
      // It lends the history that it has; only the base's own files are downloaded.
      checkout.send(vault_git_, commit + "^{tree}\n", repository_.vault);
      checkout.send_what_is_here(vault_git_, revisions, repository_.vault);
    } else {
      checkout.send(vault_git_, revisions, repository_.vault);
    }

    edges.append_range(their_edges);
    std::string still_cut;
    for (const auto& edge : std::set(std::from_range, edges)) {
      const auto is_here = [&](const std::string& id) { return vault_.has_commit(id); };
      if (is_here(edge) && !std::ranges::all_of(vault_.parents_of(edge), is_here)) still_cut += edge + '\n';
    }
    if (still_cut.empty()) {
      fs::remove(edges_file);
    } else {
      replace_file(edges_file, still_cut);
    }
    vault_.add_base(commit);
  }

  [[nodiscard]] std::string known_to_both(const Git& checkout) const {
    std::string bases;
    for (const auto& base : vault_.bases()) bases += base + '\n';
    if (bases.empty()) return "";
    std::string exclusions;
    // This form asks no promisor remote about commits that are not there.
    for (const auto& id :
         split(checkout.run({"rev-list", "--no-walk", "--missing=allow-any", "--ignore-missing", "--stdin"}, bases),
               "\n")) {
      exclusions += cat('^', id, '\n');
    }
    return exclusions;
  }

  Repository& repository_;
  const Variables& caller_;
  Strings& notices_;
  Vault vault_;
  Git vault_git_;
};

std::string exact_pattern(const std::string& path) {
  std::string pattern = "/";
  for (const char letter : path)
    pattern += std::string_view("\\*?[ ").contains(letter) ? cat('\\', letter) : cat(letter);
  return pattern + '\n';
}

}  // namespace

void stock_vault(Repository& repository, const Variables& caller, Strings& notices) {
  Stocker(repository, caller, notices).stock(Git::in_checkout(repository.root, caller), repository.base, "");
  // A bare repository has no .gitattributes of its own to say that a file is binary, or merges by union.
  const Vault vault(repository.vault);
  const auto rules = vault.id_at(repository.base, ".gitattributes");
  write_file(Path(repository.vault) / "info/attributes",
             cat(rules ? vault.read_blob(*rules) : "", '\n', repository.attributes));
}

std::string copy_seed(const Git& checkout, const Strings& globs, const Path& to, Strings& notices) {
  std::string patterns;
  fs::create_directories(to);
  for (auto glob : globs) {
    while (glob.ends_with('/')) glob.pop_back();
    const auto untracked = [&](Strings words) {
      words.insert(words.begin(), {"ls-files", "-z", "--others"});
      words.insert(words.end(), {"--", ":(glob)" + glob, cat(":(glob)", glob, "/**")});
      return checkout.records(words);
    };
    const auto files = untracked({});
    if (files.empty()) notices.push_back(cat("SEED_GLOBS: no untracked file matches ", glob, '.'));
    for (const auto& file : files) {
      const auto from = checkout.folder() / file;
      // Its links to files outside the checkout would lead nowhere in a sandbox, so those are followed.
      const bool stays_a_link =
          fs::is_symlink(from) && (!fs::is_regular_file(from) || is_within(fs::canonical(from), checkout.folder()));
      if (file.ends_with('/') || Path(file).filename() == ".grace-afk.json" ||
          fs::exists(fs::symlink_status(to / file)))
        continue;
      fs::create_directories((to / file).parent_path());
      fs::copy(from, to / file, stays_a_link ? fs::copy_options::copy_symlinks : fs::copy_options::none);
    }
    // Named one by one, so that they stay out of commits even if an agent rewrites .gitignore.
    const auto named = files.size() <= most_patterns_for_a_glob ? files : untracked({"--exclude-standard"});
    for (const auto& path : named) patterns += exact_pattern(path);
  }
  return patterns;
}

}  // namespace afk
