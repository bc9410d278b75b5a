#include "intake/record.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "common/error.hpp"
#include "intake/blockers.hpp"
#include "intake/ids.hpp"
#include "intake/near_labels.hpp"
#include "intake/source_text.hpp"
#include "intake/statuses.hpp"
#include "intake/task_options.hpp"
#include "intake/verify_command.hpp"

namespace afk {
namespace {

/// What a key is for. Any key that is not listed is part of the task's wording.
enum class KeyUse : std::uint8_t {
  wording,
  criteria,
  /// Agents and tools add to these as they work: they are in the brief, and do not make it another task.
  remark,
  bookkeeping,
  done,
  blockers,
  blocks,
  priority,
  group,
};

KeyUse use_of_key(const Datum& member) {
  static const auto uses = [] {
    std::unordered_map<std::string, KeyUse> table;
    for (const auto& [use, keys] : std::initializer_list<std::pair<KeyUse, std::string_view>>{
             {KeyUse::criteria, "acceptancecriteria acceptance criteria steps"},
             {KeyUse::remark, "notes completionnotes comments"},
             {KeyUse::bookkeeping,
              "id storyid taskid status state labels tags owner assignee attempts retries inprogress parentid "
              "complexity recommendedsubtasks expansionprompt created updated createdat updatedat startedat "
              "completedat closedat createdby"},
             {KeyUse::done, "passes passed complete completed done"},
             {KeyUse::blockers,
              "dependson blockedby dependencies dependency depends deps blockers blocker prerequisites"},
             {KeyUse::blocks, "blocks"},
             {KeyUse::priority, "priority"},
             {KeyUse::group, "parallelgroup"}}) {
      for (auto& key : split(keys, " ")) table.emplace(std::move(key), use);
    }
    return table;
  }();
  const auto found = uses.find(plain_key(member.key));
  return found == uses.end() ? KeyUse::wording : found->second;
}

bool only_tracks(const Datum& member) { return use_of_key(member) > KeyUse::criteria; }

/// "testStrategy" and "test_strategy" give "Test strategy".
std::string heading_for_key(std::string_view key) {
  std::string heading;
  for (std::size_t at = 0; at < key.size(); ++at) {
    const bool starts_word = at > 0 && key[at] >= 'A' && key[at] <= 'Z' && key[at - 1] >= 'a' && key[at - 1] <= 'z';
    if (starts_word) heading += ' ';
    heading += key[at] == '_' || key[at] == '-' ? ' ' : key[at];
  }
  return heading.empty() ? heading : upper(heading.substr(0, 1)) + lower(heading.substr(1));
}

class RecordReader {
 public:
  RecordReader(const Datum& datum, DraftList& list)
      : datum_(datum), list_(list), spec_(record_.draft.spec), options_(record_.draft, list.notices) {}

  Record read(std::size_t position) && {
    spec_.origin = list_.origin(datum_.line);
    if (datum_.is_list()) refuse(spec_.origin, ": a task must be a text or have keys, and this is a list.");
    check_keys_differ(datum_, list_);
    spec_.id = datum_.text_at({"id", "storyid", "taskid"});
    if (spec_.id.empty()) spec_.id = cat(position);
    read_title();
    for (const auto& member : datum_.items) {
      if (&member != title_) read_member(member);
    }
    std::ranges::sort(wording_);
    for (const auto& text : wording_) spec_.identity.append("\n").append(text);
    read_progress();
    for (const auto& member : datum_.items) notice_labelled_lines(member);
    if (record_.draft.mentions.empty() && !labelled_line(spec_.title) && has_buried_blockers(spec_.title))
      notice_buried_blockers(spec_.title, cat(spec_.origin, ": ", advice_for_key(spec_.title, Label::blocked_by)),
                             record_.draft, list_.notices);
    if (spec_.title.empty() && !spec_.done) {
      refuse(spec_.origin, ": this task has no text. Give it a \"title\" or a \"description\".");
    }
    check_brief_size(spec_.brief.size(), spec_.origin);
    return std::move(record_);
  }

 private:
  [[nodiscard]] std::string origin_of(const Datum& datum) const { return list_.origin(datum.line); }

  void read_title() {
    for (const std::string_view name : {"title", "name", "summary", "task", "story", "description", "prompt"}) {
      title_ = datum_.find({name});
      if (title_ != nullptr && !title_->text.empty()) break;
    }
    spec_.brief = spec_.identity = title_ == nullptr ? datum_.text : title_->text;
    spec_.title = one_line(first_line(spec_.brief));
  }

