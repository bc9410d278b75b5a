#include "report/planning.hpp"

#include "report/words.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_shown_document = 6000;

std::string setbacks_text(const State& state, const Task& task) {
  std::string text;
  for (const auto& setback : task.setbacks) {
    if (setback.times <= state.charter.pipeline.corrections || task.state == TaskState::proven) continue;
    text +=
        cat("Gave up on: ", one_line(setback.title, 300), '\n', indent(keep_end(trim(setback.reproduction), 1000), 2));
    for (const auto& tried : setback.dead_ends) text += cat("  Did not help: ", tried, '\n');
  }
  return text;
}

}  // namespace

std::string planning_text(const State& state, const Task& task) {
  const auto& plan = task.plan;
  auto text = plan.slices.empty()
                  ? ""
                  : cat("Slices: ", plan.slices.size() - plan.slices_left(), " of ", plan.slices.size(), " built\n");
  text += setbacks_text(state, task);
  for (const auto& document : plan.documents) {
    if (trim(document.text).empty()) continue;
    text += cat(document.stage, ":\n", indent(shorten(document.text, longest_shown_document), 2),
                document.text.size() > longest_shown_document ? "  (whole in: afkctl report --json)\n" : "");
  }
  return text;
}

Json planning_json(const Task& task) {
  const auto& plan = task.plan;
  if (plan.documents.empty() && task.setbacks.empty()) return nullptr;
  Json json{{"position", task.spec.position}, {"slicesLeft", plan.slices_left()}};
  for (const auto* list : {"documents", "slices", "continuations", "findings"}) json[list] = Json::array();
  for (const auto& document : plan.documents)
    json["documents"].push_back({{"stage", document.stage}, {"revision", document.revision}, {"text", document.text}});
  for (const auto& slice : plan.slices)
    json["slices"].push_back({{"id", slice.spec.id}, {"task", or_null(slice.task)}, {"built", slice.is_built}});
  for (const auto& next : plan.continuations) json["continuations"].push_back({{"id", next.id}, {"title", next.title}});
  for (const auto& setback : task.setbacks) {
    json["findings"].push_back({{"title", setback.title},
                                {"times", setback.times},
                                {"reproduction", setback.reproduction},
                                {"deadEnds", setback.dead_ends}});
  }
  return json;
}

std::string sequence_text(const State& state) {
  const auto& session = state.session;
  const auto& settings = state.charter.settings;
  std::string text;
  const Task* last = nullptr;
  Strings sealed;
  for (const auto* task : listed_tasks(state)) {
    if (task->is_slice() || !state.charter.pipeline.seals) continue;
    if (last == nullptr || task->spec.position > last->spec.position) last = task;
    if (task->state == TaskState::proven && !task->merged) sealed.push_back(task->spec.id);
  }
  if (last != nullptr && (last->spec.position > 1 || !last->plan.continuations.empty())) {
    Strings later;
    for (const auto& next : last->plan.continuations) later.push_back(one_line(next.title, 80));
    text += cat(
        "Sequence: at workspace ", last->spec.position,
        settings.continue_sequence ? cat(" of at most ", settings.max_workspaces) : ", and CONTINUE_SEQUENCE is off",
        later.empty() ? "" : cat("; not opened: ", list_some(later, 5)), '\n');
  }
  if (!session.shipped.empty()) return cat(text, "It was ", session.shipped, '\n');
  if (!sealed.empty() && !state.charter.forge) text += cat("Sealed, and not shipped: ", list_some(sealed), '\n');
  return session.ship_problem.empty() ? text : cat(text, "Shipping failed: ", session.ship_problem, '\n');
}

}  // namespace afk
