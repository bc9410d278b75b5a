#include <algorithm>
#include <limits>
#include <map>

#include "common/error.hpp"
#include "intake/blockers.hpp"
#include "intake/forms.hpp"
#include "intake/record.hpp"
#include "intake/shared_context.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

/// Null when the map has none.
const Datum* task_array_in(const Datum& map) {
  for (const std::string_view name : {"userstories", "stories", "tasks", "features"}) {
    const auto* found = map.find({name});
    if (found != nullptr && found->is_list() && !found->items.empty()) return found;
  }
  return nullptr;
}

/// By its name, or by the keys of its first entry.
bool looks_like_tasks(const Datum& member) {
  if (member.is_map()) return std::ranges::any_of(member.items, looks_like_tasks);
  if (member.items.empty()) return false;
  const auto name = plain_key(member.key);
  const auto& first = member.items.front();
  return name.ends_with("tasks") || name.ends_with("stories") || holds({"backlog", "todo", "todos"}, name) ||
         first.find({"task", "story", "passes", "completed", "acceptancecriteria", "dependson", "verify"}) != nullptr ||
         (first.find({"title"}) != nullptr && first.find({"url", "link", "path"}) == nullptr);
}

/// Task Master keeps a list under each tag.
const Datum& chosen_tag(const Datum& root, const std::string& wanted, DraftList& list) {
  const auto* tags = root.find({"tags"});
  const auto& holder = tags != nullptr && tags->is_map() ? *tags : root;
  check_keys_differ(holder, list);
  std::vector<const Datum*> filled;
  Strings names;
  for (const auto& tag : holder.items) {
    if (!tag.is_map() || task_array_in(tag) == nullptr) continue;
    filled.push_back(&tag);
    names.push_back(one_line(tag.key, 60));
  }
  if (filled.empty()) {
    refuse(list.origin(root.line), ": the file holds no tasks. List them under \"tasks\" or \"userStories\".");
  }
  const auto name = wanted.empty() ? "master" : plain_key(wanted);
  auto chosen = std::ranges::find_if(filled, [&](const Datum* tag) { return tag->is_named(name); });
  if (wanted.empty() && filled.size() == 1) chosen = filled.begin();
  if (chosen == filled.end()) {
    refuse(list.origin(holder.line), ": its tasks are under the tags ", list_some(names), ". Name one, as in ",
           shell_quote(cat(list.source, '#', names.front())), '.');
  }
  for (const auto* tag : filled) {
    if (tag == *chosen || !wanted.empty()) continue;
    list.notices.push_back(cat(list.origin(tag->line), ": the tag ", in_quotes(tag->key),
                               " is left out. To run it, name ", shell_quote(cat(list.source, '#', one_line(tag->key))),
                               '.'));
  }
  return **chosen;
}

bool is_no_context(const Datum& member) {
  return is_task_array(member) || member.is_named("metadata") || member.is_named("branchname") ||
         member.is_named("$schema");
}

/// Each group waits for the whole of the one before. A task with no group is one of its own, and keeps its place
/// after the task above it.
void link_groups(const std::vector<std::optional<double>>& groups, DraftList& list) {
  std::map<std::pair<double, std::size_t>, std::vector<std::size_t>> members;
  double above = std::numeric_limits<double>::lowest();
  for (std::size_t at = 0; at < groups.size(); ++at) {
    above = groups[at].value_or(above);
    if (list.drafts[at].left_out.empty()) members[{above, groups[at] ? 0 : at + 1}].push_back(at);
  }
  const std::vector<std::size_t>* before = nullptr;
  for (const auto& [place, tasks] : members) {
    for (std::size_t at = 0; before != nullptr && at < tasks.size(); ++at) {
      for (const auto blocker : *before) list.add_blocker(tasks[at], blocker, Tie::order);
    }
    before = &tasks;
  }
}

/// A task with no priority keeps its place after the task above it, on which it may build.
void sort_by_priority(std::vector<Record>& records) {
  double above = std::numeric_limits<double>::lowest();
  for (auto& record : records) record.priority = above = record.priority.value_or(above);
  if (!std::ranges::is_sorted(records, {}, &Record::priority)) std::ranges::stable_sort(records, {}, &Record::priority);
}

/// "dependencies" that only names libraries declares none.
bool declares_edges(const std::vector<Draft>& drafts) {
  std::optional<TaskIndex> index;
  const auto is_about_tasks = [&](const Mention& mention) {
    if (mention.firm) return true;
    if (!index) index.emplace(drafts);
    const auto named = read_blockers(mention, *index);
    return named.none || !named.tasks.empty();
  };
  return std::ranges::any_of(drafts, [&](const Draft& draft) {
    return !draft.blocks.empty() || std::ranges::any_of(draft.mentions, is_about_tasks);
  });
}

void read_records(const Datum& array, const std::string& about, DraftList& list) {
  std::vector<Record> records;
  records.reserve(array.items.size());
  for (const auto& item : array.items) {
    if (item.is_empty()) {
      list.notices.push_back(cat(list.origin(item.line), ": an empty entry is left out."));
    } else {
      records.push_back(read_record(item, records.size() + 1, list));
    }
  }
  if (records.empty()) refuse(list.origin(array.line), ": the list holds no tasks.");
  const bool has_groups = std::ranges::any_of(records, [](const Record& record) { return record.group.has_value(); });
  const bool has_empty_edges = std::ranges::any_of(records, &Record::says_it_has_no_edges);
  if (!has_groups) sort_by_priority(records);

  SharedContext context(list, records.size());
  std::vector<std::optional<double>> groups;
  list.drafts.reserve(records.size());
  for (auto& record : records) {
    context.append_to(record.draft.spec.brief, {about});
    list.drafts.push_back(std::move(record.draft));
    groups.push_back(record.group);
  }
  list.ordered = !has_groups && !has_empty_edges && !declares_edges(list.drafts);
  if (has_groups) link_groups(groups, list);
}

}  // namespace

void read_record_list(const Datum& root, const std::string& tag, DraftList& list) {
  list.leaves_out_dependants = true;
  check_keys_differ(root, list);
  const bool has_tags = !root.is_list() && task_array_in(root) == nullptr;
  if (!has_tags && !tag.empty()) refuse(list.source, " has no tags, so remove #", one_line(tag), '.');
  if (root.is_list()) return read_records(root, "", list);

  const auto& holder = has_tags ? chosen_tag(root, tag, list) : root;
  check_keys_differ(holder, list);
  const auto& array = *task_array_in(holder);
  if (has_tags && array.is_named("tasks")) list.form = cat("Task Master's tag ", in_quotes(holder.key));
  if (array.is_named("userstories") || array.is_named("stories")) list.form = "the user stories of a PRD";
  for (const auto& other : holder.items) {
    // In YAML, such a key has usually lost its indentation.
    static const Strings of_a_task = split("verify completed passes dependson blockedby parallelgroup", " ");
    if (holds(of_a_task, plain_key(other.key)))
      list.notices.push_back(
          cat(list.origin(other.line), ": ", in_quotes(other.key), " is in no task, so it sets nothing."));
    if (&other == &array || other.items.empty() || (!is_task_array(other) && !looks_like_tasks(other))) continue;
    list.notices.push_back(cat(list.origin(other.line), ": ", in_quotes(other.key),
                               " is left out, because the tasks are ", in_quotes(array.key), '.'));
  }
  read_records(array, as_outline(holder, is_no_context), list);
}

}  // namespace afk
