#include "app/opening/project_settings.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "agents/agent.hpp"
#include "builtin/builtin.hpp"
#include "common/error.hpp"
#include "common/process.hpp"
#include "common/redact.hpp"
#include "engine/prompt.hpp"
#include "intake/early_expansion.hpp"
#include "intake/pipeline_file.hpp"
#include "intake/settings.hpp"
#include "launch/environment.hpp"

namespace afk {
namespace {

constexpr std::size_t largest_file = std::size_t{1} << 20U;

// The settings' names stop being exported first, so that only those which the file assigns come out: a MODEL or
// SANDBOX that the caller has for another tool changes nothing.
//
// The file has no arguments, so $25 would be 5 and "awk '{print $2}'" would lose its field. Before each of the file's
// own commands, the trap sets arguments that show in a value and name their line. Functions keep theirs, and a script
// that the file sources gets none.
//
// The trap also undoes `set +a`, which would hide settings, and `set -x`, which would show the arguments. And it notes
// each command that may assign a command or a cap, in whichever file, for the fields of SeenAssignment.
constexpr const char* sourcing = R"sh(
__file=$1 __input=$2 __seen=(); shift 2; export -n "$@"; __settings=$*
for __name; do declare "__was_$__name=${!__name}"; done
__mark='BASH_ARGV0=@argument@$LINENO@; export -n BASH_ARGV0; set -- "$BASH_ARGV0"{,,,,,,,,,}{,,,,,,,,,}'
__clear='BASH_ARGV0=bash; export -n BASH_ARGV0; set --'
__arguments='case ${#BASH_SOURCE[@]}:$BASH_COMMAND in 1:.\ *|1:\\.\ *|1:source\ *) '"$__clear;; 1:*) $__mark;; esac"
__note='__seen+=("$BASH_SOURCE" "$LINENO" "$#" "$BASH_COMMAND" "$(compgen -v)")'
trap 'set -a +x; '"$__arguments"'; case $BASH_COMMAND in *_CMD*=*|*MAX_*=*|*=*\$[0-9][0-9.]*) '"$__note;; esac" DEBUG
set -aT --
. "$__input" > /dev/null
trap - DEBUG
set +aeu; unset IFS
for __name in $__settings; do __was=__was_$__name; [ "${!__name}" = "${!__was}" ] || export "$__name"; done
printf '%s\0' "${#__seen[@]}" "${__seen[@]}"; unset __seen
for __name in $(compgen -e); do printf '%s=%s\0' "$__name" "${!__name}"; done; printf 'end\0'
)sh";

/// A command that bash ran while it read the settings.
struct SeenAssignment {
  std::string file;
  std::size_t line = 0;
  bool has_arguments = false;
  std::string command;
  /// Those that were set before it.
  Strings variables;
};

std::optional<std::string> read_project_file(const Path& path) {
  if (!fs::exists(fs::symlink_status(path))) return std::nullopt;
  if (!fs::is_regular_file(path)) refuse(path.string(), " is not a file.");
  if (fs::file_size(path) > largest_file) refuse(path.string(), " is larger than 1 MB.");
  return read_file(path);
}

[[noreturn]] void refuse_argument(std::string_view origin) {
  refuse(origin,
         ": the shell takes $ and a digit for an argument. Write an amount without the $, and anything else in single "
         "quotes or with \\$.");
}

void check_assignments(const std::vector<SeenAssignment>& seen, const Variables& values, Strings& notices) {
  static const RE2 amount(R"(^(?:[^']|'[^']*')*?\b(?:MAX_\w*COST:?=[^\s'\\]*\$\d|\w+="?\$\d[\d.]+"?(?:\s|$)))");
  for (const auto& each : seen) {
    const auto origin = cat(each.file, ':', each.line);
    if (!each.has_arguments && RE2::PartialMatch(each.command, amount)) refuse_argument(origin);
    refuse_early_expansion(each.file, each.command, each.line);
    for (const auto& name : variables_in_gates(each.command)) {
      if (holds(each.variables, name)) continue;
      notices.push_back(cat(origin, ": $", name, " is not set, so the gate's command has nothing in its place. Use ",
                            "single quotes to fill it in when the gate runs, or ${", name, ":-} if it may be empty."));
    }
  }
  for (const std::string cap : {"MAX_COST", "MAX_TASK_COST", "MAX_TOKENS", "MAX_WEEKLY"}) {
    if (!values.contains(cap) || !trim(values.at(cap)).empty()) continue;
    // Otherwise it is from a misspelt variable, or a command that failed.
    const RE2 on_purpose(cat(cap, R"((?::?=\}|=["']*(?:\$\{\w+:?[-=]\})?["']*(?:\s|$)))"));
    const auto last = std::find_if(seen.rbegin(), seen.rend(), [&](const auto& each) {
      return each.command.contains(cap + '=') || each.command.contains(cap + ":=");
    });
    if (last == seen.rend() || !RE2::PartialMatch(last->command, on_purpose))
      notices.push_back(cat(".afk.env: ", cap, " comes out empty, so the file sets no such cap."));
  }
}

