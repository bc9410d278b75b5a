#include "intake/settings.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <thread>
#include <variant>

#include "common/error.hpp"
#include "intake/early_expansion.hpp"
#include "intake/verify_command.hpp"

namespace afk {
namespace {

struct List {
  Strings Settings::* field;
  std::string_view separators;
};
using Target = std::variant<std::string Settings::*, int Settings::*, double Settings::*, bool Settings::*,
                            Duration Settings::*, List>;

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> table{
      {"VERIFY_CMD", &Settings::verify_cmd},
      {"INTEGRATION_VERIFY_CMD", &Settings::integration_verify_cmd},
      {"ADVISORY_CMD", &Settings::advisory_cmd},
      {"ALLOW_RED_BASE", &Settings::allow_red_base},
      {"SETUP_CMD", &Settings::setup_cmd},
      {"TEARDOWN_CMD", &Settings::teardown_cmd},
      {"SETUP_INPUTS", List{&Settings::setup_inputs, " \t\n,"}},
      {"SEED_GLOBS", List{&Settings::seed_globs, " \t\n,"}},
      {"AGENT", &Settings::agent},
      {"AGENT_CMD", &Settings::agent_cmd},
      {"MODEL", &Settings::model},
      {"EFFORT", &Settings::effort},
      {"FALLBACK_MODEL", &Settings::fallback_model},
      {"FALLBACK_AGENT", &Settings::fallback_agent},
      {"FALLBACK_AGENT_CMD", &Settings::fallback_agent_cmd},
      {"REVIEW_AGENT", &Settings::review_agent},
      {"REVIEW_AGENT_CMD", &Settings::review_agent_cmd},
      {"REVIEW_MODEL", &Settings::review_model},
      {"PIPELINE", &Settings::pipeline},
      {"JOBS", &Settings::jobs},
      {"MAX_ATTEMPTS", &Settings::max_attempts},
      {"MAX_COST", &Settings::max_cost},
      {"MAX_TASK_COST", &Settings::max_task_cost},
      {"MAX_TOKENS", &Settings::max_tokens},
      {"MAX_WEEKLY", &Settings::max_weekly},
      {"TIMEOUT", &Settings::timeout},
      {"IDLE_TIMEOUT", &Settings::idle_timeout},
      {"VERIFY_LOCK", &Settings::verify_lock},
      {"INTEGRATION", &Settings::integration},
      {"EAGER", &Settings::eager},
      {"BASE_BRANCH", &Settings::base_branch},
      {"SANDBOX", &Settings::sandbox},
      {"SANDBOX_WRITABLE", List{&Settings::sandbox_writable, ":"}},
      {"SANDBOX_READABLE", List{&Settings::sandbox_readable, ":"}},
      {"PASS_ENV", List{&Settings::pass_env, " \t\n,"}},
      {"NOTIFY_CMD", &Settings::notify_cmd},
      {"CI_TIMEOUT", &Settings::ci_timeout},
      {"LABEL", &Settings::label},
      {"LABEL_REVIEW", &Settings::label_review},
      {"LABEL_KO", &Settings::label_ko},
      {"ALLOW_GATES", List{&Settings::allow_gates, " \t\n,[]"}},
      {"MAX_PARALLEL", &Settings::max_parallel},
      {"CONTINUE_SEQUENCE", &Settings::continue_sequence},
      {"MAX_WORKSPACES", &Settings::max_workspaces},
  };
  return table;
}

/// "$20", "15%", "500k", "2M". A comma is refused: it could be a decimal point or part thousands. So could the point in
/// 500.000.
std::optional<double> read_amount(std::string_view text, std::string_view units) {
  static const RE2 form(R"((\$?)([\d.]+)\s*([kKmM%]?))");
  static const RE2 thousands(R"(\$?[1-9]\d{0,2}\.\d{3})");
  double number = 0;
  std::string sign;
  std::string unit;
  if (!RE2::FullMatch(text, form, &sign, &number, &unit) || RE2::FullMatch(text, thousands) ||
      lower(sign + unit).find_first_not_of(units) != std::string::npos)
    return std::nullopt;
  if (lower(unit) == "k") return number * 1e3;
  return lower(unit) == "m" ? number * 1e6 : number;
}

/// Each agent builds and tests, so half the processors; and more than a few only meet the provider's limits sooner.
std::int64_t automatic_jobs() { return std::clamp(std::thread::hardware_concurrency() / 2, 2U, 4U); }

/// A name is passed on as it is, so a stray comma, quote or no-break space would fail every task instead of the start.
bool is_a_name(std::string_view text) {
  static const RE2 form(R"(\w[\w.:/@+,\[\]-]*)");
  return RE2::FullMatch(text, form) && !text.ends_with(',');
}

void assign(Settings& settings, const Target& target, const std::string& key, std::string_view value) {
  const auto expect = [&](bool is_valid, std::string_view what) {
    if (!is_valid) refuse(key, " is \"", one_line(value, 60), "\", but must be ", what, '.');
  };
  expect(!value.contains("\u00a0"), "free of no-break spaces, which look like spaces but part no words. Type it again");
  expect(!is_gate_key(key) || !is_only_comment(value), "a command. A comment always passes");
  std::visit(Match{
                 [&](std::string Settings::* field) {
                   const bool is_a_choice = key.ends_with("AGENT") || key.ends_with("EFFORT");
                   if (is_a_choice || key.ends_with("MODEL"))
                     expect(is_a_name(value), "one name, with no spaces, quotes or comment");
                   settings.*field = is_a_choice ? lower(value) : value;
                 },
                 [&](int Settings::* field) {
                   const bool is_auto = field == &Settings::jobs && lower(value) == "auto";
                   const auto number = is_auto ? automatic_jobs() : parse_integer(value).value_or(0);
                   expect(number >= 1 && number <= most_jobs, cat("a whole number from 1 to ", most_jobs));
                   settings.*field = static_cast<int>(number);
                 },
                 [&](double Settings::* field) {
                   std::pair<std::string_view, std::string_view> form{"$k", "dollars above 0, such as 20 or 2.50"};
                   if (field == &Settings::max_tokens) form = {"km", "a number above 0, such as 800000, 500k or 2M"};
                   if (field == &Settings::max_weekly) form = {"%", "a percentage above 0, such as 15"};
                   settings.*field = read_amount(value, form.first).value_or(0);
                   expect(settings.*field > 0 && settings.*field < 1e15, form.second);
                   if (field == &Settings::max_weekly) expect(settings.max_weekly <= 100, "a percentage");
                   if (field == &Settings::max_tokens) expect(settings.max_tokens >= 1, "at least 1");
                 },
                 [&](bool Settings::* field) {
                   const auto word = lower(value);
                   settings.*field = word == "1" || word == "true" || word == "yes" || word == "on";
                   expect(settings.*field || word == "0" || word == "false" || word == "no" || word == "off", "1 or 0");
                 },
                 [&](Duration Settings::* field) {
                   settings.*field = parse_duration(value).value_or(-1s);
                   expect(settings.*field > 0s || (settings.*field == 0s && field == &Settings::ci_timeout),
                          "a duration such as 90s, 45m or 2h");
                 },
                 [&](const List& list) {
                   static const RE2 names(R"([\w\s,]*)");
                   if (list.field == &Settings::pass_env)
                     expect(RE2::FullMatch(value, names), "the names of variables, with spaces between them");
                   settings.*list.field = split(value, list.separators);
                 },
             },
             target);
}

}  // namespace

