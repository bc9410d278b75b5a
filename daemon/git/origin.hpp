#pragma once

#include "git/git.hpp"
#include "model/forge.hpp"
#include "model/repository.hpp"

namespace afk {

/// Where a session keeps its forge's token among its caller's variables. No agent or gate is given it.
constexpr const char* forge_token_variable = "AFK_FORGE_TOKEN";

/// The URL of the checkout's origin, as it is written and as git rewrites it. Refuses a checkout that has none.
Strings origin_urls(const Git& checkout);

/// The checkout's remote called origin, reached with the user's own git settings. It never prompts.
class Origin {
 public:
  /// The token is offered to the forge's own host, and to no credential store.
  Origin(const Path& checkout, const Variables& caller, const Remote& remote);

  /// The commits of those of the branches that exist.
  [[nodiscard]] Variables heads(const Strings& branches) const;
  /// Brings the branches' objects into the checkout, and moves none of its refs. Returns `heads`.
  [[nodiscard]] Variables fetch(const Strings& branches) const;
  /// Refuses, with the remote's words, if a push would not be let in.
  void check_access(const std::string& commit, const std::string& branch) const;
  /// From the vault. Moves the branch only if it is at `lease`, or with none, does not exist. Safe to repeat.
  /// True when that made the branch.
  bool push(const Repository& repository, const std::string& commit, const std::string& branch,
            const std::string& lease) const;
  /// Copies a fetched commit into the vault.
  void stock(const Repository& repository, const std::string& commit) const;

 private:
  Variables caller_;
  Git git_;
};

}  // namespace afk
