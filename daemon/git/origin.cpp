#include "git/origin.hpp"

#include "common/error.hpp"
#include "common/redact.hpp"
#include "git/inspect.hpp"
#include "git/lfs.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

constexpr std::string_view heads_folder = "refs/heads/";

Git reaching(const Path& checkout, const Variables& caller, const Remote& remote) {
  const auto helper =
      cat("credential.", remote.site.substr(0, remote.site.find('/', remote.site.find("//") + 2)), ".helper");
  const auto answer = cat(R"(!f() { if [ "$1" = get ]; then printf 'username=x-access-token\npassword=%s\n' "$)",
                          forge_token_variable, R"("; fi; }; f)");
  // The empty helper drops the user's own for that host, one of which might write the token to a file.
  return Git::in_checkout(checkout, caller)
      .with({{helper, ""},
             {helper, answer},
             {"core.askPass", ""},
             {"credential.interactive", "false"},
             {"http.lowSpeedLimit", "1"},
             {"http.lowSpeedTime", "120"}},
            {{"GIT_ASKPASS", ""}, {"SSH_ASKPASS", ""}});
}

/// Without git's advice, which is for a person at a keyboard.
std::string complaint_in(const Output& output, const Variables& caller) {
  Strings said;
  const auto text = without_progress(output.err) + output.out;
  for (const auto line : lines_of(text)) {
    const bool is_noise = line.starts_with("hint:") || line.starts_with("To ") || line == "Done" ||
                          trim(line) == "remote:" || line.starts_with("error: failed to push");
    if (!is_noise && !trim(line).empty())
      said.emplace_back(trim(line.starts_with("!\t") ? line.substr(line.rfind('\t')) : line));
  }
  Redactor redactor;
  redactor.add_from(caller);
  return one_line(redactor.clean(without_url_credentials(join(said, "; "))), 600);
}

Strings push_words(const std::string& commit, const std::string& branch, const std::string& option) {
  return {"push",
          "--porcelain",
          "--progress",
          "--no-follow-tags",
          "--recurse-submodules=check",
          option,
          "origin",
          cat(commit, ':', heads_folder, branch)};
}

}  // namespace

Strings origin_urls(const Git& checkout) {
  const auto written = checkout.ask({"config", "--get", "remote.origin.url"});
  if (!written)
    refuse(checkout.folder().string(),
           " has no remote called origin, so afkd cannot tell its forge. Add one: git remote add origin URL");
  return {*written, checkout.run({"remote", "get-url", "origin"})};
}

Origin::Origin(const Path& checkout, const Variables& caller, const Remote& remote)
    : caller_(caller), git_(reaching(checkout, caller, remote)) {}

Variables Origin::heads(const Strings& branches) const {
  Strings words{"ls-remote", "--heads", "origin"};
  for (const auto& branch : branches) words.push_back(cat(heads_folder, branch));
  const auto output = git_.attempt(words);
  if (output.status != 0) fail("origin cannot be read: ", complaint_in(output, caller_));
  Variables found;
  for (const auto& line : split(output.out, "\n")) {
    const auto name = line.substr(line.find('\t') + 1 + heads_folder.size());
    if (holds(branches, name)) found[name] = line.substr(0, line.find('\t'));
  }
  return found;
}

Variables Origin::fetch(const Strings& branches) const {
  auto found = heads(branches);
  std::string wanted;
  for (const auto& [branch, commit] : found) wanted += commit + '\n';
  if (wanted.empty()) return found;
  const auto output = git_.attempt({"fetch", "--progress", "--no-tags", "--no-prune", "--no-write-fetch-head",
                                    "--no-recurse-submodules", "--stdin", "origin"},
                                   wanted);
  if (output.status != 0) fail("origin cannot be fetched from: ", complaint_in(output, caller_));
  return found;
}

void Origin::check_access(const std::string& commit, const std::string& branch) const {
  const auto output = git_.attempt(push_words(commit, branch, "--dry-run"));
  if (output.status != 0)
    refuse("origin would not take a push, so no agent was started: ", complaint_in(output, caller_));
}

bool Origin::push(const Repository& repository, const std::string& commit, const std::string& branch,
                  const std::string& lease) const {
  const auto vault = Git::in_vault(repository.vault, caller_);
  vault.send(git_, cat(commit, "\n^", repository.base, '\n'), repository.vault);
  // Hooks are off, and it is a hook that would upload these.
  if (!repository.lfs_store.empty() && attribute_rules(git_, commit).contains("filter=lfs")) {
    export_lfs(repository, caller_);
    const auto uploaded = git_.attempt({"lfs", "push", "origin", commit});
    if (uploaded.status != 0) fail("the push of its Git LFS content was refused: ", complaint_in(uploaded, caller_));
  }
  const auto output =
      git_.attempt(push_words(commit, branch, cat("--force-with-lease=", heads_folder, branch, ':', lease)));
  if (output.status == 0) return output.out.contains("\t[new branch]");
  if (output.out.contains("(stale info)"))
    fail("the push was refused, because someone else has moved ", branch, ". afkctl sync takes their commits in");
  fail("the push was refused: ", complaint_in(output, caller_));
}

void Origin::stock(const Repository& repository, const std::string& commit) const {
  git_.send(Git::in_vault(repository.vault, caller_), cat(commit, "\n^", repository.base, '\n'), repository.vault);
  stock_lfs(git_, commit, repository);
  Vault(repository.vault).set_ref("refs/afk/fetched/" + commit, commit);
}

}  // namespace afk
