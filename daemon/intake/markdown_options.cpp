#include "intake/markdown_options.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "intake/blockers.hpp"
#include "intake/ids.hpp"
#include "intake/near_labels.hpp"
#include "intake/source_text.hpp"
#include "intake/statuses.hpp"
#include "intake/task_options.hpp"

namespace afk {
namespace {

bool is_fence(std::string_view line) { return line.starts_with("```") || line.starts_with("~~~"); }

class OptionReader {
 public:
  OptionReader(const Markdown& file, TaskLines task, Draft& draft, Strings& notices)
      : file_(file),
        lines_(file.lines()),
        task_(task),
        draft_(draft),
        notices_(notices),
        options_(draft, notices),
        tracking_(task.end - task.begin) {}

  std::vector<bool> read() && {
    auto at = task_.begin + 1;
    if (task_.start == TaskLines::Start::file) {
      at = file_.front_matter().end;
      track(0, at);
      for (const auto& field : file_.front_matter().fields) read_field(field);
    }
    if (task_.start != TaskLines::Start::file) notice_near_label(task_.begin, true);
    while (at < task_.end) at = read_line(at);
    return std::move(tracking_);
  }

 private:
  void track(std::size_t begin, std::size_t end, bool tracking = true) {
    for (auto at = begin; at < end; ++at) tracking_[at - task_.begin] = tracking;
  }

  void notice(std::size_t at, std::string_view text) { notices_.push_back(cat(file_.origin(at), ": ", text)); }

  void notice_buried(std::size_t at) {
    notice_buried_blockers(lines_[at].text, cat(file_.origin(at), ": ", advice_for_buried_blockers), draft_, notices_);
  }

  void notice_no_value(std::size_t at) {
    notice(at, cat(in_quotes(lines_[at].text), " has no value on its line, so what follows is read as prose."));
  }

  [[nodiscard]] std::size_t next_filled(std::size_t at) const {
    while (at < task_.end && (lines_[at].is_blank() || lines_[at].is_markup)) ++at;
    return at;
  }

  [[nodiscard]] bool is_unlabelled_prose(std::size_t at) const {
    return at < task_.end && lines_[at].block == Block::prose && !labelled_line(lines_[at].text);
  }

  [[nodiscard]] bool continues_paragraph(std::size_t at) const {
    return is_unlabelled_prose(at) && !lines_[at].starts_block;
  }

  void read_field(const FrontMatter::Field& field) {
    static const RE2 bookkeeping(R"((?i)id|number|order|ordinal|priority|assignees?|labels|title|)"
                                 R"((?:created|updated|completed|closed)(?:[_-]?(?:at|date|on))?)");
    const auto label = label_named(field.key);
    const auto origin = file_.origin(field.begin);
    if (lower(field.key) == "id") draft_.aliases.append_range(field.values);
    const bool tracks =
        label ? names_blockers(*label) || label == Label::status : RE2::FullMatch(field.key, bookkeeping);
    if (!tracks) track(field.begin, field.end, false);
    for (const auto& inner : field.extras) {
      if ((inner.nested || !inner.values.empty()) &&
          is_misplaced_key(inner.key, inner.nested ? "{" : inner.values.front()))
        notice(inner.begin, advice_for_misplaced_key(inner.key, field.key));
    }
    if (!label) {
      const auto near = label_like(field.key);
      if (near && !field.values.empty() && (near == Label::verify || is_telling_value(*near, field.values.front())))
        notice(field.begin, advice_for_key(field.key, *near));
      return;
    }

    const bool takes_list = names_blockers(*label) || label == Label::scope;
    if (field.nested || (field.values.size() > 1 && !takes_list)) {
      refuse(origin, ": ", in_quotes(field.key), " must be ", takes_list ? "a value or a flat list." : "one value.");
    }
    if (names_blockers(*label) && field.values.empty()) draft_.mentions.push_back({"none", origin});
    for (const auto& value : field.values) options_.read_value(*label, value, origin);
  }

  void notice_if_labelled(std::size_t at) {
    const auto source = lines_[at].source;
    const auto labelled = labelled_line(source.substr(std::min(source.find_first_not_of(" \t-+"), source.size())));
    if (!labelled || std::exchange(has_hidden_label_, true)) return;
    notice(at,
           "this line is inside code or HTML, so it sets nothing. If it should, indent it less, or close the fence, "
           "comment or tag above it.");
  }

