#include <boost/describe/enum_from_string.hpp>

#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/commands/protocol.hpp"
#include "engine/stages.hpp"
#include "proof/secrets.hpp"

namespace afk {
namespace {

constexpr std::size_t most_remarks = 100;

}  // namespace

void finding_for(const Speaker& speaker, const CallPtr& call) {
  const auto& state = speaker.session->state();
  const auto& task = state.tasks[speaker.task.value()];
  Remark remark{.title = one_line(without_secrets(words_in(*call, "title")), 1000),
                .file = one_line(words_in(*call, "file"), 500),
                .owner = call->text("stage")};
  if (!boost::describe::enum_from_string(lower(call->text("severity")).c_str(), remark.severity)) {
    refuse("--severity must be critical, important, suggestion, nit or fyi.");
  }
  Strings owners;
  // A slice's agents find fault with the plan, which is its parent's.
  const bool speaks_to_its_parent = task.is_slice() && state.attempts.at(task.busy_with.value()).makes_change;
  for (const auto& stage : speaks_to_its_parent ? state.charter.pipeline.stages : stages_of(state.charter, task)) {
    if (stage.makes_change() || stage.plans()) owners.push_back(stage.name);
  }
  if (!remark.owner.empty() && !holds(owners, remark.owner))
    refuse("--stage must be one that can mend it: ", join(owners, ", "), '.');
  const auto same_as = upper(call->text("same-as"));
  if (!same_as.empty() && !std::ranges::contains(task.remarks, same_as, &Remark::id))
    refuse("this task has no finding ", one_line(same_as, 20), '.');
  // Nits must not use up the room for what is serious.
  if (task.remarks.size() >= (remark.blocks() ? 10 : 1) * most_remarks && same_as.empty())
    refuse("this task already has ", task.remarks.size(), " findings.");
  speaker.session->feed(FindingFiled{*speaker.task, std::move(remark), same_as}, then_reply(call, {.text = "filed\n"}));
}

void command::finding(Daemon& /*daemon*/, const CallPtr& /*call*/) {
  refuse("only the agent of a task can file a finding.");
}

}  // namespace afk
