#include "app/opening/task_source.hpp"

#include "app/opening/task_files.hpp"
#include "common/error.hpp"
#include "git/digest.hpp"

namespace afk {
namespace {

ListPlace named_list(const Request& request) {
  const auto& source = request.source;
  const auto mark = std::min(source.rfind('#'), source.size());
  for (const auto length : {source.size(), mark}) {
    const auto name = source.substr(0, length);
    for (const auto& path : {request.cwd / name, request.project / name}) {
      if (name.empty() || !fs::exists(path)) continue;
      return list_within({path, name, source.substr(std::min(length + 1, source.size()))});
    }
  }
  refuse('"', one_line(source), "\" does not exist. Name a task list, or give one task with --task \"...\".");
}

TaskList read_requested_list(const Request& request, Charter& charter) {
  if (request.task) {
    charter.source = "--task";
    charter.command = "afkctl run --task " + shell_quote(printable(normalise_text(*request.task)));
    return read_typed_task(*request.task);
  }
  const auto place = request.source.empty() ? find_project_list(request.project, charter.notices) : named_list(request);
  const auto real = fs::canonical(place.path);
  charter.source = is_within(real, request.project) ? real.lexically_relative(request.project) : real;
  if (!place.tag.empty()) charter.source += '#' + place.tag;
  if (charter.command.empty()) charter.command = "afkctl run " + shell_quote(charter.source);
  for (const auto& ids : request.only) charter.command += " --only " + shell_quote(ids);
  return read_list_at(place);
}

}  // namespace

std::vector<Task> read_task_source(const Request& request, Charter& charter) {
  auto list = read_requested_list(request, charter);
  charter.form = list.form;
  charter.is_stepwise = list.is_stepwise;
  std::ranges::move(list.notices, std::back_inserter(charter.notices));

  std::vector<Task> tasks;
  tasks.reserve(list.tasks.size() + 1);
  std::map<std::string, int> seen;
  for (auto& spec : list.tasks) {
    // A list may ask for the same thing twice.
    const auto hash = sha256(std::exchange(spec.identity, {}));
    tasks.push_back({{}, std::move(spec), cat(hash, '-', ++seen[hash])});
  }
  return tasks;
}

void apply_list_rules(Charter& charter) {
  if (!charter.is_stepwise) return;
  for (auto& stage : charter.pipeline.stages) {
    if (stage.is_projects_gate() && stage.subject == Subject::work) stage.asks_on_red = true;
  }
}

}  // namespace afk
