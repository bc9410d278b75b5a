#include "engine/planning.hpp"

#include <functional>

#include "engine/corrections.hpp"
#include "engine/flow.hpp"
#include "engine/review.hpp"
#include "engine/slices.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_document = 200'000;
constexpr std::string_view missing_input = "Missing input:";

bool is_the_same(const TaskSpec& a, const TaskSpec& b) {
  return a.id == b.id && a.brief == b.brief && a.scope == b.scope && a.blocked_by == b.blocked_by;
}

/// Its own replace its earlier ones, and come before those that it was handed.
void take_continuations(Plan& plan) {
  auto all = std::exchange(plan.proposed_continuations, {});
  if (all.empty()) return;
  const auto own = all.size();
  for (auto at = plan.continuations.size() - plan.inherited_continuations; at < plan.continuations.size(); ++at) {
    if (!std::ranges::contains(all, plan.continuations[at].id, &TaskSpec::id)) all.push_back(plan.continuations[at]);
  }
  plan.inherited_continuations = all.size() - own;
  plan.continuations = std::move(all);
}

/// What is built stays. The rest is replaced, but a slice that comes back the same keeps its work. True if they differ.
bool reslice(Turn& turn, std::size_t index) {
  release_lost_slices(turn, index);
  auto& plan = turn.edit_plan(index);
  std::vector<Slice> slices;
  std::ranges::copy_if(plan.slices, std::back_inserter(slices), &Slice::is_built);
  bool has_changed = false;
  for (auto& spec : std::exchange(plan.proposed_slices, {})) {
    const auto old =
        std::ranges::find_if(plan.slices, [&](const Slice& slice) { return is_the_same(slice.spec, spec); });
    has_changed = has_changed || old == plan.slices.end();
    if (old == plan.slices.end() || !old->is_built)
      slices.push_back(old == plan.slices.end() ? Slice{std::move(spec)} : *old);
  }
  has_changed = has_changed || slices.size() != plan.slices.size();
  for (auto& slice : slices) {
    if (!slice.is_built) slice.task.clear();
  }
  const auto before = std::exchange(plan.slices, std::move(slices));
  for (const auto& slice : before) {
    if (!slice.task.empty()) turn.to_advance.push_back(turn.board.graph.position.at(slice.task));
  }
  take_continuations(plan);
  return has_changed;
}

/// Slices may be cut anew at will, but what they promise is not the planner's to lessen.
void watch_for_drift(Turn& turn, std::size_t index, const Stage& stage) {
  auto& plan = turn.edit(index).plan;
  Strings now;
  for (const auto& slice : plan.slices) now.append_range(slice.spec.criteria);
  auto dropped = std::exchange(plan.criteria, now).value_or(Strings{});
  const auto words_of = [](const std::string& text) { return split(lower(text), " \t.,;:`*_"); };
  std::erase_if(dropped, [&](const std::string& old) { return std::ranges::contains(now, words_of(old), words_of); });
  if (dropped.empty() || stage.drift_goes_to.empty()) return;
  const auto title = "the new slices drop or change acceptance criteria";
  if (!gets_a_correction(turn, index, {stage.drift_goes_to, title, join(dropped, "\n")}))
    settle(turn, index, TaskState::failed, exhausted(turn.state.charter.pipeline, title));
}

void accept(Turn& turn, const Stage& stage, Attempt& attempt) {
  auto& task = turn.edit(attempt.task);
  auto& documents = task.plan.documents;
  const auto known = std::ranges::find(documents, stage.name, &Document::stage);
  auto& document = known != documents.end() ? *known : documents.emplace_back(Document{stage.name});
  const auto text = cat(trim(attempt.seen.final_message));
  const bool has_new_slices = stage.produces == Product::slices && reslice(turn, attempt.task);
  if (has_new_slices || document.revision == 0 || document.text != text) ++document.revision;
  document.text = text;
  document.basis = basis_of(turn.state.charter, task, stage);
  std::erase_if(task.findings, [&](const Finding& finding) { return finding.owner == stage.name; });
  attempt.conclude(Outcome::done, stage.produces == Product::slices
                                      ? cat("it left ", count_of(task.plan.slices_left(), "slice"), " to build")
                                      : "it wrote its document");
  if (stage.produces == Product::slices) watch_for_drift(turn, attempt.task, stage);
}

