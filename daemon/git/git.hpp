#pragma once

#include <optional>

#include "common/process.hpp"

namespace afk {

/// The git program in one repository, with prompts and hooks off.
class Git {
 public:
  /// With the user's own settings. Takes no optional lock, so that the checkout can be in use.
  static Git in_checkout(const Path& folder, const Variables& caller);
  /// With nobody's settings but the vault's.
  static Git in_vault(const Path& vault, const Variables& caller);

  /// For a remote: with these settings, which reach no file and no argument list, and these further variables.
  [[nodiscard]] Git with(const std::vector<std::pair<std::string, std::string>>& settings,
                         const Variables& variables) const;

  [[nodiscard]] Output attempt(const Strings& arguments, std::string input = "") const;
  /// Its standard output, without the last line feed. Throws when it fails.
  std::string run(const Strings& arguments, std::string input = "") const;  // NOLINT(*-nodiscard)
  /// Nothing when it fails.
  [[nodiscard]] std::optional<std::string> ask(const Strings& arguments) const;
  /// For output whose records end in NUL.
  [[nodiscard]] Strings records(const Strings& arguments) const;

  [[nodiscard]] bool descends_from(const std::string& commit, const std::string& ancestor) const {
    return commit == ancestor || ask({"merge-base", "--is-ancestor", ancestor, commit});
  }

  /// Copies the objects of `revisions`, given as for `git rev-list --stdin`. The pack passes through `staging`.
  void send(const Git& to, const std::string& revisions, const Path& staging) const;
  /// Like send, for a partial clone: it passes over the objects that are not here, and downloads none.
  void send_what_is_here(const Git& to, const std::string& revisions, const Path& staging) const;
  /// Adds a pack's objects, durably. An attempt's is refused for malformed objects and broken links.
  void receive(const Fd& pack, bool is_an_attempts) const;

  [[nodiscard]] const Path& folder() const { return base_.folder; }

 private:
  explicit Git(Command base) : base_(std::move(base)) {}
  [[nodiscard]] Command command(const Strings& arguments) const;
  std::string checked(const Command& command, const std::string& name) const;  // NOLINT(*-nodiscard)
  void transfer(const Git& to, const Strings& options, std::string wanted, const Path& staging) const;

  Command base_;
};

/// What git printed, but for its counting of objects.
std::string without_progress(std::string_view text);

/// The top of the checkout that holds `folder`, found without starting git.
std::optional<Path> find_checkout(const Path& folder);

}  // namespace afk
