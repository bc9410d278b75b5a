#include "client/help.hpp"

#include <utility>

#include "common/text.hpp"

namespace afk {
namespace {

std::string row(std::string name, std::size_t width, std::string_view text) {
  name.resize(std::max(width, name.size() + 2), ' ');
  return cat("  ", name, text, '\n');
}

}  // namespace

std::string general_help() {
  std::string text = "Usage: afkctl COMMAND [OPTIONS]\n\nHand afkd a task list; wake up to proven branches.\n";
  std::string_view group;
  for (const auto& method : methods()) {
    if (std::exchange(group, method.group) != method.group) text += cat('\n', group, ":\n");
    text += row(cat(method.name), 13, method.summary);
  }
  return text + "\nafkctl COMMAND --help lists a command's options; afkctl --version prints the version.\n";
}

std::string help_for(const Method& method) {
  auto usage = cat("Usage: afkctl ", method.name);
  std::string rows;
  for (const auto& parameter : method.parameters()) {
    auto name = cat(parameter.placeholder);
    if (parameter.takes == Takes::position) {
      usage += parameter.required ? cat(' ', name) : cat(" [", name, ']');
    } else {
      name = cat(parameter.letter != 0 ? cat('-', parameter.letter, ", ") : "", "--", parameter.name, ' ', name);
      if (parameter.required) usage += cat(' ', name);
    }
    rows += row(name, 20, parameter.help);
  }
  return cat(usage, " [OPTIONS]\n\n", method.summary, ".\n\n", rows, "\nExample: ", method.example, '\n');
}

}  // namespace afk
