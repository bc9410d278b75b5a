#include "app/opening/objective.hpp"

#include "app/opening/project_settings.hpp"
#include "app/users_file.hpp"
#include "common/error.hpp"
#include "git/digest.hpp"
#include "intake/sentinel.hpp"
#include "intake/settings.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

constexpr const char* sentinels_pipeline = "autocomplete";

std::optional<std::string> sentinel_of(const Path& project) {
  const auto path = project / sentinel_file;
  if (!fs::exists(fs::symlink_status(path))) return std::nullopt;
  if (!fs::is_regular_file(path)) refuse(sentinel_file, " is not a file.");
  return read_file(path, largest_brief);
}

}  // namespace

Task objective_task(const Mission& mission, Charter& charter) {
  const auto& text = mission.objective;
  if (text.size() > largest_brief) refuse("the objective is longer than 1 MB.");
  charter.source = "the objective";
  charter.command = cat("afkctl auto ", text.starts_with('-') ? "-- " : "", shell_quote(text));
  return {
      {}, {.id = "objective", .title = one_line(first_line(text), 100), .brief = text}, sha256("objective\n" + text)};
}

Variables read_settings_under_the_sentinel(Request request, Charter& charter) {
  const bool is_auto = request.mission.source == Mission::Source::objective;
  auto& overrides = request.overrides;
  if (is_auto) overrides.emplace("PIPELINE", sentinels_pipeline);
  if (request.mission.parallel > 0) overrides["MAX_PARALLEL"] = cat(request.mission.parallel);

  auto caller = read_project_settings(request, charter);
  const bool applies = is_auto || charter.settings.pipeline == sentinels_pipeline;
  if (const auto bytes = applies ? sentinel_of(request.project) : std::nullopt) {
    overrides.merge(read_sentinel(*bytes, charter.notices));
    charter.settings = read_settings(overrides, charter.settings);
  }
  if (is_auto && !overrides.contains("JOBS")) charter.settings.jobs = charter.settings.max_parallel;
  return caller;
}

void record_parallel(const Request& request) {
  const auto bytes = request.mission.parallel > 0 ? sentinel_of(request.project) : std::nullopt;
  if (!bytes) return;
  if (const auto edited = with_max_parallel(*bytes, request.mission.parallel); edited != *bytes)
    rewrite_users_file(request.project / sentinel_file, edited);
}

}  // namespace afk