  /// `is_taken`: the start of the line has been read, or is a criterion.
  void notice_near_label(std::size_t at, bool is_taken) {
    static const RE2 alone(R"(\PL*(\pL+(?:[ _-]\pL+)?)\PL*)");
    static const RE2 verify_without_colon(R"((?i)[*_]*verify(?: with| by running| using)?[*_]*\s+`[^`]+`\.?)");
    static const RE2 verify_in_mid_line(R"((?i)^(?:[^`]|`[^`]*`)*\S\s+[*_]*verify[*_]*:[*_]*\s*`[^`]+`)");
    const auto text = lines_[at].text;
    if (lines_[at].quoted) return;
    auto label = near_label_in(text, is_taken);
    if (!is_taken && RE2::FullMatch(text, verify_without_colon)) label = Label::verify;
    if (!label && RE2::PartialMatch(text, verify_in_mid_line)) label = Label::verify;
    if (std::string name; !label && !is_taken && text.size() < 40 && RE2::FullMatch(text, alone, &name)) {
      const auto below = next_filled(at + 1);
      const auto near = below < task_.end && lines_[at].heading_level != 1 ? label_like(name) : std::nullopt;
      const bool is_command = near == Label::verify && lines_[below].block == Block::code;
      if (is_command || (near && is_telling_value(*near, lines_[below].text))) label = near;
    }
    // These are read as part of a title, or have a notice of their own.
    if (label && names_blockers(*label) && has_buried_blockers(text)) return;
    if (label) notice(at, advice_for_line(*label));
  }

  /// This and the other readers return the position of the first line that they have not dealt with.
  std::size_t read_line(std::size_t at) {
    const auto& line = lines_[at];
    if (line.may_be_hidden) notice_if_labelled(at);
    if (line.text.empty()) return at + 1;
    if (line.block == Block::heading) return line.quoted ? at + 1 : read_heading(at);
    const auto labelled = labelled_line(line.text);
    if (labelled && line.quoted) {
      notice(at, "a quoted line sets nothing. Remove the \">\" or the tags around it if it should.");
      return at + 1;
    }
    if (labelled && names_blockers(labelled->label)) return read_blocker_line(at, *labelled);
    if (has_buried_blockers(line.text)) {
      notice_buried(at);
    } else {
      notice_near_label(at, labelled || line.box != Box::none);
    }
    // "- [ ] Verify: totals add up" is a criterion, and "Status: 404" is part of the work.
    if (!labelled || line.box != Box::none) return at + 1;
    if (labelled->label == Label::status) {
      if (leading_digits(labelled->value).size() == 3 && !labelled->value.contains('%')) return at + 1;
      track(at, at + 1);
    }
    if (labelled->value.empty()) return read_value_below(at, labelled->label);
    return read_wrapped_value(at, *labelled);
  }

  std::size_t read_wrapped_value(std::size_t at, const Labelled& line) {
    static const RE2 more_shell(R"(^(?:&&|\|\||--\w|\|[^|]*$))");
    std::string value(line.value);
    auto end = at + 1;
    while (line.label == Label::scope && value.ends_with(',') && continues_paragraph(end)) value += lines_[end++].text;
    if (line.label == Label::verify && continues_paragraph(end) && RE2::PartialMatch(lines_[end].text, more_shell))
      refuse(file_.origin(end), ": Verify is ambiguous: this may be more of its command. Put all of it on one line.");
    options_.read_line({line.label, value}, file_.origin(at));
    return end;
  }

  std::size_t read_heading(std::size_t at) {
    const auto alone = label_named(lines_[at].text);
    if (alone && names_blockers(*alone)) return read_blocker_section(at, *alone == Label::blocked_by);
    if (alone == Label::status) return read_value_below(at, Label::status);
    const auto labelled = labelled_line(lines_[at].text);
    const bool is_title =
        task_.start == TaskLines::Start::file && !std::exchange(has_heading_, true) &&
        (lines_[at].heading_level == 1 || std::ranges::none_of(file_.front_matter().fields, [](const auto& field) {
           return lower(field.key) == "title";
         }));
    const bool is_read = labelled && names_blockers(labelled->label) && lines_[at].heading_level > 1;
    if (!is_title && !is_read && has_buried_blockers(lines_[at].text)) notice_buried(at);
    if (lines_[at].heading_level == 1) return at + 1;
    if (!labelled || (!names_blockers(labelled->label) && labelled->label != Label::status)) {
      notice_near_label(at, false);
      return at + 1;
    }
    if (names_blockers(labelled->label)) return read_blocker_line(at, *labelled);
    track(at, at + 1);
    options_.read_line(*labelled, file_.origin(at));
    return at + 1;
  }

  std::size_t read_value_below(std::size_t at, Label label) {
    const auto below = next_filled(at + 1);
    if (below == task_.end) return below;
    if (label == Label::verify && lines_[below].block == Block::code) return read_verify_block(below);
    const bool is_value = label == Label::status && lines_[at].block == Block::heading ? is_unlabelled_prose(below)
                                                                                       : continues_paragraph(below);
    if (!is_value) {
      if (is_unlabelled_prose(below) && (label != Label::status || progress_of(lines_[below].text)))
        notice_no_value(at);
      return at + 1;
    }
    if (label == Label::status) track(at, below + 1);
    if (lines_[below].box != Box::open) options_.read_line({label, lines_[below].text}, file_.origin(below));
    return below + 1;
  }

