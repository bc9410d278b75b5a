#include "app/opening/project_settings.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "agents/agent.hpp"
#include "app/opening/checkout_paths.hpp"
#include "app/opening/sourcing.hpp"
#include "builtin/builtin.hpp"
#include "common/error.hpp"
#include "engine/prompt.hpp"
#include "intake/early_expansion.hpp"
#include "intake/pipeline_file.hpp"
#include "intake/settings.hpp"
#include "launch/environment.hpp"

namespace afk {
namespace {

constexpr std::size_t largest_file = std::size_t{1} << 20U;

std::optional<std::string> read_project_file(const Path& path) {
  if (!fs::exists(fs::symlink_status(path))) return std::nullopt;
  if (!fs::is_regular_file(path)) refuse(path.string(), " is not a file.");
  if (fs::file_size(path) > largest_file) refuse(path.string(), " is larger than 1 MB.");
  return read_file(path);
}

/// Those that commands get, and those that a gate counts on getting.
void check_passed_variables(const Sourced& sourced, const ExpansionTrace& trace, Charter& charter) {
  static const RE2 variable(R"(\$\{?([A-Za-z_]\w*))");
  static const RE2 as_program(R"(^"?\$\{?(\w+)\}?"?(?:\s|$))");
  static const RE2 sources_a_file(R"((?:^|[;&|(]\s*)(?:\.|source)\s)");
  for (const auto& [key, value] : sourced.values) {
    if (is_passed_on(key, charter.settings)) trace.check(key, "", charter.notices);
    if (std::string name; is_gate_key(key) && RE2::PartialMatch(value, as_program, &name) &&
                          !(sourced.values.contains(name) && is_passed_on(name, charter.settings))) {
      charter.notices.push_back(cat(".afk.env: ", key, " starts with $", name, ", and an empty command passes. Set ",
                                    name, " and add it to PASS_ENV."));
    }
    re2::StringPiece rest(value);
    for (std::string name; is_gate_key(key) && RE2::FindAndConsume(&rest, variable, &name);) {
      if (!sourced.values.contains(name) || value.contains(name + '=') || value.contains("for " + name) ||
          RE2::PartialMatch(value, sources_a_file))
        continue;
      if (is_passed_on(name, charter.settings)) {
        trace.check(name, key, charter.notices);
      } else if (const auto* assignment = sourced.assignment_of(name)) {
        // To bash, an empty command succeeds.
        refuse(assignment->origin, ": ", key, " uses $", name, " when it runs, and would find it empty. Add ", name,
               " to PASS_ENV.");
      }
    }
  }
}

void point_out_empty_caps(const Sourced& sourced, Strings& notices) {
  for (const std::string cap : {"MAX_COST", "MAX_TASK_COST", "MAX_TOKENS", "MAX_WEEKLY"}) {
    if (!sourced.values.contains(cap) || !trim(sourced.values.at(cap)).empty()) continue;
    // Otherwise it is from a misspelt variable, or a command that failed.
    const RE2 on_purpose(cat(cap, R"((?::?=\}|=["']*(?:\$\{\w+:?[-=]\})?["']*(?:\s|$)))"));
    const auto* last = sourced.assignment_of(cap);
    if (last == nullptr || !RE2::PartialMatch(last->text, on_purpose))
      notices.push_back(cat(".afk.env: ", cap, " comes out empty, so the file sets no such cap."));
  }
}

/// "FILE:LINE: ", where the key's value is the file's.
std::string place_of_key(const std::string& key, const Request& request, const Sourced& sourced) {
  const auto* assignment = request.overrides.contains(key) ? nullptr : sourced.assignment_of(key);
  return assignment == nullptr ? "" : assignment->origin + ": ";
}

Settings settings_from(const Request& request, const Sourced& sourced) {
  auto chosen = request.overrides;
  chosen.insert_range(sourced.values);
  auto settings = capture([&] { return read_settings(chosen); });
  if (settings) return std::move(*settings);
  // It starts with its key.
  const std::string cause = settings.error().what();
  refuse(place_of_key(cause.substr(0, cause.find(' ')), request, sourced), cause);
}

/// Where a setting is made, unless that is a file meant for afkd. `text` is that of .afk.env.
std::string foreign_origin(const std::string& key, const Sourced& sourced, const std::string& text) {
  const auto* setter = sourced.setter_of(key);
  // These two are from `export $(cat .env)` and `eval "$(cat .env)"`.
  if (setter == nullptr) return sourced.mentions(key) ? "" : ".afk.env";
  if (setter->origin.starts_with(".afk.env:")) return text.contains(key) ? "" : setter->origin;
  return lower(Path(setter->origin).filename().string()).contains("afk") ? "" : setter->origin;
}

/// An application's .env may have a MODEL or SANDBOX of its own.
void check_foreign_settings(const Request& request, const Sourced& sourced, const std::string& text, Charter& charter) {
  for (const auto& key : setting_names()) {
    if (!sourced.values.contains(key) || request.overrides.contains(key)) continue;
    const auto origin = foreign_origin(key, sourced, text);
    if (origin.empty()) continue;
    if (key == "SANDBOX" && !charter.settings.sandbox) {
      refuse(origin, ": SANDBOX would switch afkd's sandbox off, from a file that may be meant for something else. ",
             "Set SANDBOX to 1 or 0 in .afk.env, after the line that reads that file.");
    }
    charter.notices.push_back(cat(origin, ": ", key, " counts as afkd's setting, from a file that may be meant for ",
                                  "something else. Set or unset it in .afk.env, after the line that reads that file."));
  }
}

/// A gate must not lead into the checkout. The set-up and a variable may have their reasons, such as a file to copy.
void check_checkout_paths(const Request& request, const Sourced& sourced, const Variables& caller, Charter& charter) {
  const auto& settings = charter.settings;
  const CheckoutPaths checkout(request.project, settings, caller);
  for (const auto& [key, gate] : Variables{{"VERIFY_CMD", settings.verify_cmd},
                                           {"INTEGRATION_VERIFY_CMD", settings.integration_verify_cmd},
                                           {"ADVISORY_CMD", settings.advisory_cmd}})
    checkout.check_gate(place_of_key(key, request, sourced) + key, gate, charter.notices);
  for (const auto& [key, value] : sourced.values) {
    const bool runs_in_a_worktree = key == "SETUP_CMD" || key.ends_with("AGENT_CMD");
    if (!runs_in_a_worktree && (!is_passed_on(key, settings) || value_of(request.caller, key) == value)) continue;
    if (const auto path = checkout.first_in(value); path && fs::is_directory(*path)) {
      charter.notices.push_back(
          cat(place_of_key(key, request, sourced), key, " names ", one_line(path->string()),
              ", which is in your checkout. No agent's work is there, and a worktree must not rely on it."));
    }
  }
}

/// A helper of the file's, or a variable that is only for the shell. KEY=${KEY:-default} is no use of KEY.
bool serves_the_shell(const std::string& key, std::string text) {
  static const RE2 shells_own(R"(_.*|PS\d|PROMPT_COMMAND|VIRTUAL_ENV_PROMPT|CONDA_PROMPT_MODIFIER)");
  RE2::GlobalReplace(&text, RE2(cat(R"(\b)", key, R"(="?\$\{)", key, R"(\b|:\s+"?\$\{)", key, ":?=")), "");
  return RE2::FullMatch(key, shells_own) ||
         RE2::PartialMatch(text, RE2(cat(R"((?:\$\{?[#!]?|\(\((?:[^)\n]|\)[^)\n])*\b))", key, R"(\b)")));
}

void point_out_strays(const Variables& values, const Variables& caller, const std::string& text, Charter& charter) {
  for (const auto& [key, value] : values) {
    if (key.ends_with("TIMEOUT") && holds(setting_names(), key) && parse_decimal(value) > 0)
      charter.notices.push_back(cat(".afk.env: ", key, '=', value, " has no unit, and is taken as seconds. Write ",
                                    value, "s or ", value, "m."));
    const bool is_assigned = !caller.contains(key) || caller.at(key) != value;
    if (!is_assigned || holds(setting_names(), key) || is_passed_on(key, charter.settings) || is_for_an_agent(key))
      continue;
    if (serves_the_shell(key, text)) continue;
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
  const auto sourced = bytes ? source_settings(file, *bytes, request.caller) : Sourced{};
  auto caller = sourced.values;
  caller.insert_range(request.caller);
  ExpansionTrace trace(sourced.variables_before);
  for (const auto& command : sourced.commands) trace.follow(command);
  // First, since a slip explains a bad value.
  for (const auto& key : setting_names()) trace.check(key, key, charter.notices);
  charter.settings = settings_from(request, sourced);
  check_foreign_settings(request, sourced, bytes.value_or(""), charter);
  check_passed_variables(sourced, trace, charter);
  check_checkout_paths(request, sourced, caller, charter);
  point_out_empty_caps(sourced, charter.notices);
  point_out_strays(sourced.values, request.caller, bytes.value_or(""), charter);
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
