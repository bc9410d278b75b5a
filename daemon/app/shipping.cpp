#include "app/shipping.hpp"

#include "forge/forge.hpp"
#include "git/lfs.hpp"
#include "git/origin.hpp"
#include "report/pull_request.hpp"

namespace afk {

Voyage::Voyage(const State& state, Variables caller)
    : cargo_(cargo_of(state)),
      repository_(state.charter.repository),
      remote_(state.charter.ships_to),
      caller_(std::move(caller)) {
  if (cargo_.commit.empty() || !remote_) return;
  title_ = pull_title(state.tasks[cargo_.tasks.front()]);
  if (cargo_.tasks.size() > 1) title_ += cat(", and ", cargo_.tasks.size() - 1, " more");
  body_ = pull_body(state, cargo_);
}

void Voyage::check() const {
  if (cargo_.commit.empty()) fail("there is nothing to ship: ", cargo_.obstacle, ". See: afkctl report");
  const auto& branch = repository_.base_branch;
  if (branch.empty())
    fail("the session began on no branch, so there is none to ship to. Its work is on ", cargo_.branch, '.');
  const auto checkout = Git::in_checkout(repository_.root, caller_);
  if (remote_) {
    const auto tip = value_of(Origin(repository_.root, caller_, *remote_).fetch({branch}), branch);
    if (tip.empty() || !checkout.descends_from(tip, repository_.base))
      fail("origin's ", branch,
           " lacks commits that the work builds on, and its pull request would bring them along. Push ", branch,
           " first.");
    return;
  }
  const auto tip = checkout.ask({"rev-parse", "--verify", "--quiet", "refs/heads/" + branch}).value_or("");
  // Work that an earlier session sealed may stand on an older base than this session's.
  const bool holds_the_base = Git::in_vault(repository_.vault, caller_).descends_from(cargo_.commit, repository_.base);
  if ((tip != repository_.base && tip != cargo_.commit) || !holds_the_base) {
    fail(branch,
         " has moved since the work began, so what was proven is not what it would become. Nothing was changed. "
         "Merge ",
         cargo_.branch, " yourself.");
  }
}

std::string Voyage::sail() const {
  check();
  return remote_ ? open_a_pull_request() : fast_forward();
}

std::string Voyage::open_a_pull_request() const {
  const bool is_head_new =
      Origin(repository_.root, caller_, *remote_).push(repository_, cargo_.commit, cargo_.branch, "");
  const auto forge = connect_forge(*remote_, value_of(caller_, forge_token_variable), Network::from(caller_));
  return cat("shipped as ",
             forge->open_pull({cargo_.branch, repository_.base_branch, title_, body_, false, is_head_new}).url);
}

std::string Voyage::fast_forward() const {
  const auto ref = "refs/heads/" + repository_.base_branch;
  const auto checkout = Git::in_checkout(repository_.root, caller_);
  Git::in_vault(repository_.vault, caller_)
      .send(checkout, cat(cargo_.commit, "\n^", repository_.base, '\n'), repository_.vault);
  export_lfs(repository_, caller_);
  const auto worktree = checkout.run({"for-each-ref", "--format=%(worktreepath)", ref});
  if (!worktree.empty()) {
    const auto merged =
        Git::in_checkout(worktree, caller_)
            .attempt({"merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", cargo_.commit});
    if (merged.status != 0)
      fail("changes in ", worktree, " are in the way, and nothing was changed: ", one_line(merged.err, 500));
  } else if (checkout.run({"rev-parse", ref}) != cargo_.commit) {
    checkout.run({"update-ref", "-m", "afkd ship", ref, cargo_.commit, repository_.base});
  }
  return cat("shipped: ", repository_.base_branch, " is now at ", short_commit(cargo_.commit));
}

}  // namespace afk
