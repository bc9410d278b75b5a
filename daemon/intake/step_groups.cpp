#include "intake/step_groups.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "intake/ids.hpp"

namespace afk {
namespace {

using GroupStart = TaskLines::Start;
constexpr std::size_t no_line = std::string::npos;

bool is_spec_kit_step(const Line& line) {
  static const RE2 step(R"(^[*_`\[]*[Tt]\d{3,}[a-z]?(?:[^\pL\pN]|$))");
  return is_box(line) && RE2::PartialMatch(line.text, step);
}

/// "3.1" of "Phase 3.1: Setup", or "" of "Final Phase: Polish". Nothing for any other line.
std::optional<std::string> phase_number(const Line& line) {
  static const RE2 phase(R"((?i)^\PL*(?:final\s+phase\b|phase\b\s*(\d+(?:\.\d+)*[a-z]?\b)?))");
  std::string number;
  return is_heading(line) && RE2::PartialMatch(line.text, phase, &number) ? std::optional(number) : std::nullopt;
}

/// The headings that have steps under them, at the first level that divides the steps.
std::set<std::size_t> headings_that_divide(const std::vector<Line>& lines) {
  for (int level = 1; level <= 4; ++level) {
    std::set<std::size_t> headings;
    auto heading = no_line;
    for (std::size_t at = 0; at < lines.size(); ++at) {
      if (is_heading(lines[at]) && lines[at].heading_level <= level) heading = at;
      if (heading != no_line && is_spec_kit_step(lines[at])) headings.insert(heading);
    }
    if (headings.size() > 1) return headings;
  }
  return {};
}

/// The innermost "Phase" heading above each box, and the nearest heading above a step that is in no phase.
std::set<std::size_t> phase_headings(const std::vector<Line>& lines) {
  std::set<std::size_t> headings;
  std::vector<std::size_t> above;
  bool has_phases = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (is_heading(lines[at])) {
      std::erase_if(above, [&](std::size_t open) { return lines[open].heading_level >= lines[at].heading_level; });
      above.push_back(at);
    }
    if (!is_box(lines[at]) || above.empty()) continue;
    const auto phase =
        std::find_if(above.rbegin(), above.rend(), [&](std::size_t open) { return phase_number(lines[open]); });
    const bool is_step = is_spec_kit_step(lines[at]);
    // "Phase 1 checklist" and "Phase dependencies" come after the work, and hold criteria.
    static const RE2 of_criteria(R"((?i)criteria|checklist|dependencies)");
    if (phase != above.rend() && (is_step || !RE2::PartialMatch(lines[*phase].text, of_criteria))) {
      headings.insert(*phase);
      has_phases = has_phases || is_step;
    } else if (is_step) {
      headings.insert(above.back());
    }
  }
  return has_phases ? headings : headings_that_divide(lines);
}

std::vector<Outline::Task> spec_kit_phases(const std::vector<Line>& lines) {
  const auto first_step = std::ranges::find_if(lines, is_spec_kit_step);
  if (first_step == lines.end()) return {};
  const auto headings = phase_headings(lines);
  if (headings.empty() || *headings.begin() > static_cast<std::size_t>(first_step - lines.begin())) return {};
  std::vector<Outline::Task> phases;
  std::set<std::string> numbers;
  for (const auto begin : headings) {
    TaskLines phase{GroupStart::heading, begin, begin + 1};
    for (; phase.end < lines.size() && !headings.contains(phase.end); ++phase.end) {
      const auto& line = lines[phase.end];
      if (is_heading(line) && line.heading_level <= lines[begin].heading_level) break;
      if (is_box(line)) phase.steps = std::min(phase.steps, phase.end);
    }
    auto number = phase_number(lines[begin]).value_or("");
    if (number.empty()) number = cat(phases.size() + 1);
    numbers.insert(number);
    phases.push_back({phase, std::move(number)});
  }
  for (std::size_t at = 0; numbers.size() < phases.size() && at < phases.size(); ++at) phases[at].id = cat(at + 1);
  return phases;
}

struct KiroStep {
  /// "2" and ".1" of step 2.1; `minor` is empty for a parent.
  std::string major;
  std::string minor;
};

std::optional<KiroStep> kiro_step(const Line& line) {
  static const RE2 numbered(R"(^(?:\\?\*\s+)?[*_]*(\d{1,6})(?:((?:\.\d+)+[a-z]?)\.?|\\?\.)[*_:]*\s)");
  KiroStep step;
  return is_box(line) && RE2::PartialMatch(line.text, numbered, &step.major, &step.minor) ? std::optional(step)
                                                                                          : std::nullopt;
}

/// Kiro writes "- [ ]* 2.2".
bool is_optional_step(const Line& line) { return line.source.contains("]* ") || line.source.contains("]\\* "); }

/// A checklist may number its boxes too, so more is needed: steps under a number, or Kiro's own lines.
bool is_kiro_list(const std::vector<Line>& lines) {
  static const RE2 kiro_line(R"((?i)^[_*](?:requirements|depends|boundary|leverage):)");
  std::size_t numbered = 0;
  std::size_t plain = 0;
  std::set<std::string> majors;
  bool has_signs = false;
  for (const auto& line : lines) {
    if (const auto step = kiro_step(line)) {
      ++numbered;
      const bool is_repeat = !majors.insert(step->major).second;
      has_signs = has_signs || (is_repeat && !step->minor.empty());
    } else if (is_box(line) && line.depth == 1) {
      ++plain;
    } else if (numbered > 0 && !has_signs) {
      has_signs = RE2::PartialMatch(line.text, kiro_line);
    }
  }
  return has_signs && numbered > plain;
}

bool is_heading_of(const Line& line, const std::string& major) {
  static const RE2 numbered(R"((?i)^[^\pL\pN]*(?:\pL+\s+)?(\d+)(?:[.:)]?\s|[.:)]?$))");
  std::string number;
  return RE2::PartialMatch(line.text, numbered, &number) && number == major;
}

std::vector<Outline::Task> kiro_parents(const std::vector<Line>& lines) {
  if (!is_kiro_list(lines)) return {};
  std::vector<Outline::Task> parents;
  auto heading = no_line;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (is_heading(lines[at])) heading = at;
    const auto step = kiro_step(lines[at]);
    if (!step || (!parents.empty() && at < parents.back().lines.end)) continue;
    const auto end = lines[at].item_end;
    if (!parents.empty() && parents.back().id == step->major && !step->minor.empty()) {
      parents.back().lines.end = end;
    } else if (heading != no_line && !step->minor.empty() && is_heading_of(lines[heading], step->major)) {
      parents.push_back({{GroupStart::heading, heading, end, at}, step->major});
    } else {
      parents.push_back({{GroupStart::box, at, end}, step->major});
    }
    heading = no_line;
  }
  for (auto& [task, id, section, optional] : parents) {
    if (task.start != GroupStart::box) continue;
    // Without a parent, the first box is a step like the others.
    const bool has_parent = kiro_step(lines[task.begin])->minor.empty();
    for (task.steps = task.begin + 1; has_parent && task.steps < task.end && !kiro_step(lines[task.steps]);)
      ++task.steps;
  }
  return parents;
}

