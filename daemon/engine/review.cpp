#include "engine/review.hpp"

#include <cctype>

#include "engine/corrections.hpp"
#include "engine/flow.hpp"
#include "engine/rounds.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

constexpr int most_repeats = 3;

std::string fingerprint_of(const Remark& remark) { return fingerprint_of_text(cat(remark.file, ' ', remark.title)); }

void file(Task& task, Remark remark, const std::string& same_as, EffectId attempt) {
  auto known = std::ranges::find_if(task.remarks, [&](const Remark& old) {
    // Within one review, two findings that differ only in a number are two.
    return old.id == same_as ||
           (fingerprint_of(old) == fingerprint_of(remark) && (old.attempt != attempt || old.title == remark.title));
  });
  remark.id = known == task.remarks.end() ? cat('F', task.remarks.size() + 1) : known->id;
  remark.times = known == task.remarks.end() ? 1 : known->times + (known->attempt == attempt ? 0 : 1);
  remark.attempt = attempt;
  (known == task.remarks.end() ? task.remarks.emplace_back() : *known) = std::move(remark);
}

/// From lines such as "Criterion 2: open, because ...".
void file_open_criteria(Task& task, const Attempt& attempt) {
  for (const auto line : lines_of(attempt.seen.final_message)) {
    const auto words = split(lower(line), " \t*_-:.,()#`|[]");
    const auto named = std::ranges::find(words, "criterion");
    const auto number = words.end() - named > 2 ? parse_integer(named[1]).value_or(0) : 0;
    if (number < 1 || std::cmp_greater(number, task.spec.criteria.size())) continue;
    // Its own words may follow, so the ruling is the first such word: after the colon, if there is one there.
    static const Strings rulings{"met",   "open",    "unmet",     "unsatisfied", "failed",
                                 "fails", "missing", "satisfied", "done",        "ok"};
    const auto after_label = split(lower(line.substr(std::min(line.find(':'), line.size()))), " \t*_-:.,()#`|[]");
    const auto tail = std::ranges::find_first_of(after_label, rulings) == after_label.end()
                          ? Strings(named + 2, words.end())
                          : after_label;
    const auto ruling = std::ranges::find_first_of(tail, rulings);
    if (ruling == tail.end()) continue;
    const bool is_denied = ruling != tail.begin() && holds({"not", "partly", "partially", "fully"}, ruling[-1]) &&
                           (ruling[-1] != "fully" || holds(tail, "not"));
    if (holds({"met", "satisfied", "done", "ok"}, *ruling) && !is_denied) continue;
    file(task,
         {.severity = Severity::important,
          .title = cat("a criterion is not met: ", task.spec.criteria[static_cast<std::size_t>(number - 1)]),
          .detail = one_line(line, 1000),
          .open_in = attempt.stage},
         "", attempt.id);
  }
}

std::string why_no_approval(const Stage& stage, const Observation& seen) {
  const auto words = one_line(last_line(seen.final_message), 160);
  const auto said = words.empty() ? "it said nothing" : cat('"', words, '"');
  return cat("the ", stage.name, " gave no approval (", seen.ending == Ending::normal ? said : seen.detail, ')');
}

}  // namespace

void on(Turn& turn, const FindingFiled& event) {
  auto& task = turn.edit(event.task);
  if (!task.busy_with || !turn.state.attempts.contains(*task.busy_with)) return;
  auto remark = event.remark;
  remark.open_in = turn.state.attempts.at(*task.busy_with).stage;
  file(task, std::move(remark), event.same_as, *task.busy_with);
}

void keep_remark(Task& task, const Remark& remark) { file(task, remark, "", remark.attempt); }

void rule_on_verdict(Turn& turn, const Stage& stage, Attempt& attempt) {
  auto& task = turn.edit(attempt.task);
  const auto& pipeline = pipeline_of(turn.state.charter, task);
  if (judges_the_whole(pipeline, task)) file_open_criteria(task, attempt);
  const auto blocking = take_blocking_remarks(task, stage.name);
  const auto record = [&](bool passed, std::string doubt) {
    task.evidence.push_back(
        {stage.name, passed, task.work.tree, {}, attempt.id, std::move(doubt), attempt.asked_about});
  };
  if (blocking.empty() && has_claimed(stage, attempt)) {
    attempt.conclude(Outcome::done, "it approved");
    return record(true, "");
  }

  Strings titles;
  for (const auto& remark : blocking) titles.push_back(one_line(remark.title, 160));
  const auto why = blocking.empty() ? why_no_approval(stage, attempt.seen)
                                    : cat("the ", stage.name, " found: ", list_some(titles, 3));
  attempt.conclude(Outcome::work_failed, why);
  bool is_last_round = task.rounds_used(stage.name) >= stage.rounds;
  if (pipeline.corrections > 0) {
    const bool goes_on =
        !is_last_round &&
        (blocking.empty() ? may_try_again(turn, attempt.task, stage, why)
                          : route_remarks(turn, attempt.task, stage, blocking).size() < blocking.size());
    if (goes_on) return record(false, "");
    is_last_round = true;
  }
  const bool is_stuck =
      std::ranges::all_of(blocking, [](const Remark& remark) { return remark.times >= most_repeats; });
  const bool can_be_mended =
      !is_stuck && !is_last_round && !stage.findings_go_to.empty() && has_attempts_left(turn, task);
  // With no change there is nothing for a doubt to cling to: the claim that none was needed has simply failed.
  if (can_be_mended || (!task.has_change() && (attempt.seen.ending == Ending::normal || is_last_round))) {
    record(false, "");
    for (const auto& remark : blocking) add_finding(task, finding_from(remark, stage.name, stage.findings_go_to));
    const auto owner = blocking.empty() || blocking[0].owner.empty() ? stage.findings_go_to : blocking[0].owner;
    return send_back(turn, attempt.task, stage, {owner, why, keep_end(attempt.seen.final_message, 4000)});
  }
  if (!blocking.empty() && pipeline.repeats() && !task.carried.is_made) {
    record(false, "");
    return lose_the_round(turn, attempt.task, why);
  }
  // Asking again after a finding that nobody can mend would only be fishing for a yes.
  record(is_last_round || !blocking.empty(), why);
  turn.tell(task.spec.id, why);
}

std::vector<Remark> take_blocking_remarks(Task& task, const std::string& stage) {
  std::vector<Remark> found;
  for (auto& remark : task.remarks) {
    if (remark.open_in != stage) continue;
    remark.open_in.clear();
    if (remark.blocks()) found.push_back(remark);
  }
  return found;
}

Finding finding_from(const Remark& remark, const std::string& finder, const std::string& usual_owner) {
  return {remark.owner.empty() ? usual_owner : remark.owner,
          cat("the ", finder, " found (", name_of(remark.severity), remark.file.empty() ? "" : ", in ", remark.file,
              "): ", remark.title),
          remark.detail};
}

bool has_claimed(const Stage& stage, const Attempt& attempt) {
  return attempt.seen.ending == Ending::normal && !stage.claim.empty() &&
         last_line(attempt.seen.final_message) == stage.claim;
}

}  // namespace afk
