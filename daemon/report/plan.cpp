#include "report/plan.hpp"

#include "model/graph.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

std::string starts_from(const State& state, const Graph& graph, std::size_t index) {
  Strings ids;
  for (const auto blocker : foundations(state.tasks, graph, index)) ids.push_back(state.tasks[blocker].spec.id);
  const auto& task = state.tasks[index];
  return cat("from ", ids.empty() ? "the base" : list_some(ids), task.saved_work ? ", with its saved work" : "",
             task.spec.scope.empty() ? "" : cat("; within ", one_line(list_some(task.spec.scope, 4))),
             task.spec.verify.empty() ? "" : cat("; also gated by `", one_line(task.spec.verify), '`'));
}

}  // namespace

std::string terms_text(const Charter& charter) {
  const auto& settings = charter.settings;
  Strings stages;
  for (const auto& stage : charter.pipeline.stages) {
    const bool is_idle = stage.advisory && stage.command.empty() && settings.advisory_cmd.empty();
    if (stage.subject == Subject::work && !is_idle) stages.push_back(stage.name);
  }
  std::string text;
  const auto row = [&](const char* name, const std::string& value) {
    if (!value.empty()) text += cat(padded(name, 10), one_line(value, 400), '\n');
  };
  row("Read as", charter.form);
  row("Base", charter.repository.base.empty() ? "none: this is not a git repository with a commit"
                                              : describe_base(charter.repository));
  row("Set-up", settings.setup_cmd);
  row("Gate", settings.verify_cmd.empty() ? "none yet: run needs VERIFY_CMD in .afk.env" : settings.verify_cmd);
  if (settings.integration) row("Together", settings.integration_verify_cmd);
  row("Advisory", settings.advisory_cmd);
  row("Pipeline", cat(charter.pipeline.name, " (", join(stages, ", "), ')'));
  row("Agent",
      cat(settings.agent_cmd.empty() ? settings.agent : "AGENT_CMD", settings.model.empty() ? "" : ", ", settings.model,
          ", ", settings.jobs, " at a time, ", settings.sandbox ? "sandboxed" : "NOT sandboxed"));
  Strings caps;
  if (settings.max_cost > 0) caps.push_back(dollars(settings.max_cost));
  if (settings.max_task_cost > 0) caps.push_back(dollars(settings.max_task_cost) + " a task");
  if (settings.max_tokens > 0) caps.push_back(cat(static_cast<std::int64_t>(settings.max_tokens), " tokens"));
  if (settings.max_weekly > 0) caps.push_back(format_number(settings.max_weekly) + "% of the weekly allowance");
  row("Caps", join(caps, ", "));
  if (charter.forge)
    row("Publish",
        cat("pull requests in ", charter.forge->path(), settings.ci_timeout == 0s ? ", without consulting CI" : ""));
  row("Billing", charter.billing);
  return text;
}

std::string plan_text(const State& state) {
  const Graph graph(state.tasks);
  const auto width = id_width(state);
  std::map<int, std::string> waves;
  std::string finished;
  std::size_t to_do = 0;
  for (std::size_t index = 0; index < state.tasks.size(); ++index) {
    const auto& task = state.tasks[index];
    if (!task.is_listed()) continue;
    const auto row = cat("  ", padded(task.spec.id, width), "  ", one_line(task.spec.title, 70), "  (");
    if (was_finished(task)) {
      finished += cat(row, task.reason, ")\n");
    } else {
      waves[graph.wave[index]] += cat(row, starts_from(state, graph, index), ")\n");
      ++to_do;
    }
  }
  auto text = cat(state.charter.source, ": ", count_of(to_do, "task"), " to do, in ", count_of(waves.size(), "wave"),
                  "\n\n", terms_text(state.charter));
  for (const auto& [wave, rows] : waves) text += cat("\nWave ", wave, '\n', rows);
  return finished.empty() ? text : cat(text, "\nDone\n", finished);
}

Json plan_json(const State& state) {
  const Graph graph(state.tasks);
  const auto& charter = state.charter;
  auto tasks = Json::array();
  for (std::size_t index = 0; index < state.tasks.size(); ++index) {
    const auto& task = state.tasks[index];
    if (!task.is_listed()) continue;
    auto gate = gate_commands(charter.settings, task.spec);
    std::erase(gate, "");
    tasks.push_back({{"id", task.spec.id},
                     {"title", task.spec.title},
                     {"blockedBy", task.spec.blocked_by},
                     {"wave", graph.wave[index]},
                     {"done", was_finished(task)},
                     {"scope", task.spec.scope},
                     {"gate", gate}});
  }
  return {{"tasks", std::move(tasks)},
          {"source", charter.source},
          {"form", charter.form},
          {"base", charter.repository.base.empty() ? Json() : Json(charter.repository.base)},
          {"pipeline", charter.pipeline.name},
          {"notices", charter.notices}};
}

}  // namespace afk
