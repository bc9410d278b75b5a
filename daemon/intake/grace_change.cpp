#include <re2/re2.h>

#include <algorithm>

#include "common/error.hpp"
#include "intake/forms.hpp"
#include "intake/globs.hpp"
#include "intake/grace_modules.hpp"
#include "intake/near_labels.hpp"
#include "intake/shared_context.hpp"
#include "intake/source_text.hpp"
#include "intake/task_options.hpp"
#include "intake/verify_command.hpp"

namespace afk {
namespace {

constexpr std::size_t most_scope_copies = 2'000'000;

bool is_change_task(const Datum& element) {
  static const RE2 name(R"((?i)T-\d.*)");
  return element.is_map() && RE2::FullMatch(element.key, name);
}

bool only_places_change_task(const Datum& member) {
  return names_grace_dependencies(member) || member.is_named("status");
}
bool is_no_change_context(const Datum& member) {
  return member.is_named("implementationplan") || member.is_named("observedwritescope");
}

void collect_commands(const Datum& element, Strings& commands) {
  for (const auto& item : element.items) {
    if (item.is_named("command") && !item.text.empty()) commands.push_back(item.text);
    collect_commands(item, commands);
  }
}

void read_change_member(const Datum& member, Draft& draft, Strings& commands, DraftList& list) {
  const auto origin = list.origin(member.line);
  if (member.is_named("status")) TaskOptions(draft, list.notices).read_value(Label::status, member.text, origin);
  if (names_grace_dependencies(member)) {
    list.ordered = false;
    // People write T-001, <Task>T-001</Task> and <T-001/>.
    if (!member.text.empty()) draft.mentions.push_back({replace_all(member.text, "\n", ", "), origin});
    for (const auto& item : member.items) draft.mentions.push_back({item.text.empty() ? item.key : item.text, origin});
  }
  if (member.is_named("verification") && !member.is_empty()) {
    const auto before = commands.size();
    collect_commands(member, commands);
    if (commands.size() == before) {
      list.notices.push_back(cat(origin, ": this <Verification> of ", draft.spec.id,
                                 " runs nothing. Put each command in a <Command> inside it."));
    }
  }
  if (!member.is_named("verification") &&
      (member.is_named("command") || label_like(member.key) == Label::verify || member.find({"command"}) != nullptr)) {
    list.notices.push_back(cat(origin, ": this command is not run, because it is outside <Verification>."));
  }
  for (const auto& item : member.items) {
    if (item.text.empty()) continue;
    if (member.is_named("acceptancecriteria") && draft.spec.criteria.size() < most_criteria) {
      draft.spec.criteria.push_back(one_line(item.text, 300));
    }
  }
}

Draft read_change_task(const Datum& element, const std::string& change, DraftList& list) {
  const auto text = as_outline(element, only_places_change_task);
  Draft draft{.spec = {.id = element.key,
                       .title = one_line(element.text_at({"title"})),
                       .brief = cat(text, "\n\nThis is a task of the GRACE change ", change, ", planned in ",
                                    list.source, ". Read the spec.xml beside it. ", grace_rules),
                       .identity = cat(change, '\n', text),
                       .origin = list.origin(element.line)}};
  if (draft.spec.title.empty()) refuse(draft.spec.origin, ": <", element.key, "> has no <Title>.");
  check_brief_size(draft.spec.brief.size(), draft.spec.origin);
  notice_near_status(element, list);
  notice_near_dependencies(element, list);
  Strings commands;
  for (const auto& member : element.items) read_change_member(member, draft, commands, list);
  draft.spec.verify = all_commands(commands);
  return draft;
}

Strings write_scope_of(const Datum& change, DraftList& list) {
  Strings scope;
  for (const auto& section : change.items) {
    if (!section.is_named("observedwritescope")) continue;
    for (const auto& entry : section.items) {
      if (!entry.text.empty() && !entry.is_named("none")) add_glob(scope, entry.text, list.origin(entry.line));
    }
  }
  if (scope.empty()) {
    list.notices.push_back(
        cat(list.origin(change.line), ": its tasks may write anywhere, because <ObservedWriteScope> gives no path."));
  }
  return scope;
}

}  // namespace

void read_grace_change(const Datum& root, DraftList& list) {
  list.form = "a GRACE change plan";
  list.ordered = true;
  list.leaves_out_dependants = true;
  if (const auto status = root.text_at({"status"}); lower(status) != "approved") {
    refuse(list.origin(root.line), ": the plan's status is ", in_quotes(status), ", and only \"approved\" may be run.");
  }
  const auto has_plan = [](const Datum& element) { return element.find({"implementationplan"}) != nullptr; };
  const auto wrapper = std::ranges::find_if(root.items, has_plan);
  if (std::ranges::count_if(root.items, has_plan) > 1) {
    refuse(list.origin(root.line), ": the file holds several changes. Give each a plan.xml of its own.");
  }
  const auto& change = wrapper == root.items.end() ? root : *wrapper;
  for (const auto& section : change.items) {
    if (!section.is_named("implementationplan")) continue;
    for (const auto& element : section.items) {
      if (is_change_task(element)) {
        check_task_count(list.drafts.size() + 1, list.origin(element.line));
        list.drafts.push_back(read_change_task(element, change.key, list));
      } else if (element.is_map()) {
        list.notices.push_back(
            cat(list.origin(element.line), ": <", element.key, "> is left out, because it is no <T-NNN>."));
      }
    }
  }
  if (list.drafts.empty()) {
    refuse(list.origin(change.line), ": the file holds no tasks. A change has them at <ImplementationPlan><T-001>.");
  }

  const auto scope = write_scope_of(change, list);
  if (scope.size() * list.drafts.size() > most_scope_copies) {
    refuse(list.origin(change.line), ": the tasks have over 2,000,000 paths in all. Use globs, or split the change.");
  }
  const auto about = as_outline(change, is_no_change_context);
  SharedContext context(list, list.drafts.size());
  for (auto& draft : list.drafts) {
    draft.spec.scope = scope;
    context.append_to(draft.spec.brief, {about});
  }
}

}  // namespace afk
