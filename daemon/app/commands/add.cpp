#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/commands/protocol.hpp"
#include "engine/stages.hpp"
#include "intake/task_list.hpp"

// The tasks that an owner adds to a session, and the slices that a planner adds to its task.

namespace afk {
namespace {

constexpr std::size_t most_slices = 500;

void read_slice_blockers(const Call& call, const Plan& plan, TaskSpec& spec) {
  Strings known;
  for (const auto& slice : plan.slices) {
    if (slice.is_built) known.push_back(slice.spec.id);
  }
  for (const auto& other : plan.proposed_slices) known.push_back(other.id);
  for (const auto& blocker : split(call.text("blocked-by"), ", ")) {
    if (!holds(known, blocker))
      refuse("--blocked-by names \"", one_line(blocker, 80),
             "\", which has not been added. Add each slice after those that it needs.");
    if (!holds(spec.blocked_by, blocker)) spec.blocked_by.push_back(blocker);
  }
}

}  // namespace

TaskSpec added_task(const Call& call) {
  const auto id = words_in(call, "id");
  if (id.size() > 80 || id.starts_with('_') || id.find_first_of(" \t\n/,") != std::string::npos || id != printable(id))
    refuse("--id must be one word of at most 80 letters, with no slash or comma, and may not start with _.");
  const auto text = cat("# ", one_line(words_in(call, "title"), 1000), "\n\n", call.text("brief"), '\n');
  const auto list = read_task_folder("", {{"--brief.md", text}});
  if (list.tasks.empty() || list.tasks[0].done) refuse("--brief says that the task is done or dropped.");
  auto spec = list.tasks[0];
  spec.id = id;
  if (!spec.agent.empty()) refuse("a task that is added runs with the session's own agent.");
  for (const auto& glob : split(call.text("scope"), ",")) spec.scope.emplace_back(trim(glob));
  return spec;
}

void add_for(const Speaker& speaker, const CallPtr& call) {
  const auto& state = speaker.session->state();
  const auto& task = state.tasks[speaker.task.value()];
  const auto& stage = stage_named(state.charter, task, state.attempts.at(task.busy_with.value()).stage);
  if (stage.produces != Product::slices)
    refuse("only a planning stage that produces slices can add one, and ", stage.name, " does not.");

  auto spec = added_task(*call);
  spec.identity.clear();
  // A plan is an agent's word, which may not loosen what judges it.
  spec.changes_gate = false;
  const bool is_continuation = call->flag("continuation");
  const auto& plan = task.plan;
  const auto& others = is_continuation ? plan.proposed_continuations : plan.proposed_slices;
  if (others.size() >= most_slices)
    refuse("a plan has at most ", most_slices, " slices. Put the rest in a --continuation.");
  if (std::ranges::contains(others, spec.id, &TaskSpec::id)) refuse(spec.id, " has been added already.");
  const auto is_it_built = [&](const Slice& slice) { return slice.is_built && slice.spec.id == spec.id; };
  if (!is_continuation && std::ranges::any_of(plan.slices, is_it_built))
    return call->reply(
        {.text = cat(spec.id, " is built, and stays as it is. To change its work, add a slice with a new id.\n")});
  if (!is_continuation) read_slice_blockers(*call, plan, spec);
  auto text = cat("added: ", spec.id, '\n');
  speaker.session->feed(SliceProposed{*speaker.task, std::move(spec), is_continuation},
                        then_reply(call, {.text = std::move(text)}));
}

}  // namespace afk
