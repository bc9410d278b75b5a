#include "report/evidence.hpp"

#include "model/verdicts.hpp"
#include "report/words.hpp"

namespace afk {

std::string evidence_text(const State& state, const Task& task) {
  std::string text;
  for (const auto* run : verdicts_on(state, task)) text += describe_run(*run) + '\n';
  for (const auto& remark : task.remarks) {
    if (!remark.blocks())
      text += cat(name_of(remark.severity), ": ", one_line(remark.title),
                  remark.file.empty() ? "" : cat(" (", one_line(remark.file), ')'), '\n');
  }
  return text;
}

Json evidence_json(const State& state, const Task& task) {
  auto list = Json::array();
  for (const auto* run : verdicts_on(state, task)) {
    list.push_back({{"stage", run->stage},
                    {"tree", run->kind == StageKind::gate ? run->tree : task.work.tree},
                    {"commands", run->commands},
                    {"exitStatus", run->seen.exit_status},
                    {"durationMs", (run->ended - run->started).count()},
                    {"cached", run->seen.signs.cached},
                    {"log", log_of(state, *run)}});
  }
  return list;
}

std::string log_of(const State& state, const Attempt& attempt) {
  return cat(state.charter.folder, "/attempts/", attempt.id, "/output.log");
}

}  // namespace afk
