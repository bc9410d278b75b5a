#include "proof/gate_scripts.hpp"

#include <re2/re2.h>

#include <deque>
#include <filesystem>

#include "common/json.hpp"
#include "proof/file_kinds.hpp"

namespace afk {
namespace {

constexpr std::size_t most_scripts = 200;

class Tracer {
 public:
  explicit Tracer(const Diff& diff) : diff_(diff) {}

  GateScripts trace(const Strings& commands) && {
    for (const auto& command : commands) read(command, "", true);
    for (; !unread_.empty() && found_.paths.size() < most_scripts; unread_.pop_front()) {
      const auto [text, folder, is_a_command] = unread_.front();
      read(text, folder, is_a_command);
    }
    return std::move(found_);
  }

 private:
  void read(const std::string& text, const std::string& folder, bool is_the_gate_itself) {
    static const RE2 comment(R"((?m)(^|\s)(#|//)(\s.*)?$)");
    static const RE2 interpreter(R"((.*/)?(python[\d.]*|node|ruby|perl|tsx|ts-node|bun|php))");
    auto code = text;
    RE2::GlobalReplace(&code, comment, "");
    Strings folders{"", folder};
    std::string previous;
    for (const auto& word : words_in_code(code)) {
      if (previous == "cd" || previous == "-C" || previous == "--prefix") folders.push_back(word + '/');
      if (previous == "-m") consider_module(word);
      static const RE2 helper(R"((?i).*(common|helpers?|utils?|functions|setup)\.(ba)?sh)");
      const bool is_a_shells =
          holds({"sh", "bash", "zsh", "dash"}, previous) || word.starts_with("./") || word.ends_with(".sh");
      const bool may_be_a_check = (is_the_gate_itself && RE2::FullMatch(previous, interpreter)) ||
                                  RE2::FullMatch(word, helper) || is_in_a_tools_folder(word);
      if (found_.words.insert(word).second || is_the_gate_itself) {
        for (const auto& place : folders) consider(place, word, is_the_gate_itself && is_a_shells, may_be_a_check);
      }
      if (!word.starts_with('-') || word == "-m" || word == "-C" || word == "--prefix") previous = word;
    }
    for (const auto& place : folders) follow_manifests(place);
  }

  /// `python -m pytest` prefers a pytest.py of the project's, though only one that is new is a stand-in for the tool.
  void consider_module(const std::string& name) {
    if (diff_.in_base(name + ".py") || diff_.in_base(name)) return;
    for (const auto* ending : {".py", "/__init__.py", "/__main__.py"}) found_.paths.insert(name + ending);
  }

  /// A script also names the code that it tests, so a file counts as part of the gate only when it looks the part.
  void consider(const std::string& folder, const std::string& word, bool is_surely_a_script, bool may_be_a_check) {
    const auto path = std::filesystem::path(folder + word).lexically_normal().relative_path().string();
    if (path.empty() || path.starts_with("..") || found_.paths.contains(path) || found_.doubtful.contains(path) ||
        is_build_file(path))
      return;
    const bool is_sure = is_surely_a_script || sounds_like_a_check(path);
    if (!is_sure && !may_be_a_check) return;
    const auto text = diff_.text_of(diff_.in_base(path));
    const bool is_shell = path.ends_with(".sh") || path.ends_with(".bash") || !name_in(path).contains('.');
    static const RE2 interpreted(R"(.*\.(py|[cm]?js|ts|rb|pl|ps1))");
    if (text.empty() || !(is_shell || RE2::FullMatch(path, interpreted))) return;
    // A test that a gate runs by name is still a test, for which a reviewer may vouch.
    static const RE2 runs_others(R"((?i)(run|all|check|ci)\b.*|.*run.?tests?\b.*|tests?(\.sh)?)");
    if (!is_test(path) || RE2::FullMatch(name_in(path), runs_others))
      (is_sure ? found_.paths : found_.doubtful).insert(path);
    unread_.emplace_back(text, folder_of(path), false);
  }

  void follow_manifests(const std::string& folder) {
    const auto uses = [&](const Strings& tools) {
      return std::ranges::any_of(tools, [&](const auto& tool) { return found_.words.contains(tool); });
    };
    if (uses({"make", "just"})) {
      for (const auto* name : {"Makefile", "makefile", "GNUmakefile", "justfile"}) {
        if (followed_.insert(folder + name).second)
          unread_.emplace_back(diff_.text_of(diff_.in_base(folder + name)), folder, false);
      }
    }
    if (!uses({"npm", "yarn", "pnpm", "bun"})) return;
    const auto manifest = parse_json(diff_.text_of(diff_.in_base(folder + "package.json"))).value_or(Json());
    const auto& scripts = member(manifest, "scripts");
    for (auto script = scripts.begin(); scripts.is_object() && script != scripts.end(); ++script) {
      const bool is_called = script.key() == "test" || found_.words.contains(script.key());
      if (is_called && followed_.insert(cat(folder, ':', script.key())).second)
        unread_.emplace_back(text_at(scripts, script.key()), folder, true);
    }
  }

  const Diff& diff_;
  GateScripts found_;
  /// Text, the folder that it is in, and whether it is a command of the gate's rather than a script.
  std::deque<std::tuple<std::string, std::string, bool>> unread_;
  std::set<std::string> followed_;
};

}  // namespace

GateScripts find_gate_scripts(const Strings& commands, const Diff& diff) { return Tracer(diff).trace(commands); }

Strings words_in_code(std::string_view text) {
  static const RE2 word(R"(([\w./@+-]+(?::[\w-]+)*))");
  Strings words;
  re2::StringPiece rest(text);
  for (std::string found; RE2::FindAndConsume(&rest, word, &found);) words.push_back(found);
  return words;
}

}  // namespace afk
