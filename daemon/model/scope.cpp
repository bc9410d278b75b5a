#include "model/scope.hpp"

#include <fnmatch.h>

#include <map>
#include <set>

namespace afk {
namespace {

constexpr std::string_view wildcards = "*?[";
// Every pair of a hundred scopes, and some milliseconds.
constexpr std::size_t most_scope_comparisons = 5000;

bool is_wild(const std::string& name) { return name.find_first_of(wildcards) != std::string::npos; }

/// Equality first, for names such as [id].tsx.
bool name_fits(const std::string& glob, const std::string& name) {
  return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

bool names_may_meet(const std::string& a, const std::string& b) {
  if (!is_wild(a) || !is_wild(b)) return name_fits(a, b) || name_fits(b, a);
  const auto start = [](const std::string& glob) { return glob.substr(0, glob.find_first_of(wildcards)); };
  const auto end = [](const std::string& glob) { return glob.substr(glob.find_last_of("*?[]") + 1); };
  return (start(a).starts_with(start(b)) || start(b).starts_with(start(a))) &&
         (end(a).ends_with(end(b)) || end(b).ends_with(end(a)));
}

Strings names_of(const std::string& glob) {
  Strings names;
  if (!glob.contains('/') && is_wild(glob)) names.emplace_back("**");
  for (const auto& name : split(glob, "/")) {
    // "src/**.py" is a common slip for "src/**/*.py".
    if (name.starts_with("**") && name != "**") names.emplace_back("**");
    if (name != ".") names.push_back(name);
  }
  return names;
}

/// Whether both lists of names can describe one path.
bool meet(const Strings& a, const Strings& b, bool b_is_glob) {
  std::vector<std::vector<bool>> reached(a.size() + 1, std::vector<bool>(b.size() + 1));
  reached[0][0] = true;
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (!reached[i][j]) continue;
      const bool has_both = i < a.size() && j < b.size();
      const bool a_is_deep = i < a.size() && a[i] == "**";
      const bool b_is_deep = b_is_glob && j < b.size() && b[j] == "**";
      if (i < a.size() && (a_is_deep || b_is_deep)) reached[i + 1][j] = true;
      if (j < b.size() && (a_is_deep || b_is_deep)) reached[i][j + 1] = true;
      if (has_both && (b_is_glob ? names_may_meet(a[i], b[j]) : name_fits(a[i], b[j]))) reached[i + 1][j + 1] = true;
    }
  }
  return reached.back().back();
}

Strings with_contents(Strings names) {
  names.emplace_back("**");
  return names;
}

/// A search that takes each candidate in turn. Past its limits it settles for the best that it has seen.
struct Packing {
  const std::vector<Strings>& scopes;
  std::size_t most = 0;
  int tries_left = 200'000;
  std::map<std::pair<std::size_t, std::size_t>, bool> compared;
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> best;

  bool clash(std::size_t earlier, std::size_t later) {
    const auto [known, is_new] = compared.try_emplace({earlier, later});
    if (is_new) known->second = scopes_overlap(scopes[earlier], scopes[later]);
    return known->second;
  }

  bool goes_on() { return best.size() < most && --tries_left > 0 && compared.size() <= most_scope_comparisons; }

  void extend(const std::vector<std::size_t>& candidates) {  // NOLINT(misc-no-recursion)
    if (chosen.size() > best.size()) best = chosen;
    for (std::size_t at = 0; at < candidates.size() && goes_on(); ++at) {
      if (chosen.size() + candidates.size() - at <= best.size()) return;
      std::vector<std::size_t> rest;
      for (auto later = at + 1; later < candidates.size(); ++later) {
        if (!clash(candidates[at], candidates[later])) rest.push_back(candidates[later]);
      }
      chosen.push_back(candidates[at]);
      extend(rest);
      chosen.pop_back();
    }
  }
};

}  // namespace

bool is_in_scope(const Strings& globs, const std::string& path) {
  const auto names = split(path, "/");
  return std::ranges::any_of(
      globs, [&](const std::string& glob) { return meet(with_contents(names_of(glob)), names, false); });
}

bool scopes_overlap(const Strings& first, const Strings& second) {
  const auto covered_by = [](const std::string& glob) {
    auto names = names_of(glob);
    const bool is_a_file = !names.empty() && !glob.ends_with('/') && names.back().find('.', 1) != std::string::npos;
    return is_a_file ? names : with_contents(std::move(names));
  };
  const auto overlap = [&](const std::string& a, const std::string& b) {
    return a == b || meet(covered_by(a), covered_by(b), true) || (!is_wild(a) && is_in_scope({b}, a)) ||
           (!is_wild(b) && is_in_scope({a}, b)) || b.starts_with(a + '/') || a.starts_with(b + '/');
  };
  return std::ranges::find_first_of(first, second, overlap) != first.end();
}

std::vector<std::size_t> largest_disjoint_set(const std::vector<Strings>& scopes, const Strings& taken,
                                              std::size_t most) {
  Packing packing{scopes, most};
  std::vector<std::size_t> candidates;
  // Of equal scopes, only the first can be chosen.
  std::set<Strings> seen;
  // Mostly the first that fit are enough, and the rest need no look.
  for (std::size_t one = 0; one < scopes.size() && packing.best.size() < most; ++one) {
    if (!seen.insert(scopes[one]).second || scopes_overlap(scopes[one], taken)) continue;
    candidates.push_back(one);
    if (std::ranges::none_of(packing.best, [&](std::size_t earlier) { return packing.clash(earlier, one); }))
      packing.best.push_back(one);
  }
  packing.extend(candidates);
  return packing.best;
}

}  // namespace afk
