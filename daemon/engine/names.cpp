#include "engine/names.hpp"

#include <cctype>

#include "common/text.hpp"

namespace afk {

void UniqueNames::note(const std::string& name) { taken_.try_emplace(lower(name), 1); }

std::string UniqueNames::claim(const std::string& wanted) {
  auto name = wanted;
  while (!taken_.try_emplace(lower(name), 1).second) name = cat(wanted, separator_, ++taken_.at(lower(wanted)));
  return name;
}

BranchNames::BranchNames() {
  names_.note("base");
  names_.note("integration");
}

std::string BranchNames::claim_for(const std::string& id) {
  std::string plain = id.substr(0, 80);
  for (char& letter : plain) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '_') letter = '-';
  }
  const auto joined = join(split(plain, "-"), "-");
  return names_.claim(joined.empty() ? "task" : joined);
}

}  // namespace afk
