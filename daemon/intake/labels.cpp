#include "intake/labels.hpp"

#include <re2/re2.h>

#include <map>

#include "common/text.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_label = 24;

std::string_view without_line_break(std::string_view text) {
  for (const std::string_view tag : {"<br>", "<br/>", "<br />"}) {
    if (text.ends_with(tag)) text.remove_suffix(tag.size());
  }
  return trim(text);
}

std::optional<Labelled> with_colon(std::string_view line) {
  constexpr std::string_view wide_colon = "：";
  const auto start = line.substr(0, longest_label + wide_colon.size());
  const auto colon = std::min(start.find(':'), start.find(wide_colon));
  if (colon == std::string_view::npos) return std::nullopt;
  auto name = trim(line.substr(0, colon));
  if (name.ends_with('>')) name = name.substr(0, name.rfind("</"));
  const auto label = label_named(name);
  if (!label) return std::nullopt;

  // Only emphasis that the name left open is markup: "Scope: **/*.py" keeps its stars.
  auto value = line.substr(colon + (line[colon] == ':' ? 1 : wide_colon.size()));
  // "<b>Status:</b> done" comes without its first tag.
  if (value.starts_with("</") && value.contains('>')) value.remove_prefix(value.find('>') + 1);
  const auto emphasis = name.substr(0, name.find_first_not_of("*_"));
  if (!name.ends_with(emphasis)) {
    if (value.starts_with(emphasis)) {
      value.remove_prefix(emphasis.size());
    } else if (value.ends_with(emphasis)) {
      value.remove_suffix(emphasis.size());
    } else if (trim(value).starts_with(cat(emphasis, ' '))) {
      value = trim(value).substr(emphasis.size());
    }
  }
  return Labelled{*label, trim(value)};
}

}  // namespace

std::optional<Label> label_named(std::string_view name) {
  static const std::map<std::string, Label> labels = {
      {"blockedby", Label::blocked_by},
      {"dependson", Label::blocked_by},
      {"blocker", Label::dependencies},
      {"blockers", Label::dependencies},
      {"depends", Label::dependencies},
      {"dependency", Label::dependencies},
      {"dependencies", Label::dependencies},
      {"prerequisites", Label::dependencies},
      {"status", Label::status},
      {"verify", Label::verify},
      {"timeout", Label::timeout},
      {"agent", Label::agent},
      {"model", Label::model},
      {"effort", Label::effort},
      {"scope", Label::scope},
      {"changesgate", Label::changes_gate},
  };
  if (name.size() > longest_label) return std::nullopt;
  const auto found = labels.find(join(split(lower(name), " \t*_-:"), ""));
  return found == labels.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Labelled> labelled_line(std::string_view line) {
  static const RE2 without_colon(R"((?i)[*_]*(?:blocked[ -]by|depends[ -]on)[*_]*(?:\s+|$))");
  line = without_line_break(line);
  if (const auto labelled = with_colon(line)) return labelled;
  re2::StringPiece rest(line);
  if (!RE2::Consume(&rest, without_colon)) return std::nullopt;
  return Labelled{rest.empty() ? Label::blocked_by : Label::dependencies, line.substr(line.size() - rest.size())};
}

}  // namespace afk
