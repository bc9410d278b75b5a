#include "client/help.hpp"

#include <utility>

#include "common/text.hpp"

namespace afk {
namespace {

constexpr std::size_t page_width = 80;

/// Goes on from `start`, and hangs further lines at `margin`.
std::string wrapped(std::string start, std::size_t margin, std::string_view words) {
  std::string text;
  auto line = std::move(start);
  line.resize(std::max(margin, line.size()), ' ');
  for (const auto& word : split(words, " ")) {
    if (line.size() + word.size() > page_width) text += std::exchange(line, std::string(margin, ' ')).append("\n");
    line += word + ' ';
  }
  return replace_all(cat(text, line, '\n'), " \n", "\n");
}

std::string row(const std::string& name, std::size_t margin, std::string_view text) {
  return wrapped(cat("  ", name, "  "), margin, text);
}

}  // namespace

std::string label_of(const Parameter& parameter) {
  if (parameter.takes == Takes::position) return cat(parameter.placeholder);
  return cat(trim(cat(parameter.letter != 0 ? cat('-', parameter.letter, ", ") : "", "--", parameter.name, ' ',
                      parameter.placeholder)));
}

std::string synopsis_of(const Method& method) {
  auto text = cat("afkctl ", method.name);
  for (const auto& parameter : method.parameters()) {
    if (parameter.required) {
      text += ' ' + label_of(parameter);
    } else if (parameter.takes == Takes::position) {
      text += cat(" [", label_of(parameter), ']');
    }
  }
  return text + " [OPTIONS]";
}

std::string general_help() {
  std::string text = "Usage: afkctl COMMAND [OPTIONS]\n\nHand afkd a task list; wake up to proven branches.\n";
  std::string_view group;
  for (const auto& method : methods()) {
    if (std::exchange(group, method.group) != method.group) text += cat('\n', group, ":\n");
    text += row(cat(method.name), 15, method.summary);
  }
  return text +
         "\nA first night: afkctl init, then afkctl run tasks/, then afkctl report.\n"
         "afkctl COMMAND --help gives options and examples; afkctl --version, the version.\n";
}

std::string help_for(const Method& method) {
  auto text = cat(wrapped("Usage:", 7, synopsis_of(method)), '\n', wrapped("", 0, cat(method.summary, '.')), '\n');
  for (const auto& parameter : method.parameters()) text += row(label_of(parameter), 25, parameter.help);
  text += method.examples.contains('\n') ? "\nExamples:\n" : "\nExample:\n";
  for (const auto example : lines_of(method.examples)) text += cat("  ", example, '\n');
  return text;
}

}  // namespace afk