  void read_member(const Datum& member) {
    const auto use = use_of_key(member);
    switch (use) {
      case KeyUse::blockers:
        return read_names(member, record_.draft.mentions);
      case KeyUse::blocks:
        return read_names(member, record_.draft.blocks);
      case KeyUse::priority:
        return read_priority(member);
      case KeyUse::group:
        return read_group(member);
      case KeyUse::bookkeeping:
      case KeyUse::done:
        return;
      case KeyUse::criteria:
        read_criteria(member);
        break;
      case KeyUse::wording:
        read_option(member);
        break;
      case KeyUse::remark:
        break;
    }
    if (member.is_empty()) return;
    const auto heading = member.is_named("description") ? "" : cat("### ", heading_for_key(member.key), "\n\n");
    spec_.brief += cat("\n\n", heading, as_outline(member));
    if (use != KeyUse::remark) wording_.push_back(as_outline(member, only_tracks));
    if (member.is_named("subtasks")) name_subtasks(member);
    // A task may well list the features that it brings.
    if (is_task_array(member) && (!member.is_named("features") || member.items.front().is_map())) {
      list_.notices.push_back(cat(origin_of(member), ": ", in_quotes(member.key),
                                  " is inside a task, so it is only part of that task's text."));
    }
  }

  void read_criteria(const Datum& member) {
    for (const auto& item : each_value(member)) {
      const auto text = item.is_map() ? as_outline(item, only_tracks) : item.text;
      for (const auto line : member.is_list() ? std::vector<std::string_view>{text} : lines_of(text)) {
        if (!trim(line).empty() && spec_.criteria.size() < most_criteria) spec_.criteria.push_back(one_line(line, 300));
      }
    }
  }

  /// Other tasks may wait for "3.2", which is delivered with 3.
  void name_subtasks(const Datum& subtasks) {
    for (const auto& subtask : subtasks.items) {
      const auto id = subtask.text_at({"id"});
      if (!id.empty()) record_.draft.aliases.push_back(leading_digits(id) == id ? cat(spec_.id, '.', id) : id);
    }
  }

  /// "Blocked by:" and "Verify:" in a description, unless a key says the same.
  void notice_labelled_lines(const Datum& member) {
    if (use_of_key(member) != KeyUse::wording || label_named(member.key) || member.is_named("teststrategy")) return;
    for (const auto text : lines_of(member.text)) {
      const auto line = labelled_line(text.substr(std::min(text.find_first_not_of(" \t-+#"), text.size())));
      if (!line) continue;
      const bool names_tasks = line->label == Label::blocked_by
                                   ? line->value.empty() || !says_none(line->value)
                                   : line->label == Label::dependencies && starts_with_reference(line->value);
      const auto is_another_command = [&] {
        const auto command = capture([&] { return verify_command(line->value, ""); });
        return command ? *command != spec_.verify : line->value.starts_with('`');
      };
      if (names_tasks ? line->value.empty() || !std::ranges::equal(split(line->value, " ,#."), record_.draft.mentions,
                                                                   {}, {}, &Mention::text)
                      : line->label == Label::verify && !line->value.empty() && is_another_command()) {
        list_.notices.push_back(
            cat(origin_of(member), ": in ", in_quotes(member.key), ", ", advice_for_key(trim(text), line->label)));
        return;
      }
    }
  }

  void notice_misplaced_keys(const Datum& extras, const std::string& parent) {
    for (const auto& inner : extras.items) {
      if (inner.is_empty() || datum_.find({plain_key(inner.key)}) != nullptr) continue;
      const auto& value = each_value(inner).front();
      if (use_of_key(inner) > KeyUse::done || is_misplaced_key(inner.key, value.items.empty() ? value.text : "{"))
        list_.notices.push_back(cat(origin_of(inner), ": ", advice_for_misplaced_key(inner.key, parent)));
    }
  }

  void notice_near_key(const Datum& member) {
    if (is_key_for_extras(member.key)) {
      for (const auto& extras : each_value(member)) notice_misplaced_keys(extras, member.key);
    }
    const auto label = label_like(member.key);
    if (!label || member.is_empty() || label == Label::agent || label == Label::model || label == Label::effort) return;
    const auto value = each_value(member).front().text;
    const bool may_be_meant = member.is_map() || label == Label::verify ||
                              (names_blockers(*label) ? !value.contains(' ') : is_telling_value(*label, value));
    if (may_be_meant) list_.notices.push_back(cat(origin_of(member), ": ", advice_for_key(member.key, *label)));
  }

  /// Other tools use these keys for prose too, so a lone value is weighed as a line of Markdown is.
  void read_option(const Datum& member) {
    const auto label = label_named(member.key);
    if (!label || names_blockers(*label) || member.is_map()) return notice_near_key(member);
    if (!member.is_list()) return options_.read_line({*label, member.text}, origin_of(member));
    Strings values;
    for (const auto& item : member.items) {
      if (item.text.empty()) refuse(origin_of(item), ": ", in_quotes(member.key), " must list plain values.");
      values.push_back(label == Label::verify ? verify_command(item.text, origin_of(item)) : item.text);
    }
    if (label == Label::verify) return options_.read_value(*label, all_commands(values), origin_of(member));
    for (const auto& value : values) options_.read_value(*label, value, origin_of(member));
  }

