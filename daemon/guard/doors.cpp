#include "guard/doors.hpp"

#include <re2/re2.h>

namespace afk {
namespace {

/// From the subcommand on.
Strings after_global_options(const Strings& command) {
  auto word = command.begin() + 1;
  while (word != command.end() && word->starts_with('-')) {
    const bool takes_a_value = holds({"-C", "-c", "--git-dir", "--work-tree", "--namespace", "-R", "--repo"}, *word);
    word += takes_a_value && word + 1 != command.end() ? 2 : 1;
  }
  return {word, command.end()};
}

bool has_any(const Strings& words, const Strings& wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

/// Also follows `head` through switches of branch.
bool moves_base(const Strings& git, const std::string& base, std::string& head) {
  const auto& verb = git[0];
  Strings names(git.begin() + 1, std::ranges::find(git, "--"));
  std::erase_if(names, [](const std::string& word) { return word.starts_with('-'); });
  const auto is_base = [&](const std::string& name) { return name == base || name == "refs/heads/" + base; };
  const bool names_base_first = !names.empty() && is_base(names[0]);
  if (verb == "checkout" || verb == "switch") {
    const bool restores_files = holds(git, "--") || (names.size() > 1 && !has_any(git, {"-b", "-B", "-c", "-C"}));
    if (holds(git, "-")) head = base;
    if (!names.empty() && !restores_files && names[0] != ".") head = holds(git, "--detach") ? "" : names[0];
    return names_base_first && has_any(git, {"-B", "-C", "--force-create"});
  }
  if (verb == "branch") {
    const bool removes =
        has_any(git, {"-d", "-D", "--delete", "-m", "-M", "--move"}) && std::ranges::any_of(names, is_base);
    return removes || (names_base_first && has_any(git, {"-f", "--force"}));
  }
  if (verb == "update-ref")
    return std::ranges::any_of(names, [&](const std::string& name) { return name == "refs/heads/" + base; }) ||
           names_base_first;
  const auto writes_base = [&](const std::string& refspec) {
    return refspec.contains(':') && is_base(refspec.substr(refspec.find(':') + 1));
  };
  if ((verb == "fetch" || verb == "pull") && std::ranges::any_of(names, writes_base)) return true;
  if (verb == "rebase" && names.size() > 1 && is_base(names.back())) return true;
  return head == base && holds({"commit", "merge", "rebase", "reset", "cherry-pick", "revert", "pull", "am"}, verb);
}

std::optional<Door> door_of(const Strings& command, const std::string& base, std::string& head) {
  const auto words = after_global_options(command);
  if (words.empty() || has_any(words, {"--help", "--dry-run"})) return std::nullopt;
  if (command[0] == "git") {
    if (words[0] == "push" || words[0] == "send-pack" || (holds({"subtree", "lfs"}, words[0]) && holds(words, "push")))
      return Door::push;
    if (!base.empty() && moves_base(words, base, head)) return Door::base_branch;
  } else if (holds({"gh", "glab", "tea"}, command[0]) && words.size() > 1 && holds({"pr", "mr", "pulls"}, words[0])) {
    if (words[1] == "merge") return Door::base_branch;
    if (words[1] == "create") return Door::push;
  } else if (command[0] == "afkctl") {
    if (words[0] == "extend") return Door::extend;
    if (holds({"answer", "resume", "agent-setup", "telegram", "hook", "ship"}, words[0])) return Door::owners_part;
  }
  return std::nullopt;
}

bool speaks_of(Door door, const std::string& text, const std::string& base) {
  static const RE2 push(R"((?i)\b(push|publish|pull request))");
  static const RE2 extend(R"((?i)\b(extend|extension|more time))");
  static const RE2 moving(R"((?i)\b(merg|mov|reset|rebas|fast-forward|commit|land))");
  static const RE2 merging(R"((?i)\bmerge (it|the (pr|pull request|branch))\b|^\s*merge\s*$)");
  if (door == Door::base_branch) {
    return RE2::PartialMatch(text, merging) ||
           (RE2::PartialMatch(text, moving) && RE2::PartialMatch(text, cat("\\b", RE2::QuoteMeta(base), "\\b")));
  }
  return door != Door::owners_part && RE2::PartialMatch(text, door == Door::push ? push : extend);
}

}  // namespace

std::vector<Door> doors_in(const ShellScript& script, const Charter& charter, std::string head) {
  // Told to work on the base itself, the agent may commit there.
  const auto& base = charter.repository.base_branch;
  std::vector<Door> doors;
  for (const auto& command : script.commands) {
    const auto door = door_of(command, base == charter.work_branch ? "" : base, head);
    if (door && std::ranges::count(doors, *door) == 0) doors.push_back(*door);
  }
  return doors;
}

std::optional<std::size_t> approval_for(Door door, const State& state) {
  static const RE2 denial(
      R"((?i)\b(no|not|never|don.?t|without|skip|wait|later|hold|instead|keep|leave|avoid|cancel|postpone)\b)");
  static const RE2 assent(R"((?i)\s*(yes|ok|okay|proceed|go ahead|do it|approve|allow)\b.*)");
  const auto& base = state.charter.repository.base_branch;
  for (std::size_t index = 0; index < state.decisions.size(); ++index) {
    const auto& decision = state.decisions[index];
    if (decision.status != DecisionStatus::answered || decision.spent) continue;
    const auto* option = decision.chosen();
    const auto choice = option != nullptr ? option->text : decision.verb;
    if (RE2::PartialMatch(choice, denial)) continue;
    const bool agrees_to_the_title = RE2::FullMatch(choice, assent) && !RE2::PartialMatch(decision.title, denial);
    if (speaks_of(door, choice, base) || (agrees_to_the_title && speaks_of(door, decision.title, base))) return index;
  }
  return std::nullopt;
}

std::string subcommand_of(const Strings& command) {
  const auto words = after_global_options(command);
  return words.empty() ? "" : words[0];
}

}  // namespace afk
