#include "git/history.hpp"

#include <ranges>

#include "git/git.hpp"
#include "git/merge.hpp"

namespace afk {
namespace {

class Grafter {
 public:
  Grafter(const Repository& repository, const Variables& caller, const Graft& order)
      : config_(repository.config),
        order_(order),
        vault_(repository.vault),
        git_(Git::in_vault(repository.vault, caller)) {}

  GraftedHead run() {
    const bool has_only_grown = git_.descends_from(order_.onto, order_.from);
    if (git_.descends_from(order_.commit, order_.onto)) return {order_.commit, {}, has_only_grown};
    const bool is_left_behind = !has_only_grown && git_.descends_from(order_.commit, order_.from);
    if (const auto replayed = is_left_behind && order_.may_rewrite ? replay() : std::nullopt) return {*replayed, {}};
    auto merged = is_left_behind ? apply(order_.from, order_.commit, order_.onto)
                                 : merge_commits(git_, order_.onto, order_.commit);
    const bool is_a_slice = !order_.slice.empty();
    return {vault_.commit(
                merged.tree, is_a_slice ? Strings{order_.onto, order_.commit} : Strings{order_.commit, order_.onto},
                is_a_slice ? cat("Merge slice ", order_.slice, '\n') : "Merge what this builds on\n", config_),
            std::move(merged.conflicts), has_only_grown};
  }

 private:
  /// git 2.38 cannot be told a merge's base, so `onto` is made to look like a child of it.
  Merge apply(const std::string& from, const std::string& to, const std::string& onto) {
    return merge_commits(git_, vault_.commit(vault_.tree_of(onto), {from}, "Stand in\n", config_), to);
  }

  /// Nothing when its history is not a line, or a step of it conflicts.
  std::optional<std::string> replay() {
    Strings own;
    for (auto commit = order_.commit; commit != order_.from;) {
      const auto parents = vault_.parents_of(commit);
      if (parents.size() != 1) return std::nullopt;
      own.push_back(std::exchange(commit, parents[0]));
    }
    auto head = order_.onto;
    for (const auto& commit : std::views::reverse(own)) {
      const auto merged = apply(vault_.parents_of(commit)[0], commit, head);
      if (!merged.conflicts.empty()) return std::nullopt;
      if (merged.tree != vault_.tree_of(head))
        head = vault_.commit(merged.tree, {head}, vault_.message_of(commit), config_);
    }
    return head;
  }

  const Variables& config_;
  const Graft& order_;
  Vault vault_;
  Git git_;
};

}  // namespace

GraftedHead graft(const Repository& repository, const Variables& caller, const Graft& order) {
  return Grafter(repository, caller, order).run();
}

Variables reword_commits(Vault& vault, const Repository& repository, const std::string& tip,
                         const std::set<std::string>& floors,
                         const std::function<std::string(std::string_view)>& edit) {
  Variables renamed;
  std::set<std::string> done = floors;
  for (Strings open{tip}; !open.empty();) {
    const auto commit = open.back();
    if (done.contains(commit) || !vault.has_commit(commit)) {
      done.insert(commit);
      open.pop_back();
      continue;
    }
    const auto before = vault.parents_of(commit);
    std::ranges::copy_if(before, std::back_inserter(open),
                         [&](const std::string& parent) { return !done.contains(parent); });
    if (open.back() != commit) continue;
    auto parents = before;
    for (auto& parent : parents) parent = renamed.contains(parent) ? renamed.at(parent) : parent;
    const auto message = vault.message_of(commit);
    if (const auto edited = edit(message); edited != message || parents != before)
      renamed[commit] = vault.commit(vault.tree_of(commit), parents, edited, repository.config);
    done.insert(commit);
  }
  return renamed;
}

}  // namespace afk
