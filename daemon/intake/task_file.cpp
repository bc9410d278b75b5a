#include <re2/re2.h>

#include "common/error.hpp"
#include "intake/data_files.hpp"
#include "intake/forms.hpp"
#include "intake/ids.hpp"
#include "intake/source_text.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

enum class Syntax : std::uint8_t { markdown, json, json_lines, yaml, xml };

/// By its name; and by its start, when the name is one such as prd.json.txt.
Syntax syntax_of(const SourceFile& file) {
  const auto name = lower(name_in(file.path));
  const auto extension = name.substr(stem_of(name).size());
  if (holds({".md", ".markdown"}, extension)) return Syntax::markdown;
  if (holds({".json", ".jsonc"}, extension)) return Syntax::json;
  if (holds({".jsonl", ".ndjson"}, extension)) return Syntax::json_lines;
  if (holds({".yaml", ".yml"}, extension)) return Syntax::yaml;
  if (extension == ".xml") return Syntax::xml;
  if (holds({".csv", ".tsv", ".toml", ".xlsx", ".db"}, extension)) {
    refuse(file.path, ":1: afkd reads no ", extension, " files. Save the tasks as Markdown, JSON or YAML.");
  }
  static const RE2 json_lines(R"(^\s*\{.*\}\s*\n\s*\{)");
  static const RE2 json(R"(^\s*(?://.*\n\s*)*(?:\{\s*"|\[\s*[{"]))");
  static const RE2 yaml(R"((?im)^tasks:\s*\n\s*-\s+\w+:)");
  static const RE2 xml(R"(^\s*<(?:\?xml|DevelopmentPlan|GraceChangePlan))");
  const auto start = normalise_text(std::string_view(file.bytes).substr(0, largest_brief));
  if (RE2::PartialMatch(start, json_lines)) return Syntax::json_lines;
  if (RE2::PartialMatch(start, json)) return Syntax::json;
  if (RE2::PartialMatch(start, xml)) return Syntax::xml;
  return RE2::PartialMatch(start, yaml) ? Syntax::yaml : Syntax::markdown;
}

void read_xml_list(const SourceFile& file, DraftList& list) {
  const auto root = xml_datum(file.path, text_of(file), list.notices);
  list.is_stepwise = true;
  plain_key(root.key).ends_with("changeplan") ? read_grace_change(root, list) : read_grace_plan(root, list);
}

void read_data_list(const SourceFile& file, Syntax syntax, const std::string& tag, DraftList& list) {
  const auto root = syntax == Syntax::yaml   ? yaml_datum(file.path, text_of(file), list.notices)
                    : syntax == Syntax::json ? json_datum(file.path, text_of(file))
                                             : json_lines_datum(file.path, text_of(file));
  list.form = syntax == Syntax::yaml ? "a YAML list" : "a JSON list";
  holds_beads(root) && tag.empty() ? read_beads(root, list) : read_record_list(root, tag, list);
}

}  // namespace

TaskList read_task_file(const SourceFile& file, const std::string& tag) {
  DraftList list{.source = file.path};
  const auto syntax = syntax_of(file);
  if (syntax != Syntax::markdown && syntax != Syntax::xml) {
    read_data_list(file, syntax, tag, list);
  } else if (!tag.empty()) {
    refuse(file.path, " has no tags, so remove #", one_line(tag), '.');
  } else {
    syntax == Syntax::xml ? read_xml_list(file, list) : read_markdown_list(file, list);
  }
  return link_tasks(std::move(list));
}

}  // namespace afk