Variables source(const Path& file, const std::string& bytes, const Variables& caller, Strings& notices) {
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
  std::ranges::copy(setting_names(), std::back_inserter(command.argv));
  const auto output = run(command);
  if (std::string line; RE2::PartialMatch(output.out + output.err, argument, &line))
    refuse_argument(".afk.env:" + line);
  auto records = split(output.out, std::string_view("\0", 1));
  const auto complaint = output.err.find(name + ": ");
  if (complaint != std::string::npos || records.empty() || records.back() != "end") {
    Redactor redactor;
    redactor.add_from(caller);
    const auto said =
        redactor.clean(complaint == std::string::npos ? output.err : output.err.substr(complaint + name.size() + 2));
    refuse(".afk.env: ", trim(said).empty() ? "it exits before its end." : one_line(first_line(said), 400));
  }
  records.pop_back();
  const auto noted = std::min(static_cast<std::size_t>(parse_integer(records.at(0)).value_or(0)), records.size() - 1);
  std::vector<SeenAssignment> seen;
  for (std::size_t at = 1; at + 4 <= noted; at += 5) {
    seen.push_back({.file = records[at] == name ? ".afk.env" : one_line(records[at]),
                    .line = static_cast<std::size_t>(parse_integer(records[at + 1]).value_or(1)),
                    .has_arguments = records[at + 2] != "0",
                    .command = records[at + 3],
                    .variables = split(records[at + 4], "\n")});
  }
  Variables values;
  for (const auto& record : std::span(records).subspan(1 + noted))
    values.emplace(record.substr(0, record.find('=')), record.substr(record.find('=') + 1));
  for (const auto& key : setting_names()) {
    // `: "${KEY:=default}"` assigns nothing when the caller has a value.
    if (caller.contains(key) && text.contains(cat("${", key, ":="))) values.emplace(key, caller.at(key));
  }
  for (const auto* own : {"_", "PWD", "OLDPWD", "SHLVL"}) values.erase(own);
  check_assignments(seen, values, notices);
  return values;
}

/// A refusal starts with its key. Where the value is the file's, it gets the last line that assigns it.
Settings settings_from(const Variables& overrides, const Variables& values, const std::string& text) {
  auto chosen = overrides;
  chosen.insert(values.begin(), values.end());
  auto settings = capture([&] { return read_settings(chosen); });
  if (settings) return std::move(*settings);
  const std::string cause = settings.error().what();
  const auto key = cause.substr(0, cause.find(' '));
  const RE2 assignment(cat(R"(^[^#]*\b)", RE2::QuoteMeta(key), "[:+]?="));
  const auto lines = lines_of(text);
  for (auto number = lines.size(); number > 0 && !overrides.contains(key); --number) {
    if (RE2::PartialMatch(lines[number - 1], assignment)) refuse(".afk.env:", number, ": ", cause);
  }
  refuse(cause);
}

