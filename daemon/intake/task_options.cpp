#include "intake/task_options.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "common/error.hpp"
#include "intake/globs.hpp"
#include "intake/source_text.hpp"
#include "intake/statuses.hpp"
#include "intake/verify_command.hpp"

namespace afk {
namespace {

/// "**45m** (the suite is slow)." gives "45m".
std::string_view bare_value(std::string_view value) {
  for (const std::string_view remark : {" (", " — ", " – ", " - "}) value = value.substr(0, value.find(remark));
  value.remove_prefix(std::min(value.find_first_not_of("*_`\"' "), value.size()));
  return value.substr(0, value.find_last_not_of("*_`\"'. ") + 1);
}

bool is_left_blank(std::string_view value) {
  static const RE2 blank(R"((?i)none|n/a|[-—–])");
  return value.empty() || RE2::FullMatch(bare_value(value), blank);
}

}  // namespace

template <class Value>
void TaskOptions::set_once(Label label, Value& field, Value value, const std::string& origin) {
  const auto [first, is_new] = origins_.emplace(label, origin);
  if (!is_new && field != value) {
    refuse(origin, ": this line contradicts ", first->second, ". Keep one of them",
           label == Label::verify ? ", and join the commands with &&." : ".");
  }
  field = std::move(value);
}

void TaskOptions::read_line(const Labelled& line, const std::string& origin) {
  if (is_left_blank(line.value)) return;
  if (line.label == Label::verify) return read_value(line.label, verify_command(line.value, origin), origin);
  if (line.label == Label::scope) return read_scope(line.value, true, origin);
  read_value(line.label, line.value, origin);
}

void TaskOptions::read_value(Label label, std::string_view value, const std::string& origin) {
  if (is_left_blank(value)) return;
  switch (label) {
    case Label::blocked_by:
    case Label::dependencies:
      return draft_.mentions.push_back({std::string(value), origin, label == Label::blocked_by});
    case Label::status:
      return read_status(value, origin);
    case Label::verify:
      if (is_only_comment(value)) refuse(origin, ": Verify is only a comment, which always passes. Give a command.");
      return set_once(label, draft_.spec.verify, std::string(value), origin);
    case Label::timeout:
      return read_timeout(value, origin);
    case Label::agent:
    case Label::model:
    case Label::effort:
      return read_name(label, bare_value(value), origin);
    case Label::scope:
      return read_scope(value, false, origin);
    case Label::changes_gate:
      return read_changes_gate(value, origin);
  }
}

void TaskOptions::read_status(std::string_view value, const std::string& origin) {
  // Later ones tend to describe something else: a sub-item, a log entry, an HTTP reply.
  if (const auto [first, is_new] = origins_.emplace(Label::status, origin); !is_new) {
    notices_.push_back(cat(origin, ": only the first status counts, which is at ", first->second, '.'));
    return;
  }
  const auto progress = progress_of(value);
  if (!progress) notices_.push_back(cat(origin, ": the status ", in_quotes(value), " is not taken to mean done."));
  if (progress == StatusMeaning::done) draft_.spec.done = true;
  if (progress == StatusMeaning::dropped) draft_.left_out = cat("its status is ", in_quotes(value));
}

void TaskOptions::read_timeout(std::string_view value, const std::string& origin) {
  const auto timeout = parse_duration(bare_value(value));
  if (!timeout || *timeout <= 0ms) {
    refuse(origin, ": Timeout is ", in_quotes(value), ", which is not a positive duration. Write 90s, 45m or 2h.");
  }
  if (parse_decimal(bare_value(value))) {
    notices_.push_back(cat(origin, ": Timeout has no unit, so it is read as ", format_duration(*timeout), '.'));
  }
  set_once(Label::timeout, draft_.spec.timeout, timeout, origin);
}

void TaskOptions::read_changes_gate(std::string_view value, const std::string& origin) {
  const auto yes = truth_of(bare_value(value));
  if (!yes) refuse(origin, ": Changes gate is ", in_quotes(value), ". Write yes or no.");
  set_once(Label::changes_gate, draft_.spec.changes_gate, *yes, origin);
}

void TaskOptions::read_name(Label label, std::string_view value, const std::string& origin) {
  static const RE2 effort("(?i)minimal|low|medium|high|xhigh|max");
  static const RE2 well_known("(?i)opus|sonnet|haiku|claude|codex|gemini|opencode");
  static const RE2 name(R"([[:alnum:]][\w.:/@+\[\]=-]{0,199})");
  static const RE2 class_name("[A-Z][[:alpha:]]*");
  if (value.starts_with('-') && !value.starts_with("- ")) {
    refuse(origin, ": ", in_quotes(value),
           " starts with \"-\", so the agent would take it for an option. Remove that.");
  }
  if (label == Label::effort) {
    if (RE2::FullMatch(value, effort)) return set_once(label, draft_.spec.effort, lower(value), origin);
    return leave_as_prose(value, "an effort (minimal, low, medium, high, xhigh, max)", origin);
  }
  auto& field = label == Label::agent ? draft_.spec.agent : draft_.spec.model;
  if (RE2::FullMatch(value, well_known)) return set_once(label, field, lower(value), origin);
  if (RE2::FullMatch(value, name) && !RE2::FullMatch(value, class_name)) {
    return set_once(label, field, std::string(value), origin);
  }
  leave_as_prose(value, label == Label::agent ? "an agent's name" : "a model's name", origin);
}

void TaskOptions::read_scope(std::string_view value, bool among_prose, const std::string& origin) {
  static const RE2 in_backticks(R"(`([^`]+)`\.?(?: \(.*)?)");
  static const RE2 path_like(R"([/*]|\.\w)");
  Strings globs;
  bool has_path = !among_prose;
  bool has_phrase = false;
  const bool one_span = value.starts_with('`') && value.find('`', 1) == value.size() - 1;
  for (const auto& piece : split_globs(one_span ? value.substr(1, value.size() - 2) : value)) {
    std::string glob(trim(piece));
    if (glob.empty()) continue;
    const bool quoted = RE2::FullMatch(trim(piece), in_backticks, &glob) || one_span;
    has_path = has_path || quoted || RE2::PartialMatch(glob, path_like);
    has_phrase = has_phrase || (among_prose && !quoted && glob.contains(' '));
    // Formatters escape these to keep them from becoming emphasis.
    if (among_prose && !quoted) glob = replace_all(replace_all(glob, "\\*", "*"), "\\_", "_");
    globs.push_back(std::move(glob));
  }
  if (!has_path || has_phrase) return leave_as_prose(value, "a list of paths (src/**, `Makefile`)", origin);
  for (const auto& glob : globs) add_glob(draft_.spec.scope, glob, origin);
}

void TaskOptions::leave_as_prose(std::string_view value, std::string_view expected, const std::string& origin) {
  notices_.push_back(cat(origin, ": ", in_quotes(value), " is not ", expected, ", so it is read as prose."));
}

}  // namespace afk
