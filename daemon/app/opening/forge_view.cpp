#include "app/opening/forge_view.hpp"

#include "forge/locate.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

std::unique_ptr<Forge> connect_as(const Remote& remote, Variables& caller) {
  add_forge_token(remote, caller);
  return connect_forge(remote, caller.at(forge_token_variable), Network::from(caller));
}

}  // namespace

std::optional<Remote> forge_of(const Git& checkout, const Variables& caller) {
  const auto remote = capture([&] { return locate_forge(origin_urls(checkout), caller); });
  return remote ? std::optional(*remote) : std::nullopt;
}

void add_forge_token(const Remote& remote, Variables& caller) {
  caller[forge_token_variable] = find_forge_token(remote, caller);
}

ForgeView::ForgeView(const Git& checkout, Variables& caller)
    : checkout_(checkout),
      remote_(locate_forge(origin_urls(checkout), caller)),
      forge_(connect_as(remote_, caller)),
      origin_(checkout.folder(), caller, remote_),
      standing_(forge_->standing()) {
  if (!standing_.can_write)
    refuse("the token of ", one_line(standing_.login), " has no write access to ", remote_.path(),
           ", so nothing could be published.");
}

const std::map<Number, PullRequest>& ForgeView::open_pulls() {
  if (open_) return *open_;
  std::map<Number, PullRequest> found;
  for (auto& one : forge_->open_pulls()) found[one.number] = std::move(one);
  return open_.emplace(std::move(found));
}

const PullRequest& ForgeView::pull(Number number) {
  if (open_pulls().contains(number)) return open_->at(number);
  if (!others_.contains(number)) others_.emplace(number, forge_->pull(number));
  return others_.at(number);
}

void ForgeView::look_up_pulls(std::vector<Number> numbers) {
  std::erase_if(
      numbers, [&](Number number) { return number == 0 || open_pulls().contains(number) || others_.contains(number); });
  for (auto& one : forge_->pulls(numbers)) others_.emplace(one.number, std::move(one));
}

void ForgeView::fetch(const Strings& branches) {
  Strings unknown;
  std::ranges::copy_if(branches, std::back_inserter(unknown),
                       [&](const std::string& name) { return !heads_.contains(name); });
  if (!unknown.empty()) heads_.merge(origin_.fetch(unknown));
}

std::string ForgeView::tip_of(const std::string& branch) {
  fetch({branch});
  if (!heads_.contains(branch))
    refuse("origin has no branch \"", one_line(branch),
           "\" for pull requests to go into. Push it, or set BASE_BRANCH.");
  return heads_.at(branch);
}

void ForgeView::check_access(const Repository& repository) const {
  origin_.check_access(repository.base, "afk-access-check");
}

void ForgeView::stock(const Repository& repository) const {
  const Vault vault(repository.vault);
  for (const auto& [branch, commit] : heads_) {
    if (!vault.has_commit(commit)) origin_.stock(repository, commit);
  }
}

bool ForgeView::has_ci(const Repository& repository) {
  static const Strings signs{".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".circleci",
                             ".buildkite",        ".woodpecker",      ".woodpecker.yml",    ".woodpecker.yaml",
                             ".drone.yml",        ".travis.yml",      "Jenkinsfile",        "azure-pipelines.yml"};
  const Vault vault(repository.vault);
  // Asked in any case, so that a token which cannot read checks is found out now.
  return forge_->checks(repository.base).state != CiState::absent ||
         std::ranges::any_of(signs,
                             [&](const std::string& path) { return vault.id_at(repository.base, path).has_value(); });
}

bool ForgeView::has_reached(const PullRequest& merged, const std::string& commit, const std::string& branch) {
  if (merged.base == branch) return true;
  const auto tip = tip_of(branch);
  return checkout_.ask({"merge-tree", "--write-tree", "--no-messages", tip, commit}) ==
         checkout_.run({"rev-parse", tip + "^{tree}"});
}

Task ForgeView::as_footing(std::string id, Number number) {
  const auto& open = pull(number);
  Task task{{.reason = cat("it has the open pull request #", number), .work = {tip_of(open.head)}},
            {.id = std::move(id), .title = one_line(open.title, 300), .done = true},
            cat("pull ", open.url)};
  task.publication = {.branch = open.head, .number = number, .url = open.url, .target = open.base};
  if (open.is_draft) task.doubts = {cat("its pull request #", number, " is a draft")};
  const auto own = std::ranges::find(published, number, [](const Task& one) { return one.publication.number; });
  if (own == published.end()) return task;
  task.publication.footings = own->publication.footings;
  // Not every forge has drafts, so what afkd knows of a commit counts for as long as the branch is there.
  if (own->publication.pushed == task.work.commit && !own->doubts.empty()) task.doubts = own->doubts;
  return task;
}

}  // namespace afk