void point_out_strays(const Variables& values, const Variables& caller, const std::string& text, Charter& charter) {
  for (const auto& [key, value] : values) {
    if (key.ends_with("TIMEOUT") && holds(setting_names(), key) && parse_decimal(value) > 0)
      charter.notices.push_back(cat(".afk.env: ", key, '=', value, " has no unit, and is taken as seconds. Write ",
                                    value, "s or ", value, "m."));
    const bool is_assigned = !caller.contains(key) || caller.at(key) != value;
    if (!is_assigned || holds(setting_names(), key) || is_passed_on(key, charter.settings) || is_for_an_agent(key))
      continue;
    if (text.contains('$' + key) || text.contains(cat("${", key, '}'))) continue;
    // A notice is easily missed, and this may be a cap or the sandbox.
    if (holds(setting_names(), upper(key)))
      refuse(".afk.env: ", key, " is no setting. Write it in capitals: ", upper(key));
    const auto guess = did_you_mean(key, setting_names());
    charter.notices.push_back(cat(".afk.env: ", key, " is not a setting, and is ignored.",
                                  guess.empty() ? " To hand it to agents and gates, name it in PASS_ENV." : guess));
  }
}

/// `name` is a path under .afk/.
std::optional<std::string> own_or_builtin(const Charter& charter, const std::string& name) {
  if (const auto own = read_project_file(Path(charter.project) / ".afk" / name)) return normalise_text(*own);
  const auto found = builtin_files().find(name);
  return found == builtin_files().end() ? std::nullopt : std::optional(found->second);
}

std::string read_prompt(const Charter& charter, const Stage& stage) {
  const auto file = cat("prompts/", stage.prompt, ".md");
  const auto prompt = own_or_builtin(charter, file);
  if (!prompt) refuse("the stage ", stage.name, " needs the prompt .afk/", file, ", which does not exist.");
  if (prompt->contains('\0')) refuse(".afk/", file, " is not UTF-8 text. Save it as UTF-8.");
  check_prompt(".afk/" + file, *prompt);
  return *prompt;
}

Pipeline pipeline_named(const Charter& charter, const std::string& name) {
  const auto file = cat("pipelines/", name, ".yaml");
  const auto text = own_or_builtin(charter, file);
  if (!text) {
    Strings known;
    for (const auto& builtin : builtin_files()) {
      if (builtin.first.starts_with("pipelines/")) known.push_back(Path(builtin.first).stem());
    }
    refuse("there is no pipeline \"", one_line(name, 60), "\".", did_you_mean(name, known), " Use one of ",
           join(known, ", "), ", or write .afk/", one_line(file), '.');
  }
  return read_pipeline(name, ".afk/" + file, *text, agent_names());
}

}  // namespace

Variables read_project_settings(const Request& request, Charter& charter) {
  const auto file = request.project / ".afk.env";
  const auto bytes = read_project_file(file);
  const auto values = bytes ? source(file, *bytes, request.caller, charter.notices) : Variables{};
  charter.settings = settings_from(request.overrides, values, normalise_text(bytes.value_or("")));
  point_out_strays(values, request.caller, bytes.value_or(""), charter);
  auto caller = values;
  caller.insert(request.caller.begin(), request.caller.end());
  return caller;
}

void read_project_pipeline(Charter& charter) {
  charter.pipeline = pipeline_named(charter, charter.settings.pipeline);
  if (const auto& name = charter.pipeline.slices; !name.empty()) {
    charter.slice_pipeline = pipeline_named(charter, name);
    if (!charter.slice_pipeline.slices.empty())
      refuse("the pipeline ", name, " has slices itself, so it cannot be that of a slice.");
  }
  charter.resolve = read_pipeline("resolve", "", builtin_files().at("errands/resolve.yaml"));
  charter.repair = read_pipeline("repair", "", builtin_files().at("errands/repair.yaml"));
  for (const auto* pipeline : {&charter.pipeline, &charter.slice_pipeline, &charter.resolve, &charter.repair}) {
    for (const auto& stage : pipeline->stages) {
      if (!stage.prompt.empty()) charter.prompts[stage.prompt] = read_prompt(charter, stage);
    }
  }
}

}  // namespace afk
