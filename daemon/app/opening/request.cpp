#include "app/opening/request.hpp"

#include "common/clock.hpp"
#include "common/error.hpp"
#include "common/process.hpp"
#include "git/git.hpp"
#include "intake/settings.hpp"

namespace afk {
namespace {

Variables overrides_in(const Json& params) {
  Variables overrides;
  for (const auto& entry : member(params, "set")) {
    const auto text = entry.get<std::string>();
    const auto key = text.substr(0, text.find('='));
    if (key == text) refuse("--set is \"", one_line(text, 60), "\", but must be KEY=VALUE.");
    if (!holds(setting_names(), key))
      refuse("--set: ", one_line(key, 60), " is not a setting.", did_you_mean(key, setting_names()));
    overrides[key] = text.substr(key.size() + 1);
  }
  for (const auto& [flag, key] : {std::pair{"jobs", "JOBS"},
                                  {"pipeline", "PIPELINE"},
                                  {"max-cost", "MAX_COST"},
                                  {"max-tokens", "MAX_TOKENS"},
                                  {"max-weekly", "MAX_WEEKLY"},
                                  {"max-task-cost", "MAX_TASK_COST"}}) {
    if (params.contains(flag) && trim(overrides[key] = text_at(params, flag)).empty()) refuse("--", flag, " is empty.");
  }
  if (is_true(params, "allow-red-base")) overrides["ALLOW_RED_BASE"] = "1";
  if (is_true(params, "eager")) overrides["EAGER"] = "1";
  return overrides;
}

}  // namespace

Duration read_budget(std::string_view name, const std::string& text) {
  const auto plain = trim(text);
  // "8" could as well mean hours as seconds, and either mistake costs a night.
  if (parse_decimal(plain)) refuse(name, ' ', plain, " needs a unit: ", plain, "h, ", plain, "m or ", plain, "s.");
  const auto budget = parse_duration(text).value_or(0s);
  if (budget <= 0s) refuse(name, " takes a duration such as 90m or 8h, and not \"", one_line(text, 40), "\".");
  return budget;
}

Variables caller_of(const Json& params) {
  auto caller = params.contains("env") ? params["env"].get<Variables>() : own_environment();
  caller.emplace("PATH", "/usr/local/bin:/usr/bin:/bin");
  if (params.contains("cwd")) caller["PWD"] = text_at(params, "cwd");
  return caller;
}

Path project_of(const Json& params) {
  const Path path = text_at(params, "path");
  if (!path.is_absolute()) refuse("\"path\" must be the project's absolute path.");
  std::error_code problem;
  const auto folder = fs::canonical(path, problem);
  if (problem || !fs::is_directory(folder)) refuse("--path: ", path.string(), " is not a folder.");
  return find_checkout(folder).value_or(folder);
}

Request::Request(const Json& params)
    : project(project_of(params)),
      cwd(project / text_at(params, "cwd")),
      source(text_at(params, "source")),
      caller(caller_of(params)),
      overrides(overrides_in(params)),
      fresh(is_true(params, "fresh")),
      utc_offset(utc_offset_at(wall_time())),
      mission(Mission::from(params)) {
  if (const auto minutes = parse_integer(text_at(params, "utcOffset"))) utc_offset = *minutes % (24h / 1min) * 1min;
  if (params.contains("task")) task = text_at(params, "task");
  for (const auto& ids : member(params, "only")) only.push_back(ids.get<std::string>());
  for (const auto& launcher : member(params, "on")) launchers.push_back(launcher.get<std::string>());
  // An unset variable in a script must not start some other list.
  if (params.contains("source") && source.empty()) refuse("SOURCE is empty. Name a task list, or leave it out.");
  if (task && (!source.empty() || !only.empty())) {
    refuse("--task takes the place of a list, so it cannot go with ", only.empty() ? "SOURCE" : "--only",
           ". Put its whole text in quotes.");
  }
  if (params.contains("for") && params.contains("until"))
    refuse("--for and --until both set the time budget. Give one.");
  if (params.contains("for")) budget = read_budget("--for", text_at(params, "for"));
  if (params.contains("until")) until = read_until(text_at(params, "until"));
}

}  // namespace afk
