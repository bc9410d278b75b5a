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
  for (const auto& [flag, key] : {std::pair{"jobs", "JOBS"}, {"pipeline", "PIPELINE"}}) {
    if (params.contains(flag) && trim(overrides[key] = text_at(params, flag)).empty()) refuse("--", flag, " is empty.");
  }
  return overrides;
}

Duration read_budget(const std::string& text) {
  // "8" could as well mean hours as seconds, and either mistake costs a night.
  if (parse_decimal(trim(text)))
    refuse("--for ", trim(text), " needs a unit: ", trim(text), "h, ", trim(text), "m or ", trim(text), "s.");
  const auto budget = parse_duration(text).value_or(0s);
  if (budget <= 0s) refuse("--for is \"", one_line(text, 40), "\", but must be a duration such as 90m or 8h.");
  return budget;
}

}  // namespace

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
      caller(params.contains("env") ? params["env"].get<Variables>() : own_environment()),
      overrides(overrides_in(params)),
      fresh(is_true(params, "fresh")),
      utc_offset(utc_offset_at(wall_time())) {
  caller.emplace("PATH", "/usr/local/bin:/usr/bin:/bin");
  if (const auto minutes = parse_integer(text_at(params, "utcOffset"))) utc_offset = *minutes % (24h / 1min) * 1min;
  if (params.contains("for") && params.contains("until"))
    refuse("--for and --until both set the time budget. Give one.");
  if (params.contains("for")) budget = read_budget(text_at(params, "for"));
  if (params.contains("until")) until = read_until(text_at(params, "until"));
}

}  // namespace afk