const Strings& setting_names() {
  static const auto names = [] {
    Strings keys;
    for (const auto& target : targets()) keys.push_back(target.first);
    return keys;
  }();
  return names;
}

Settings read_settings(const Variables& values, Settings settings) {
  for (const auto& [key, target] : targets()) {
    if (const auto value = value_of(values, key); !trim(value).empty()) assign(settings, target, key, trim(value));
  }
  for (auto& gate : settings.allow_gates) {
    if (!holds({"advisory", "validating", "blocking", "escalating", "none"}, gate = lower(gate)))
      refuse("ALLOW_GATES names \"", one_line(gate, 40),
             "\", but the gates are advisory, validating, blocking and escalating.");
  }
  if (lower(settings.label) == lower(settings.label_review) || lower(settings.label) == lower(settings.label_ko))
    refuse("LABEL must differ from LABEL_REVIEW and LABEL_KO, or an issue would never leave the queue.");
  return settings;
}

void check_settings_text(const std::string& file, std::string_view text) {
  if (text.contains('\0')) refuse(file, " is not UTF-8 text. Save it as UTF-8.");
  // Each pattern takes the key and, where its advice shows it, the value. bash would run these, or pass over them
  // without a word.
  struct Slip {
    RE2 pattern;
    std::string_view advice;
  };
  const auto slip = [](std::string_view rest) { return cat(R"((?s)\s*(?:export\s+)?([A-Z_]+))", rest); };
  static const std::array<Slip, 9> slips{{
      {slip(R"(=()[“”‘’„«].*)"), "{key} is in curly quotes, which the shell does not know. Use \" or '."},
      {slip(R"(()(?:\s+=|:\s|=\s+[^\s#]|\s+["'\d]).*)"),
       "the file is shell, so write {key}=value, with no spaces around the =."},
      {R"(\s*(?:(?i:set|setx|setenv)\s+"?|\$env:)([A-Z_]+)()[=\s].*)",
       "the file is shell, so write {key}=value, with nothing before it."},
      {slip(R"re(="?\$(\d[\d.]*)"?(?:\s.*)?)re"), "the shell takes $ and a digit for an argument. Write {key}={value}"},
      {slip(R"(=()\(.*)"), "{key} is a list in brackets, which cannot be passed on. Put it in quotes."},
      {R"(\s*(?:export\s+)?([A-Z_]+_CMD)=`([^`]*)`\s*)", "backticks would run the command now. Write {key}={value}"},
      {slip(R"(=([^\s"'$`\\(;]+\s+[^\s#=;][^\s#=]*(?:\s.*)?))"), "a value with spaces needs quotes: {key}={value}"},
      {R"(\s*(?:export\s+)?([A-Z_]+_CMD)=([^\s"'$`\\(;&|]+\s*[;&|]+\s*[^\s#=;]+(?:\s.*)?))",
       "a value of several commands needs quotes: {key}={value}"},
      {R"((?s)\s*(?:export\s+)?([A-Z_]+_CMD)=()(?:'[^']*'|"(?:[^"$`\\]|\\.|\$\w|\$\{[^"}]*\})*")\s*)"
       R"((?:[&|]|\s[\w./-]+(?:\s|$)|;\s*(?:\w+=[^\s;"'`(\\]*\s+)*[\w./$~(-][^\s=;]*(?:[\s;]|$)).*)",
       "{key} goes on after its closing quote, and would lose that part. Put all of it inside the quotes."},
  }};
  static const RE2 more_shell(R"((?s)^((?:[^'"]|'[^']*'|"[^"]*")*?))"
                              R"(;\s*(?:export|readonly|declare|unset|set|fi|done|else|elif|esac)(?:[\s;].*)?$)");
  std::ptrdiff_t next_number = 1;
  for (auto rest = text; !rest.empty();) {
    const auto written = first_shell_line(rest);
    rest.remove_prefix(written.size());
    const auto number = next_number;
    next_number += std::ranges::count(written, '\n');
    auto line = replace_all(written, "\\\n", "");
    if (line.ends_with('\n')) line.pop_back();
    RE2::Replace(&line, more_shell, R"(\1)");
    for (const auto& [pattern, advice] : slips) {
      std::string key;
      std::string value;
      if (!RE2::FullMatch(line, pattern, &key, &value) || !targets().contains(key)) continue;
      refuse(file, ':', number, ": ",
             replace_all(replace_all(advice, "{key}", key), "{value}", shell_quote(trim(value))));
    }
  }
  refuse_early_expansion(file, text);
}

}  // namespace afk
