#include "engine/corrections.hpp"

#include <cctype>

#include "engine/review.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

constexpr int usual_corrections = 3;

int corrections_of(const Pipeline& pipeline) {
  return pipeline.corrections > 0 ? pipeline.corrections : usual_corrections;
}

void add_lasting_doubt(Task& task, std::string doubt) {
  if (!holds(task.lasting_doubts, doubt)) task.lasting_doubts.push_back(std::move(doubt));
}

/// Null once it is exhausted.
const Setback* charge(Turn& turn, std::size_t index, const std::string& fingerprint, const Finding& finding) {
  auto& task = turn.edit(index);
  const auto known = std::ranges::find(task.setbacks, fingerprint, &Setback::fingerprint);
  auto& setback = known != task.setbacks.end() ? *known : task.setbacks.emplace_back(Setback{fingerprint});
  const int limit = corrections_of(pipeline_of(turn.state.charter, task));
  if (setback.times > limit) return nullptr;
  const auto* document = task.plan.document(finding.owner);
  const auto said = one_line(keep_end(document != nullptr ? document->text : task.summary, 400), 410);
  if (setback.times > 0) setback.dead_ends.push_back(said.empty() ? "(its agent said nothing)" : said);
  setback.title = finding.title;
  setback.reproduction = keep_end(finding.detail, 4000);
  if (++setback.times <= limit) return &setback;
  turn.write_journal({.kind = DecisionClass::uncertain_deferred,
                      .task = task.spec.id,
                      .title = cat("Gave up on: ", finding.title),
                      .context = setback.reproduction,
                      .options = join(setback.dead_ends, "; "),
                      .rationale = cat(limit, " corrections made no progress."),
                      .outcome = "Its reproduction and dead ends are kept."});
  return nullptr;
}

}  // namespace

std::string fingerprint_of_text(std::string_view text) {
  auto letters = lower(text);
  std::erase_if(letters, [](unsigned char letter) { return letter < 0x80 && std::isalpha(letter) == 0; });
  return letters;
}

bool gets_a_correction(Turn& turn, std::size_t index, Finding finding, std::string fingerprint) {
  if (fingerprint.empty()) fingerprint = fingerprint_of_text(finding.title + finding.detail);
  const auto* setback = charge(turn, index, fingerprint, finding);
  if (setback == nullptr) return false;
  if (!setback->dead_ends.empty())
    finding.detail += cat("\n\nThese corrections did not help:\n- ", join(setback->dead_ends, "\n- "));
  turn.tell(turn.task(index).spec.id, cat("back to ", finding.owner, ": ", finding.title));
  add_finding(turn.edit(index), std::move(finding));
  return true;
}

Strings route_remarks(Turn& turn, std::size_t index, const Stage& from, const std::vector<Remark>& remarks) {
  Strings stuck;
  for (const auto& remark : remarks) {
    auto finding = finding_from(remark, from.name, from.findings_go_to);
    if (!finding.owner.empty() && gets_a_correction(turn, index, finding, remark.id)) continue;
    stuck.push_back(one_line(remark.title, 160));
    // A later review that overlooks it must not make a GO of it.
    add_lasting_doubt(turn.edit(index), exhausted(pipeline_of(turn.state.charter, turn.task(index)), finding.title));
  }
  return stuck;
}

bool may_try_again(Turn& turn, std::size_t index, const Stage& stage, const std::string& why) {
  turn.tell(turn.task(index).spec.id, why);
  return charge(turn, index, "no result from " + stage.name, {stage.name, why}) != nullptr;
}

void pass_remarks_on(Turn& turn, const Attempt& attempt) {
  const auto& charter = turn.state.charter;
  const auto whole = turn.whole_of(attempt.task);
  if (pipeline_of(charter, turn.task(whole)).corrections == 0) return;
  for (const auto& remark : take_blocking_remarks(turn.edit(attempt.task), attempt.stage)) {
    if (whole != attempt.task) keep_remark(turn.edit(whole), remark);
    auto finding = finding_from(remark, attempt.stage, maker_of(charter, turn.task(whole))->name);
    const auto doubt = exhausted(charter.pipeline, finding.title);
    if (gets_a_correction(turn, whole, std::move(finding), fingerprint_of_text(remark.file + remark.title))) continue;
    add_lasting_doubt(turn.edit(whole), doubt);
  }
}

std::string exhausted(const Pipeline& pipeline, const std::string& title) {
  return cat(title, ", and ", corrections_of(pipeline), " corrections made no progress");
}

}  // namespace afk
