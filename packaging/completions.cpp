#include "common/text.hpp"
#include "documents.hpp"

namespace afk {
namespace {

bool names_folder(const Parameter& parameter) { return parameter.placeholder == "DIR"; }
bool names_file(const Parameter& parameter) { return holds({"FILE", "PATH", "SOURCE"}, parameter.placeholder); }

Strings spellings_of(const Parameter& option) {
  Strings spellings{cat("--", option.name)};
  if (option.letter != 0) spellings.push_back(cat('-', option.letter));
  return spellings;
}

std::vector<Parameter> with_help(const Method& method) {
  auto all = method.parameters();
  all.push_back({"help", Takes::nothing, "", "show options and examples"});
  return all;
}

std::string bash_value(const Parameter& parameter) {
  if (names_folder(parameter)) return "compopt -o dirnames 2>/dev/null";
  if (names_file(parameter)) return "compopt -o default 2>/dev/null";
  return cat("words=", shell_quote(parameter.choices));
}

std::string zsh_value(const Parameter& parameter) {
  const auto action = names_folder(parameter)     ? "_files -/"
                      : names_file(parameter)     ? "_files"
                      : parameter.choices.empty() ? " "
                                                  : cat('(', parameter.choices, ')');
  return cat(':', replace_all(parameter.placeholder, ":", "\\:"), ':', action);
}

std::string zsh_text(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "[", "\\["), "]", "\\]"), ":", "\\:");
}

std::string fish_value(const Parameter& parameter) {
  if (names_folder(parameter)) return " -a '(__fish_complete_directories)'";
  if (names_file(parameter)) return " -F";
  return parameter.choices.empty() ? "" : cat(" -a ", shell_quote(parameter.choices));
}

}  // namespace

std::string bash_completion() {
  Strings names;
  std::string cases;
  for (const auto& method : methods()) {
    names.emplace_back(method.name);
    Strings options;
    std::string positional;
    cases += cat("    ", method.name, ")\n      case $previous in\n");
    for (const auto& parameter : with_help(method)) {
      if (parameter.takes == Takes::position) {
        if (positional.empty()) positional = bash_value(parameter);
        continue;
      }
      options.push_back(spellings_of(parameter).front());
      if (parameter.takes != Takes::nothing)
        cases += cat("        ", join(spellings_of(parameter), " | "), ") ", bash_value(parameter), " ;;\n");
    }
    const auto offer = "words=" + shell_quote(join(options, " "));
    cases +=
        cat("        *) ",
            positional.empty() ? offer : cat("if [[ $current == -* ]]; then ", offer, "; else ", positional, "; fi"),
            " ;;\n      esac ;;\n");
  }
  return cat(R"(# shellcheck shell=bash
_afkctl() {
  local current=$2 previous=$3 command=${COMP_WORDS[1]} words=
  ((COMP_CWORD > 1)) || command=help
  case $command in
    help) words=')",
             join(names, " "), " --help --version' ;;\n", cases, R"(  esac
  COMPREPLY=()
  local word
  for word in $words; do
    [[ $word != "$current"* ]] || COMPREPLY+=("$word")
  done
}
complete -F _afkctl afkctl
)");
}

std::string zsh_completion() {
  std::string commands;
  std::string cases;
  for (const auto& method : methods()) {
    commands += cat("  ", shell_quote(cat(method.name, ':', method.summary)), '\n');
    cases += cat("  ", method.name, ") _arguments");
    for (const auto& parameter : with_help(method)) {
      if (parameter.takes == Takes::position) {
        cases += cat(" \\\n    ", shell_quote(zsh_value(parameter)));
        continue;
      }
      for (const auto& spelling : spellings_of(parameter)) {
        cases += cat(" \\\n    ", shell_quote(cat(parameter.takes == Takes::values ? "*" : "", spelling, '[',
                                                  zsh_text(parameter.help), ']',
                                                  parameter.takes == Takes::nothing ? "" : zsh_value(parameter))));
      }
    }
    cases += " ;;\n";
  }
  return cat("#compdef afkctl\n\nlocal -a afkctl_commands=(\n", commands, R"()
if ((CURRENT == 2)); then
  _describe command afkctl_commands
  return
fi
shift words
((CURRENT--))
case $words[1] in
  help) _describe command afkctl_commands ;;
)",
             cases, "esac\n");
}

std::string fish_completion() {
  std::string text = R"(function __afkctl_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end

complete -c afkctl -f
)";
  for (const auto& method : methods()) {
    text +=
        cat("complete -c afkctl -n __fish_use_subcommand -a ", method.name, " -d ", shell_quote(method.summary), '\n');
    for (const auto& parameter : with_help(method)) {
      const bool is_option = parameter.takes != Takes::position;
      if (!is_option && fish_value(parameter).empty()) continue;
      text += cat("complete -c afkctl -n '__afkctl_command_is ", method.name, '\'', fish_value(parameter));
      if (is_option) text += cat(" -l ", parameter.name, " -d ", shell_quote(parameter.help));
      if (parameter.letter != 0) text += cat(" -s ", parameter.letter);
      if (is_option && parameter.takes != Takes::nothing) text += names_file(parameter) ? " -r" : " -x";
      text += '\n';
    }
  }
  return text;
}

}  // namespace afk