void read_ticks(const Markdown& file, TaskLines task, Draft& draft, Strings& notices) {
  const auto& lines = file.lines();
  const auto step = kiro_step(lines[task.begin]);
  const bool has_parent = step && step->minor.empty();
  if (has_parent && is_optional_step(lines[task.begin]) && !draft.spec.done) draft.left_out = "it is marked optional";
  std::size_t open = 0;
  std::size_t ticked = 0;
  bool has_optional = false;
  for (auto at = has_parent ? task.steps : task.begin; at < task.end; ++at) {
    if (!is_box(lines[at])) continue;
    has_optional = has_optional || is_optional_step(lines[at]);
    if (lines[at].box == Box::ticked) ++ticked;
    if (lines[at].box != Box::ticked && !is_optional_step(lines[at])) ++open;
  }
  const bool says_done = draft.spec.done && (has_parent || !step);
  if (says_done && open > 0) {
    notices.push_back(cat(draft.spec.origin, ": it is marked done, but has open steps, so it is still to do."));
  }
  draft.spec.done = open == 0 && (says_done || ticked > 0);
  if (open + ticked > 0) {
    draft.spec.brief += cat("\n\nDo all the open steps above, in order. Only the end result has to pass the gate.",
                            has_optional ? " Those marked [ ]* are optional." : "");
  }
}

/// "_Depends: 1.1, 2_" names steps; the task waits for their parents.
void read_depends_lines(const Markdown& file, const Outline::Task& task, Draft& draft) {
  static const RE2 depends(R"((?i)(?:^|\s)[_*]+depends(?: on)?:[_*]*\s*([^_]*))");
  static const RE2 step(R"((?:^|,|、|\band\b)\s*(\d+)(?:\.\d+)*(?:\s*[-–]\s*(\d+))?)");
  for (auto at = task.lines.begin; at < task.lines.end; ++at) {
    if (const auto own = kiro_step(file.lines()[at])) draft.aliases.push_back(own->major + own->minor);
    std::string names;
    if (!RE2::PartialMatch(file.lines()[at].text, depends, &names)) continue;
    if (at < task.lines.steps) {
      std::erase_if(draft.mentions, [&](const Mention& general) { return general.origin == file.origin(at); });
    }
    re2::StringPiece rest(names);
    for (std::string first, last; RE2::FindAndConsume(&rest, step, &first, &last);) {
      for (const auto& id : {first, last}) {
        if (!id.empty() && id != task.id) draft.mentions.push_back({id, file.origin(at)});
      }
    }
  }
}

}  // namespace

StepGroups step_groups_of(const Markdown& file) {
  if (has_task_headings(file)) return {};
  if (auto phases = spec_kit_phases(file.lines()); !phases.empty()) {
    return {"spec-kit's tasks, one for each phase", std::move(phases)};
  }
  return {"Kiro's tasks, one for each parent", kiro_parents(file.lines())};
}

void read_steps(const Markdown& file, const StepGroups& groups, DraftList& list) {
  list.leaves_out_dependants = true;
  std::optional<std::size_t> previous;
  for (std::size_t at = 0; at < groups.tasks.size(); ++at) {
    auto& draft = list.drafts[at];
    if (!draft.left_out.empty()) continue;
    const auto& task = groups.tasks[at];
    // In both forms the order is binding, and what a step names only adds to it.
    if (task.lines.start == GroupStart::heading) draft.mentions.clear();
    read_depends_lines(file, task, draft);
    read_ticks(file, task.lines, draft, list.notices);
    auto& title = draft.spec.title;
    title = std::string(without_number(std::string_view(title).substr(title.starts_with("* ") ? 2 : 0), task.id));
    if (!draft.left_out.empty()) continue;
    if (previous) list.add_blocker(at, *previous, Tie::order);
    previous = at;
  }
}

}  // namespace afk
