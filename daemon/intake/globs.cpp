#include "intake/globs.hpp"

#include <re2/re2.h>

#include "common/error.hpp"
#include "intake/source_text.hpp"

namespace afk {

Strings split_globs(std::string_view text) {
  Strings globs(1);
  int braces = 0;
  for (const char letter : text) {
    braces += static_cast<int>(letter == '{') - static_cast<int>(letter == '}');
    if (letter == ',' && braces <= 0) {
      globs.emplace_back();
    } else {
      globs.back() += letter;
    }
  }
  return globs;
}

void add_glob(Strings& scope, std::string_view glob, const std::string& origin) {
  constexpr std::size_t most_expansions = 256;
  constexpr std::size_t longest_glob = 4096;
  static const RE2 choice(R"((?s)(.*?)\{([^{}]*,[^{}]*)\}(.*))");
  // Before a bracket, a backslash escapes it.
  static const RE2 windows_slash(R"(\\([^\[\]]|$))");
  Strings open{std::string(glob)};
  RE2::GlobalReplace(&open.front(), windows_slash, R"(/\1)");
  if (open.front().starts_with("./") && open.front().size() > 2) open.front().erase(0, 2);
  for (std::size_t next = 0; next < open.size(); ++next) {
    if (open.size() > most_expansions || glob.size() > longest_glob) {
      refuse(origin, ": the path ", in_quotes(glob), " is too long, or has too many {choices}. Use a wildcard.");
    }
    std::string before;
    std::string choices;
    std::string after;
    if (!open[next].contains('{') || !RE2::FullMatch(open[next], choice, &before, &choices, &after)) {
      scope.push_back(open[next]);
      continue;
    }
    for (const auto& one : split_globs(choices)) open.push_back(cat(before, trim(one), after));
  }
}

}  // namespace afk
