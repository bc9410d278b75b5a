// Installs the hooks and the skill. Whatever else the files hold stays as it is, and in its order.

#include "app/commands/commands.hpp"
#include "app/opening/request.hpp"
#include "app/users_file.hpp"
#include "builtin/builtin.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

using Document = nlohmann::ordered_json;

constexpr std::string_view skill_mark = "Installed by afkctl agent-setup";

struct Target {
  std::string name;
  Path settings;
  Path skill;
  bool has_status_line = false;
};

std::vector<Target> targets_for(const std::string& wanted, const Variables& caller) {
  const Path home = value_of(caller, "HOME");
  if (!home.is_absolute()) refuse("HOME is not set.");
  const auto folder = [&](const char* variable, const char* usual) {
    return home / (value_of(caller, variable).empty() ? usual : caller.at(variable));
  };
  const auto claude = folder("CLAUDE_CONFIG_DIR", ".claude");
  const auto codex = folder("CODEX_HOME", ".codex");
  if (!holds({"", "claude", "codex"}, wanted))
    refuse("AGENT must be claude or codex, and not \"", one_line(wanted, 40), "\".");
  std::vector<Target> targets;
  if (wanted != "codex") targets.push_back({"claude", claude / "settings.json", claude / "skills/afk/SKILL.md", true});
  if (wanted == "codex" || (wanted.empty() && fs::exists(codex)))
    targets.push_back({"codex", codex / "hooks.json", home / ".agents/skills/afk/SKILL.md"});
  return targets;
}

/// Wherever afkctl was when it was installed.
bool is_ours(const Document& handler) {
  const auto command = handler.is_object() && handler.contains("command") && handler["command"].is_string()
                           ? handler["command"].get<std::string>()
                           : "";
  return command.ends_with("/afkctl hook") || command.ends_with("/afkctl' hook") || command == "afkctl hook";
}

/// Removes what `is_gone` picks from an array or object. True when that has left it empty.
bool prune(Document& container, const auto& is_gone) {
  bool has_removed = false;
  for (auto item = container.begin(); container.is_structured() && item != container.end();) {
    const bool goes = is_gone(*item);
    if (goes) {
      item = container.erase(item);
    } else {
      ++item;
    }
    has_removed = has_removed || goes;
  }
  return has_removed && container.empty();
}

void remove_hooks(Document& settings) {
  const auto group_goes = [](Document& group) {
    return group.is_object() && group.contains("hooks") && prune(group["hooks"], is_ours);
  };
  if (settings.contains("hooks") &&
      prune(settings["hooks"], [&](Document& groups) { return prune(groups, group_goes); }))
    settings.erase("hooks");
  if (settings.contains("statusLine") && is_ours(settings["statusLine"])) settings.erase("statusLine");
}

void add_hooks(const Target& target, Document& settings, std::string& remarks) {
  const auto command = shell_quote((own_folder() / "afkctl").string()) + " hook";
  const Document handler{{"type", "command"}, {"command", command}};
  for (const auto* event : {"PreToolUse", "UserPromptSubmit", "Stop"}) {
    const auto added = capture([&] { settings["hooks"][event].push_back({{"hooks", Document::array({handler})}}); });
    if (!added) refuse(target.settings.string(), ": hooks.", event, " must be a list. Nothing was changed.");
  }
  if (!target.has_status_line) {
    remarks += "Codex runs a hook only once you have trusted it there.\n";
  } else if (!settings.emplace("statusLine", Document(handler)).second) {
    remarks +=
        cat("Your status line was kept. BUDGET% is enforced only if it also passes its input to: ", command, '\n');
  }
  if (settings.contains("disableAllHooks") && settings["disableAllHooks"] == true)
    remarks += "disableAllHooks is set there, so the guard will not run.\n";
}

Document read_settings_file(const Path& path) {
  const auto text = read_file_if_any(path).value_or("");
  parse_json_object(path, text);
  auto settings = trim(text).empty() ? Document::object() : Document::parse(text, nullptr, false);
  if (settings.is_discarded())
    refuse(path.string(), " has comments, which rewriting it would lose. Nothing was changed.");
  return settings;
}

std::string set_up(const std::vector<Target>& targets, bool undo) {
  std::string remarks;
  // Nothing is written until every file has been read and accepted. No text removes a file.
  std::vector<std::pair<Path, std::string>> edits;
  for (const auto& target : targets) {
    const auto before = read_settings_file(target.settings);
    auto settings = before;
    remove_hooks(settings);
    if (!undo) add_hooks(target, settings, remarks);
    if (settings != before)
      edits.emplace_back(target.settings,
                         settings.empty() && !fs::is_symlink(target.settings) ? "" : settings.dump(2) + '\n');

    const auto skill = read_file_if_any(target.skill).value_or("");
    const auto wanted = undo ? "" : builtin_files().at("skills/afk.md");
    if (!skill.empty() && !skill.contains(skill_mark)) {
      remarks += cat(target.skill.string(), " is your own, and was kept.\n");
    } else if (skill != wanted) {
      edits.emplace_back(target.skill, wanted);
    }
  }
  std::string report;
  for (const auto& [path, text] : edits) {
    text.empty() ? remove_with_its_folder(path) : rewrite_users_file(path, text);
    report += cat(text.empty() ? "Removed " : "Wrote ", path.string(), '\n');
  }
  return cat(
      edits.empty() ? "Nothing needed to change.\n" : report, remarks,
      undo ? "" : "In a new conversation, type /afk 2 (Codex: $afk 2). To undo this: afkctl agent-setup --undo\n");
}

}  // namespace

void command::agent_setup(Daemon& daemon, const CallPtr& call) {
  daemon.loop.offload(
      Lane::store,
      [wanted = call->text("agent"), caller = caller_of(call->params()), undo = call->flag("undo")] {
        return set_up(targets_for(wanted, caller), undo);
      },
      then(call, [call](std::string text) { call->reply({.text = std::move(text)}); }));
}

}  // namespace afk
