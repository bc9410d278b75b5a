#include "guard/doors.hpp"

#include <re2/re2.h>

#include <ranges>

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
    if (!names.empty() && !restores_files && !names[0].contains('.')) head = holds(git, "--detach") ? "" : names[0];
    return names_base_first && has_any(git, {"-B", "-C", "--force-create"});
  }
  if (verb == "branch") {
    const bool removes =
        has_any(git, {"-d", "-D", "--delete", "-m", "-M", "--move"}) && std::ranges::any_of(names, is_base);
    const bool overwrites = has_any(git, {"-C", "-c", "--copy"}) && !names.empty() && is_base(names.back());
    return removes || overwrites || (names_base_first && has_any(git, {"-f", "--force"}));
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

void add_push(const Strings& git, const Strings& bases, const std::string& head, std::vector<Door>& doors) {
  const auto forces = [](const std::string& word) {
    return word.starts_with("--force") || word.starts_with('+') || holds({"-f", "--mirror", "--delete", "-d"}, word);
  };
  doors.push_back(std::ranges::any_of(git, forces) ? Door::forced_push : Door::push);
  const auto names_a_base = [&](const std::string& word) {
    return holds(bases, replace_all(word.substr(word.find_last_of(":+") + 1), "refs/heads/", ""));
  };
  if (std::ranges::any_of(git, names_a_base) || holds(bases, head)) doors.push_back(Door::base_branch);
}

void add_doors(const Strings& command, const Strings& bases, std::string& head, std::vector<Door>& doors) {
  static const Strings forge_clients{"gh", "glab", "tea"};
  const bool is_forge_client = holds(forge_clients, command[0]);
  if (command[0] != "git" && command[0] != "afkctl" && !is_forge_client) return;
  const auto words = after_global_options(command);
  if (words.empty() || has_any(words, {"--help", "--dry-run"})) return;
  if (command[0] == "git") {
    if (words[0] == "push" || words[0] == "send-pack" || (holds({"subtree", "lfs"}, words[0]) && holds(words, "push")))
      return add_push(words, bases, head, doors);
    const auto before = head;
    for (const auto& base : std::views::reverse(bases)) {
      if (moves_base(words, base, head = before)) doors.push_back(Door::base_branch);
    }
  } else if (is_forge_client && words.size() > 1 && holds({"pr", "mr", "pulls"}, words[0])) {
    if (words[1] == "merge") doors.push_back(Door::base_branch);
    if (words[1] == "create") doors.push_back(Door::push);
  } else if (command[0] == "afkctl") {
    if (words[0] == "extend") doors.push_back(Door::extend);
    if (holds({"answer", "resume", "agent-setup", "telegram", "hook", "ship", "shutdown"}, words[0]))
      doors.push_back(Door::owners_part);
  }
}

/// The text must begin with the action, as an order: a mere mention, as in "defer the push", opens nothing.
bool orders(Door door, std::string text, const Strings& bases) {
  static const RE2 lead(R"((?i)^\W*((yes|ok)\W+|(may|can|shall|should) (i|we) |git ))");
  static const RE2 push(
      R"((?i)(force[ -])?push(\W*$|\s+(it|now|the|this|these|my|our|to|origin|branch|and|afk\S*|-\S+)(\s|\W*$)).*)");
  static const RE2 forced(R"((?i)force|\s-f\b)");
  static const RE2 extend(
      R"((?i)extend(\W*$|\s+(it|(the |my |this )?(session|budget|deadline|time)|by|for|\d\w*)\b).*)");
  static const RE2 merge(R"((?i)merge( it| the (pr|pull request|branch))?\W*)");
  RE2::Replace(&text, lead, "");
  const auto moves = [&](const std::string& base) {
    return RE2::FullMatch(text, cat(R"((?i)(merge|land|commit|(force[ -])?push|fast-forward|reset)\b(.*\s)?(\w+/)?)",
                                    RE2::QuoteMeta(base), R"(([.?!]*|\s.*))"));
  };
  if (door == Door::base_branch) return RE2::FullMatch(text, merge) || std::ranges::any_of(bases, moves);
  if (door == Door::extend) return RE2::FullMatch(text, extend);
  return door != Door::owners_part && RE2::FullMatch(text, push) &&
         (door == Door::push || RE2::PartialMatch(text, forced));
}

/// Told to work on one of them, the agent may commit there.
Strings protected_branches(const Charter& charter) {
  Strings bases{charter.repository.base_branch, "main", "master"};
  std::erase_if(bases, [&](const std::string& name) { return name.empty() || name == charter.work_branch; });
  return bases;
}

}  // namespace

std::vector<Door> doors_in(const ShellScript& script, const Charter& charter, std::string head) {
  std::vector<Door> doors;
  const auto bases = protected_branches(charter);
  for (const auto& command : script.commands) add_doors(command, bases, head, doors);
  std::ranges::sort(doors);
  doors.erase(std::ranges::unique(doors).begin(), doors.end());
  return doors;
}

std::optional<std::size_t> approval_for(Door door, const State& state) {
  static const RE2 denial(
      R"((?i)\b(no|not|never|don.?t|without|skip|wait|later|tomorrow|hold|myself|avoid|cancel|postpone)\b)");
  static const RE2 assent(R"((?i)\s*(yes|ok|okay|proceed|go ahead|do it|approve|allow)\b.*)");
  const auto bases = protected_branches(state.charter);
  for (std::size_t index = 0; index < state.decisions.size(); ++index) {
    const auto& decision = state.decisions[index];
    if (decision.status != DecisionStatus::answered || decision.spent) continue;
    const auto* option = decision.chosen();
    const auto choice = option != nullptr ? option->text : decision.verb;
    if (RE2::PartialMatch(choice, denial)) continue;
    const bool agrees_to_the_title = RE2::FullMatch(choice, assent) && !RE2::PartialMatch(decision.title, denial);
    if (orders(door, choice, bases) || (agrees_to_the_title && orders(door, decision.title, bases))) return index;
  }
  return std::nullopt;
}

std::string subcommand_of(const Strings& command) {
  const auto words = after_global_options(command);
  return words.empty() ? "" : words[0];
}

}  // namespace afk
