#include "report/pull_request.hpp"

#include "proof/inert.hpp"
#include "report/evidence.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

constexpr std::string_view part_begins = "<!-- afkd: begin -->";
constexpr std::string_view part_ends = "<!-- afkd: end -->";
// With six of them at most, a body stays under GitHub's 65,536 characters.
constexpr std::size_t longest_section = 8000;
constexpr std::size_t longest_cargo_text = 6 * longest_section;

std::string plain(std::string_view text) {
  std::string out;
  for (const char letter : inert(one_line(text, 1500)))
    out += std::string_view("\\`*_[]<>&|~$").contains(letter) ? cat('\\', letter) : cat(letter);
  return out;
}

/// Indented, which nothing inside can end.
std::string block(std::string_view text) {
  return trim(text).empty() ? "" : cat("    ", replace_all(inert(printable(trim(text))), "\n", "\n    "), "\n\n");
}

std::string bullets(const Strings& items) {
  std::string text;
  for (const auto& item : items) text += cat("- ", plain(item), '\n');
  return text;
}

std::string section(std::string_view heading, const std::string& body) {
  if (body.empty()) return "";
  return cat("### ", heading, "\n\n", shorten(body.substr(0, body.find_last_not_of('\n') + 1), longest_section),
             "\n\n");
}

std::string changes(const Task& task) {
  return cat(block(task.summary), block(join(task.work.log, "\n")),
             plain(cat(count_of(task.work.files.count, "file"), ": ", list_some(task.work.files.paths, 30))));
}

std::string evidence(const State& state, const Task& task) {
  const auto text = evidence_text(state, task);
  auto lines = split(text, "\n");
  const auto& carried = task.carried;
  if (carried.gated_tree == task.work.tree) lines.emplace_back("gate: passed on this tree, in an earlier session");
  if (carried.reviewed_tree == task.work.tree &&
      std::ranges::any_of(state.charter.pipeline.stages, &Stage::gives_verdict))
    lines.emplace_back("review: as given for this change in an earlier session");
  const auto& ci = task.publication.ci;
  if (task.publication.offered == task.work.commit && ci.is_final)
    lines.push_back(ci.state == CiState::absent ? "CI: none ran"
                                                : cat("CI: ", name_of(ci.state), " (", list_some(ci.names), ')'));
  return bullets(lines);
}

std::string decisions(const State& state, const Task& task) {
  Strings lines;
  for (const auto& entry : state.journal) {
    if (entry.task == task.spec.id) lines.push_back(cat(entry.title, ": ", entry.outcome, ' ', entry.rationale));
  }
  return bullets(lines);
}

std::string cost(const State& state, const Task& task) {
  double total = task.publication.earlier_cost_usd;
  int attempts = 0;
  for (const auto& other : state.tasks) {
    if (&other != &task && other.spec.parent != task.spec.id) continue;
    total += other.cost_usd;
    attempts += other.attempts;
  }
  return plain(cat(total > 0 ? dollars(total) : "No cost was reported", "; ",
                   count_of(static_cast<std::size_t>(attempts), "attempt"), " in session ", state.charter.id, '.'));
}

std::string last_failure(const Task& task) {
  return task.findings.empty() || !task.work.inspection.forbidden.empty()
             ? ""
             : block(keep_end(task.findings.back().detail, 4000));
}

std::string verdict(const Task& task) {
  if (!is_in_flight(task.state) && !is_delivered(task.state))
    return cat("**Handed back:** ", plain(task.reason), "\n\n", last_failure(task));
  const auto passed =
      plain(cat(join(task.gated_by, " and "), " passed on a clean checkout of ", short_commit(task.work.commit)));
  return cat(task.doubts.empty() ? "**Proven:** " : "**Unproven:** ", passed,
             task.doubts.empty() ? ".\n\n" : ", but see the doubts.\n\n");
}

std::string as_part(const std::string& text) { return cat(part_begins, "\n\n", text, part_ends); }

}  // namespace

std::string pull_title(const Task& task) { return inert(one_line(task.spec.title, 200)); }

std::string pull_body(const State& state, const Task& task, const std::vector<Footing>& footings) {
  auto text = task.spec.issue.number == 0 ? "" : cat("Closes #", task.spec.issue.number, ".\n\n");
  text += verdict(task);
  Strings under;
  for (const auto& footing : footings) under.push_back(cat('#', footing.number));
  if (!under.empty())
    text += cat("It builds on ", join(under, ", "), ". Merge ", under.size() > 1 ? "those" : "that",
                " first; `afkctl sync` then moves this one.\n\n");
  // Otherwise these would describe work that the pull request does not show.
  if (!is_in_flight(task.state) && task.work.commit != task.publication.offered)
    return as_part(text + section("Cost", cost(state, task)));
  return as_part(cat(text, section("Doubts", bullets(task.doubts)), section("What changed", changes(task)),
                     section("Evidence", evidence(state, task)), section("Decisions", decisions(state, task)),
                     section("Cost", cost(state, task))));
}

std::string pull_body(const State& state, const Cargo& cargo) {
  std::string text;
  for (const auto index : cargo.tasks) {
    if (text.size() > longest_cargo_text) break;
    const auto& task = state.tasks[index];
    text += cat("## ", plain(task.spec.title), "\n\n", verdict(task), section("What changed", changes(task)),
                section("Evidence", evidence(state, task)), section("Decisions", decisions(state, task)),
                section("Cost", cost(state, task)));
  }
  return as_part(shorten(text, longest_cargo_text) + "\n\n");
}

std::string with_part_replaced(const std::string& body, const std::string& part) {
  const auto begin = body.find(part_begins);
  const auto end = body.rfind(part_ends);
  if (begin == std::string::npos || end == std::string::npos || end < begin)
    return trim(body).empty() ? part : cat(body, "\n\n", part);
  return cat(body.substr(0, begin), part, body.substr(end + part_ends.size()));
}

bool is_up_for_review(const Task& task) {
  return is_delivered(task.state) && task.publication.number != 0 && task.publication.problem.empty() &&
         task.has_change();
}

std::string closing_comment(const State& state, const Task& task) {
  const auto& publication = task.publication;
  if (is_up_for_review(task)) return cat("afkd has since opened #", publication.number, " for this.");
  const auto again =
      publication.number != 0 ? "`afkctl sync --fresh`" : cat("`afkctl run --issues ", task.spec.issue.number, '`');
  std::string text;
  if (task.state == TaskState::unchanged) {
    text = cat(
        "**afkd changed nothing:** its agent found this already done, and the gate passes. Close it if you agree.\n\n",
        block(task.summary));
  } else if (is_delivered(task.state)) {
    text = cat("**The work is ", name_of(task.state), ", but is not published:** ", plain(publication.problem),
               "\n\nOnce that is mended, ", again, " publishes it without redoing it.\n\n");
  } else {
    text = cat("**afkd hands this back, ", name_of(task.state), ":** ", plain(task.reason), "\n\n",
               task.state == TaskState::failed ? last_failure(task) : "",
               publication.number != 0 ? cat("Review comments on #", publication.number,
                                             " become a further attempt. To try again as it is: ")
                                       : cat("To try again, add what is missing in a comment and label it ",
                                             plain(state.charter.settings.label), ", or run "),
               again, ".\n\n");
  }
  if (task.has_change()) text += cat("Its work is on the local branch ", plain(task.branch().name), ".\n\n");
  return text + cost(state, task);
}

}  // namespace afk