  void read_names(const Datum& member, std::vector<Mention>& mentions) {
    const bool may_be_libraries = !member.is_named("blocks") && label_named(member.key) != Label::blocked_by;
    record_.says_it_has_no_edges = record_.says_it_has_no_edges || member.is_empty();
    Strings prose;
    for (const auto& item : each_value(member)) {
      auto name = item.is_map() ? item.text_at({"id", "taskid", "storyid"}) : item.text;
      if (name.empty() && !item.is_empty()) {
        refuse(origin_of(item), ": ", in_quotes(member.key), " must list the ids of tasks.");
      }
      static const RE2 like_an_id(R"(\pL*[-_#]?\d+(?:[.-]\d+)*\pL?)");
      const bool firm = !may_be_libraries || RE2::FullMatch(name, like_an_id);
      if (!firm && !name.empty()) prose.push_back(name);
      if (!name.empty()) mentions.push_back({std::move(name), origin_of(item), firm});
    }
    if (!prose.empty()) spec_.brief += cat("\n\n", heading_for_key(member.key), ": ", join(prose, ", "));
  }

  void read_priority(const Datum& member) {
    static const std::map<std::string, double> words{{"critical", 0}, {"urgent", 0}, {"highest", 0}, {"high", 1},
                                                     {"must", 1},     {"medium", 2}, {"normal", 2},  {"should", 2},
                                                     {"low", 3},      {"could", 3},  {"lowest", 4}};
    const auto word = lower(member.text);
    const auto found = words.find(word);
    record_.priority = found != words.end() ? found->second : parse_decimal(word.substr(word.starts_with('p') ? 1 : 0));
    if (!record_.priority && !member.is_empty()) {
      list_.notices.push_back(cat(origin_of(member), ": the priority ", in_quotes(member.text),
                                  " is no number, nor critical, high, medium or low, so it is ignored."));
    }
  }

  void read_group(const Datum& member) {
    record_.group = parse_decimal(member.text);
    if (!record_.group && !member.is_empty()) {
      refuse(origin_of(member), ": ", member.key, " is ", in_quotes(member.text), ". Write a number.");
    }
  }

  /// Tools set the flag and leave the status as it was, so the flag wins.
  void read_progress() {
    const auto* status = datum_.find({"status", "state"});
    if (status != nullptr) options_.read_value(Label::status, status->text, origin_of(*status));
    if (status != nullptr && !status->items.empty())
      list_.notices.push_back(cat(origin_of(*status), ": ", advice_for_key(status->key, Label::status)));
    const Datum* first = nullptr;
    for (const auto& flag : datum_.items) {
      if (use_of_key(flag) != KeyUse::done || flag.is_empty()) continue;
      const auto is_done = truth_of(flag.text);
      if (!is_done) refuse(origin_of(flag), ": ", flag.key, " is ", in_quotes(flag.text), ". Write true or false.");
      if (first != nullptr && is_done != spec_.done) {
        refuse(origin_of(flag), ": ", flag.key, " contradicts ", first->key, ". Keep one of them.");
      }
      if (first == nullptr && status != nullptr && !status->text.empty() && is_done != spec_.done) {
        list_.notices.push_back(cat(origin_of(flag), ": ", flag.key, " and the status disagree, so the task counts as ",
                                    *is_done ? "done." : "not done."));
      }
      first = &flag;
      spec_.done = *is_done;
    }
  }

  const Datum& datum_;
  DraftList& list_;
  Record record_;
  TaskSpec& spec_;
  TaskOptions options_;
  const Datum* title_ = nullptr;
  /// Sorted in the end, since a tool may save the keys in any order.
  Strings wording_;
};

}  // namespace

Record read_record(const Datum& datum, std::size_t position, DraftList& list) {
  return RecordReader(datum, list).read(position);
}

bool is_task_array(const Datum& member) {
  return member.is_list() && (member.is_named("userstories") || member.is_named("stories") ||
                              member.is_named("tasks") || member.is_named("features"));
}

void check_keys_differ(const Datum& map, const DraftList& list) {
  if (!map.is_map()) return;
  std::unordered_set<std::string> seen;
  for (const auto& member : map.items) {
    if (seen.insert(plain_key(member.key)).second || member.key.starts_with("//")) continue;
    refuse(list.origin(member.line), ": the key ", in_quotes(member.key), " is there twice. Keep one of them.");
  }
}

}  // namespace afk