  std::size_t read_verify_block(std::size_t begin) {
    Strings command;
    auto at = begin;
    for (; at < task_.end && lines_[at].block == Block::code && (at == begin || !lines_[at].starts_block); ++at) {
      const auto text = trim(lines_[at].source);
      if (text.empty() || is_fence(text) || text.starts_with('#')) continue;
      // A shell would report only the last command's failure.
      if (!command.empty() && !command.back().ends_with('\\') && !command.back().ends_with("&&")) {
        refuse(file_.origin(at), ": Verify is ambiguous: its block has several commands. Join them with &&.");
      }
      command.emplace_back(text.starts_with("$ ") ? text.substr(2) : text);
    }
    options_.read_value(Label::verify, join(command, "\n"), file_.origin(begin));
    return at;
  }

  /// A list that ends in a comma goes on in the next line.
  std::size_t add_mention(std::size_t at, std::string_view value, bool firm) {
    std::string text(value);
    auto end = at + 1;
    while ((text.ends_with(',') || text.ends_with(" and")) && continues_paragraph(end)) {
      text.append(" ").append(lines_[end++].text);
    }
    track(at, end, firm || says_none(text) || starts_with_reference(text));
    if (!text.empty()) draft_.mentions.push_back({std::move(text), file_.origin(at), firm});
    return end;
  }

  [[nodiscard]] bool may_name_more_blockers(std::size_t label, std::size_t at) const {
    if (!is_unlabelled_prose(at) || lines_[at].box != Box::none) return false;
    const auto text = lines_[at].text;
    return (!lines_[at].starts_block || lines_[at].depth > lines_[label].depth) &&
           starts_with_reference(text.substr(text.starts_with("and ") ? 4 : 0));
  }

  std::size_t read_blocker_line(std::size_t at, const Labelled& line) {
    const bool firm = line.label == Label::blocked_by;
    if (!line.value.empty()) {
      const auto end = add_mention(at, line.value, firm);
      if (firm && !says_none(line.value) && may_name_more_blockers(at, end))
        notice(end, "this is read as prose. If it names more blockers, put them on the line above.");
      return end;
    }
    track(at, at + 1);
    const int depth = lines_[at].depth;
    auto next = next_filled(at + 1);
    const auto first = next;
    if (continues_paragraph(next)) next = next_filled(add_mention(next, lines_[next].text, firm));
    while (is_unlabelled_prose(next) && !lines_[next].quoted) {
      const auto& below = lines_[next];
      const bool is_bare_name = below.depth == depth && !below.starts_item() &&
                                (starts_with_reference(below.text) || (next == first && says_none(below.text)));
      if (below.depth <= depth && !is_bare_name) break;
      next = next_filled(read_listed_blocker(next, firm && below.depth <= depth + 1));
    }
    if (firm && next == first && is_unlabelled_prose(next)) notice_no_value(at);
    return next;
  }

  std::size_t read_blocker_section(std::size_t heading, bool firm) {
    track(heading, heading + 1);
    auto at = heading + 1;
    while (at < task_.end && lines_[at].block != Block::heading) {
      if (is_unlabelled_prose(at) && !lines_[at].quoted) {
        at = read_listed_blocker(at, firm && lines_[at].depth <= 1);
      } else {
        at = read_line(at);
      }
    }
    return at;
  }

  /// An item must name a task if the list is firm. A sentence may only be about the list.
  std::size_t read_listed_blocker(std::size_t at, bool firm) {
    const auto& line = lines_[at];
    if (line.text.ends_with(':') && !starts_with_reference(line.text)) {
      track(at, at + 1, firm);
      return at + 1;
    }
    const bool is_one_word = !line.text.contains(' ') && !trim(line.source).starts_with('<');
    auto end = add_mention(at, line.text, firm && (line.starts_item() || is_one_word));
    const bool takes_more = !line.starts_item() && !says_none(line.text);
    while (continues_paragraph(end) && !(takes_more && starts_with_reference(lines_[end].text))) ++end;
    if (tracking_[at - task_.begin]) track(at, end);
    return end;
  }

  const Markdown& file_;
  const std::vector<Line>& lines_;
  TaskLines task_;
  Draft& draft_;
  Strings& notices_;
  TaskOptions options_;
  std::vector<bool> tracking_;
  bool has_heading_ = false;
  bool has_hidden_label_ = false;
};

}  // namespace

std::vector<bool> read_markdown_options(const Markdown& file, TaskLines task, Draft& draft, Strings& notices) {
  return OptionReader(file, task, draft, notices).read();
}

}  // namespace afk
