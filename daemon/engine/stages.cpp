#include "engine/stages.hpp"

#include <algorithm>
#include <ranges>

namespace afk {

const std::vector<Stage>& stages_of(const Charter& charter, const Task& task) {
  static const std::vector<Stage> gate_alone{{.name = "gate", .kind = StageKind::gate}};
  return task.is_integration() ? gate_alone : charter.pipeline.stages;
}

const Stage& stage_named(const Charter& charter, const Task& task, const std::string& name) {
  return *std::ranges::find(stages_of(charter, task), name, &Stage::name);
}

const Evidence* fresh_evidence(const Charter& charter, const Task& task, const Stage& stage) {
  const auto newest_first = std::views::reverse(task.evidence);
  const auto latest = std::ranges::find(newest_first, stage.name, &Evidence::stage);
  if (latest == newest_first.end() || !latest->passed || latest->voided) return nullptr;
  if (stage.makes_change()) return &*latest;
  if (stage.kind == StageKind::gate && latest->commands != gate_commands(charter.settings, task.spec)) return nullptr;
  return latest->tree == task.work.tree ? &*latest : nullptr;
}

const Stage* next_stage(const Charter& charter, const Task& task) {
  for (const auto& stage : stages_of(charter, task)) {
    if (fresh_evidence(charter, task, stage) == nullptr) return &stage;
  }
  return nullptr;
}

void add_finding(Task& task, Finding finding) {
  for (auto& evidence : task.evidence) evidence.voided = evidence.voided || evidence.stage == finding.owner;
  std::erase_if(task.findings,
                [&](const Finding& old) { return old.owner == finding.owner && old.title == finding.title; });
  task.findings.push_back(std::move(finding));
}

std::string quote_commands(const Strings& commands) {
  Strings quoted;
  for (const auto& command : commands) quoted.push_back(cat('`', one_line(command, 80), '`'));
  return join(quoted, " and ");
}

}  // namespace afk
