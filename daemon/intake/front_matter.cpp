#include "intake/front_matter.hpp"

#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "common/error.hpp"
#include "intake/labels.hpp"
#include "intake/near_labels.hpp"

namespace afk {
namespace {

constexpr std::size_t largest_front_matter = std::size_t{64} << 10U;

bool is_fence(std::string_view line, std::string_view fence) { return line.starts_with(fence) && trim(line) == fence; }

/// Looks three levels down and counts what it copies, so aliases cannot multiply the work.
std::vector<FrontMatter::Field> fields_of(const YAML::Node& map, std::string_view yaml, std::size_t first_line,
                                          const std::string& path) {
  std::vector<FrontMatter::Field> fields;
  std::size_t copied = 0;
  const auto copy = [&](const YAML::Node& node) {
    refuse_yaml_tag(yaml, node.Mark());
    copied += node.Scalar().size() + 1;
    if (copied > 2 * largest_front_matter) {
      refuse(path, ":1: the aliases in the front matter expand to too much text. Write the values out.");
    }
    return std::string(trim(node.Scalar()));
  };
  const auto field_of = [&](const auto& entry) {
    FrontMatter::Field field{.key = copy(entry.first)};
    field.begin = std::max(first_line + static_cast<std::size_t>(std::max(entry.first.Mark().line, 0)),
                           fields.empty() ? 0 : fields.back().begin);
    const auto add = [&](const YAML::Node& node) {
      if (auto value = copy(node); !value.empty()) field.values.push_back(std::move(value));
      field.nested = field.nested || node.IsMap() || node.IsSequence();
    };
    if (entry.second.IsSequence()) {
      for (const auto& item : entry.second) add(item);
    } else {
      add(entry.second);
    }
    return field;
  };
  for (const auto& entry : map) {
    auto& field = fields.emplace_back(field_of(entry));
    if (!entry.second.IsMap() || !is_key_for_extras(field.key)) continue;
    for (const auto& inner : entry.second) field.extras.push_back(field_of(inner));
  }
  return fields;
}

}  // namespace

void refuse_yaml_tag(std::string_view yaml, const YAML::Mark& mark) {
  const auto value = yaml.substr(std::min(static_cast<std::size_t>(mark.pos), yaml.size()));
  if (value.starts_with('!') && !value.starts_with("!!")) throw YAML::Exception(mark, "it would drop the \"!\"");
}

std::string yaml_between(const std::vector<std::string_view>& lines, std::size_t begin, std::size_t end) {
  static const RE2 key(R"(^(\w[\w -]*|[ -]+[\w-]+):)");
  static const RE2 issue_number(R"(([:,\[-]\s*)#(\d))");
  std::string yaml;
  bool in_blockers = false;
  for (auto at = begin; at < end; ++at) {
    std::string line(lines[at]);
    if (std::string name; RE2::PartialMatch(line, key, &name)) {
      in_blockers = names_blockers(label_named(trim(name)).value_or(Label::status));
    }
    if (in_blockers) RE2::GlobalReplace(&line, issue_number, R"(\1\2)");
    yaml.append(line) += '\n';
  }
  return yaml;
}

FrontMatter read_front_matter(const std::vector<std::string_view>& lines, const std::string& path) {
  static const RE2 starts_with_key(R"(^(?:#.*\n|\s*\n)*["']?\w[\w .-]*["']?:\s)");
  const auto open = std::ranges::find_if(lines, [](auto line) { return !trim(line).empty(); });
  if (open == lines.end() || !is_fence(*open, "---")) return {};
  const auto close =
      std::find_if(open + 1, lines.end(), [](auto line) { return is_fence(line, "---") || is_fence(line, "..."); });
  const auto begin = static_cast<std::size_t>(open - lines.begin()) + 1;
  const auto end = static_cast<std::size_t>(close - lines.begin());
  if (close == lines.end()) return {};
  const auto yaml = yaml_between(lines, begin, end);
  // Otherwise the dashes are two horizontal rules.
  if (!RE2::PartialMatch(yaml, starts_with_key)) return {};
  if (yaml.size() > largest_front_matter) {
    refuse(path, ':', begin, ": the front matter is over 64 KB. Move long text below it.");
  }

  FrontMatter matter{.end = end + 1};
  try {
    const auto document = YAML::Load(yaml);
    if (!document.IsMap()) return {};
    matter.fields = fields_of(document, yaml, begin, path);
  } catch (const YAML::Exception& error) {
    const auto line = std::min(begin + static_cast<std::size_t>(std::max(error.mark.line, 0)) + 1, end);
    // "bad file" is how yaml-cpp reports reaching its depth limit.
    refuse(path, ':', line, ": the front matter is not valid YAML (",
           error.msg == YAML::ErrorMsg::BAD_FILE ? "it nests too deeply" : one_line(error.msg),
           "). Put values that hold punctuation in quotes.");
  }
  for (std::size_t at = 0; at < matter.fields.size(); ++at) {
    matter.fields[at].end = at + 1 < matter.fields.size() ? matter.fields[at + 1].begin : end;
  }
  return matter;
}

}  // namespace afk