/// Empty when nothing is.
std::string what_is_wrong(const Task& task, const Stage& stage, const Attempt& attempt) {
  const auto& seen = attempt.seen;
  if (seen.ending != Ending::normal) return cat(stage.name, " did not finish (", seen.detail, ')');
  if (seen.final_message.size() > longest_document) return cat(stage.name, " wrote a document of more than 200 kB");
  if (!stage.claim.empty() && !has_claimed(stage, attempt))
    return cat(stage.name, " did not end with \"", stage.claim, '"');
  if (stage.produces == Product::document)
    return trim(seen.final_message).empty() ? cat(stage.name, " wrote no document") : "";
  const bool has_built_some = task.plan.slices_left() < task.plan.slices.size();
  return task.plan.proposed_slices.empty() && !has_built_some ? cat(stage.name, " added no slice") : "";
}

}  // namespace

void on(Turn& turn, const SliceProposed& event) {
  auto& plan = turn.edit(event.task).plan;
  if (event.is_continuation) return plan.proposed_continuations.push_back(event.spec);
  turn.step.changes.proposed_slices.emplace(event.task, plan.proposed_slices.size());
  plan.proposed_slices.push_back(event.spec);
}

void rule_on_plan(Turn& turn, const Stage& stage, Attempt& attempt) {
  const auto index = attempt.task;
  const auto& task = turn.task(index);
  const auto& pipeline = turn.state.charter.pipeline;
  const auto said = last_line(attempt.seen.final_message);
  if (attempt.seen.ending == Ending::normal && said.starts_with(missing_input)) {
    attempt.conclude(Outcome::work_failed, one_line(said, 1000));
    return settle(turn, index, TaskState::deferred, cat(stage.name, " stopped. ", attempt.stop_reason));
  }
  auto remarks = take_blocking_remarks(turn.edit(index), stage.name);
  for (auto& remark : remarks) {
    if (remark.owner.empty() && stage.findings_go_to.empty()) remark.owner = stage.name;
  }
  // What a later stage must mend is no fault of this one's.
  const auto is_for_later = [&](const Remark& remark) {
    return !remark.owner.empty() && &stage_named(turn.state.charter, task, remark.owner) > &stage;
  };
  const auto later = std::ranges::stable_partition(remarks, std::not_fn(is_for_later));
  route_remarks(turn, index, stage, {later.begin(), later.end()});
  remarks.erase(later.begin(), later.end());
  if (!remarks.empty()) {
    attempt.conclude(Outcome::work_failed, cat("it found: ", one_line(remarks[0].title, 160)));
    const auto stuck = route_remarks(turn, index, stage, remarks);
    if (stuck.size() == remarks.size())
      settle(turn, index, TaskState::failed, exhausted(pipeline, cat(stage.name, " found: ", list_some(stuck, 3))));
    return;
  }
  const auto why = what_is_wrong(task, stage, attempt);
  if (why.empty()) return accept(turn, stage, attempt);
  attempt.conclude(Outcome::work_failed, why);
  // A stage that judges the plan and withholds its claim has said why in its message.
  const bool blames_another = !stage.findings_go_to.empty() && attempt.seen.ending == Ending::normal && !said.empty();
  const Finding finding{blames_another ? stage.findings_go_to : stage.name, why,
                        keep_end(attempt.seen.final_message, 4000)};
  if (!gets_a_correction(turn, index, finding, fingerprint_of_text(why)))
    settle(turn, index, TaskState::failed, exhausted(pipeline, why));
}

}  // namespace afk
