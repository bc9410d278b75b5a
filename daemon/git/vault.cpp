#include "git/vault.hpp"

#include "git/libgit.hpp"
#include "model/state.hpp"

namespace afk {

using namespace libgit;

namespace {

constexpr std::string_view base_refs = "refs/afk/bases/";

}  // namespace

void Vault::start_the_library() { start(); }

Vault::Vault(const Path& path) : repository_(open_or_create(path)) {}

bool Vault::has_commit(const std::string& id) const {
  return capture([&] { find_commit(repository_.get(), id); }).has_value();
}

std::string Vault::tree_of(const std::string& commit) const {
  return text_of(git_commit_tree_id(find_commit(repository_.get(), commit).get()));
}

Strings Vault::parents_of(const std::string& commit) const {
  const auto found = find_commit(repository_.get(), commit);
  Strings parents;
  for (unsigned i = 0; i < git_commit_parentcount(found.get()); ++i)
    parents.push_back(text_of(git_commit_parent_id(found.get(), i)));
  return parents;
}

std::string Vault::message_of(const std::string& commit) const {
  return git_commit_message(find_commit(repository_.get(), commit).get());
}

std::string Vault::describe(const std::string& commit) const {
  return cat(short_commit(commit), ' ', one_line(first_line(message_of(commit)), 120));
}

std::optional<std::string> Vault::id_at(const std::string& commit, const std::string& path) const {
  const auto tree = tree_of_commit(repository_.get(), commit);
  const auto entry =
      capture([&] { return acquire(git_tree_entry_bypath, git_tree_entry_free, tree.get(), path.c_str()); });
  if (!entry) return std::nullopt;
  return text_of(git_tree_entry_id(entry->get()));
}

std::string Vault::read_blob(const std::string& id) const {
  const auto parsed = parse_id(id);
  const auto blob = acquire(git_blob_lookup, git_blob_free, repository_.get(), &parsed);
  return {static_cast<const char*>(git_blob_rawcontent(blob.get())), git_blob_rawsize(blob.get())};
}

void Vault::walk(const std::string& tip, const std::function<bool(const std::string&)>& visit) const {
  // libgit2's own walk refuses a shallow repository, whose oldest commits name parents that are not there.
  std::set<std::string> seen{tip};
  for (Strings open{tip}; !open.empty();) {
    const auto commit = std::move(open.back());
    open.pop_back();
    if (!has_commit(commit) || !visit(commit)) continue;
    for (auto& parent : parents_of(commit)) {
      if (seen.insert(parent).second) open.push_back(std::move(parent));
    }
  }
}

std::string Vault::commit(const std::string& tree, const Strings& parents, const std::string& message,
                          const Variables& config) {
  const auto user =
      acquire(git_signature_now, git_signature_free, config.at("user.name").c_str(), config.at("user.email").c_str());
  std::vector<Owned<git_commit>> owned;
  std::vector<const git_commit*> pointers;
  pointers.reserve(parents.size());
  for (const auto& parent : parents)
    pointers.push_back(owned.emplace_back(find_commit(repository_.get(), parent)).get());
  const auto tree_id = parse_id(tree);
  git_oid id{};
  check(git_commit_create(&id, repository_.get(), nullptr, user.get(), user.get(), nullptr, message.c_str(),
                          find_tree(repository_.get(), &tree_id).get(), pointers.size(), pointers.data()));
  return text_of(&id);
}

void Vault::set_ref(const std::string& name, const std::string& commit) {
  // A ref has one writer, so a lock on it was left by a daemon that was killed.
  fs::remove(Path(git_repository_path(repository_.get())) / (name + ".lock"));
  const auto id = parse_id(commit);
  acquire(git_reference_create, git_reference_free, repository_.get(), name.c_str(), &id, 1, nullptr);
}

std::set<std::string> Vault::bases() const {
  std::set<std::string> commits;
  std::error_code none_yet;
  // afkd never packs its refs, and libgit2 would list those of every attempt to find these.
  for (const auto& ref : fs::directory_iterator(Path(git_repository_path(repository_.get())) / base_refs, none_yet)) {
    if (!ref.path().has_extension()) commits.insert(ref.path().filename());
  }
  return commits;
}

void Vault::add_base(const std::string& commit) { set_ref(cat(base_refs, commit), commit); }

}  // namespace afk
