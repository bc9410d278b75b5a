#include "app/opening/sourcing.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "common/error.hpp"
#include "common/process.hpp"
#include "common/redact.hpp"
#include "intake/settings.hpp"

namespace afk {
namespace {

// The settings' names stop being exported first, so that only those which the file assigns come out: a MODEL or
// SANDBOX that the caller has for another tool changes nothing.
//
// The file has no arguments, so $25 would be 5 and "awk '{print $2}'" would lose its field. Before each of the file's
// own commands, the trap sets arguments that show in a value and name their line. Functions keep theirs, and a script
// that the file sources gets none.
//
// The trap also undoes `set +a`, which would hide settings, and `set -x`, which would show the arguments. And it notes
// each command, in whichever file, for the fields of TracedCommand.
constexpr const char* sourcing = R"sh(
__file=$1 __input=$2 __seen=(); shift 2; export -n "$@"; __settings=$*
for __name; do declare "__was_$__name=${!__name}"; done
__mark='BASH_ARGV0=@argument@$LINENO@; export -n BASH_ARGV0; set -- "$BASH_ARGV0"{,,,,,,,,,}{,,,,,,,,,}'
__clear='BASH_ARGV0=bash; export -n BASH_ARGV0; set --'
__arguments='case ${#BASH_SOURCE[@]}:$BASH_COMMAND in 1:.\ *|1:\\.\ *|1:source\ *) '"$__clear;; 1:*) $__mark;; esac"
__note='__seen+=("${BASH_SOURCE:-bash}" "$LINENO" "${FUNCNAME:-main}" "$#" "$BASH_COMMAND")'
compgen -v; printf '\0'
trap 'set -a +x; '"$__arguments; $__note" DEBUG
set -aT --
. "$__input" > /dev/null
trap - DEBUG
set +aeu; unset IFS
for __name in $__settings; do __was=__was_$__name; [ "${!__name}" = "${!__was}" ] || export "$__name"; done
printf '%s\0' "${#__seen[@]}" "${__seen[@]}"; unset __seen
for __name in $(compgen -e); do printf '%s=%s\0' "$__name" "${!__name}"; done; printf 'end\0'
)sh";

}  // namespace

const TracedCommand* Sourced::assignment_of(const std::string& key) const {
  const RE2 assignment(cat(R"(\b)", RE2::QuoteMeta(key), "[:+]?="));
  const auto last = std::find_if(commands.rbegin(), commands.rend(),
                                 [&](const auto& command) { return RE2::PartialMatch(command.text, assignment); });
  return last == commands.rend() ? nullptr : &*last;
}

const TracedCommand* Sourced::setter_of(const std::string& key) const {
  const RE2 assignment(cat(R"(^(?:[^'"]|'[^']*'|"[^"]*")*\b)", key, '='));
  const RE2 use(cat(R"(\$\{?)", key, R"(\b)"));
  const auto last = std::find_if(commands.rbegin(), commands.rend(), [&](const auto& command) {
    return RE2::PartialMatch(command.text, assignment) && !RE2::PartialMatch(command.text, use);
  });
  return last == commands.rend() ? assignment_of(key) : &*last;
}

bool Sourced::mentions(const std::string& key) const {
  return std::ranges::any_of(commands, [&](const auto& command) { return command.text.contains(key); });
}

Sourced source_settings(const Path& file, const std::string& bytes, const Variables& caller) {
  static const RE2 own_path(R"((\$\{?)BASH_SOURCE\b(?:\[0\])?)");
  static const RE2 argument(R"(@argument@(\d+)@)");
  const auto text = normalise_text(bytes);
  check_settings_text(".afk.env", text);
  const std::string name = text == bytes ? file.string() : "/dev/stdin";
  Command command{.argv = {"bash", "--noprofile", "--norc", "-c", sourcing, "bash", file.string(), name},
                  .environment = caller,
                  .folder = file.parent_path(),
                  .input = text == bytes ? "" : text,
                  .limit = 30s};
  // A mended copy must still find what lies beside the file.
  RE2::GlobalReplace(&command.input, own_path, R"(\1__file)");
  command.environment.erase("BASH_ENV");
  command.argv.append_range(setting_names());
  const auto output = run(command);
  if (std::string line; RE2::PartialMatch(output.out + output.err, argument, &line))
    refuse(".afk.env:", line, advice_for_argument);
  auto records = split(output.out, nul);
  const auto complaint = output.err.find(name + ": ");
  if (complaint != std::string::npos || records.size() < 3 || records.back() != "end") {
    Redactor redactor;
    redactor.add_from(caller);
    const auto said =
        redactor.clean(complaint == std::string::npos ? output.err : output.err.substr(complaint + name.size() + 2));
    refuse(".afk.env: ", trim(said).empty() ? "it exits before its end." : one_line(first_line(said), 400));
  }
  records.pop_back();
  const auto noted = std::min(static_cast<std::size_t>(parse_integer(records.at(1)).value_or(0)), records.size() - 2);
  Sourced sourced{.variables_before = split(records[0], "\n")};
  for (std::size_t at = 2; at + 3 <= noted; at += 5) {
    sourced.commands.push_back(
        {.origin = cat(records[at] == name ? ".afk.env" : one_line(records[at]), ':', records[at + 1]),
         .function = records[at + 2],
         .has_arguments = records[at + 3] != "0",
         .text = records[at + 4]});
  }
  auto& values = sourced.values;
  for (const auto& record : std::span(records).subspan(2 + noted))
    values.emplace(record.substr(0, record.find('=')), record.substr(record.find('=') + 1));
  for (const auto& key : setting_names()) {
    // `: "${KEY:=default}"` assigns nothing when the caller has a value.
    if (caller.contains(key) && text.contains(cat("${", key, ":="))) values.emplace(key, caller.at(key));
  }
  for (const auto* own : {"_", "PWD", "OLDPWD", "SHLVL"}) values.erase(own);
  return sourced;
}

}  // namespace afk
