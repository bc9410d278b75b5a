#include "proof/runners.hpp"

#include <re2/re2.h>

namespace afk {
namespace {

bool says_none_ran(std::string_view line) {
  static const RE2 form(
      R"((?i)\bno tests ran\b|^collected 0 items|^=* ?\d+ (skipped|deselected)(, \d+ (skipped|deselected|warnings?))* in |)"  // pytest
      R"(^Ran 0 tests|\bNo tests? (files )?(were )?found|^Tests:? +(\d+ skipped\b[^p]*|0 total)$|^(#|ℹ) pass 0$|^0 passing|)"  // unittest, jest, vitest, node, mocha, ctest
      R"(\[no test files\]|\[no tests to run\]|^test result: ok\. 0 passed|^\[  PASSED  \] 0 tests|)"  // go, cargo,
                                                                                                       // GoogleTest
      R"(^> Task \S*:test (NO-SOURCE|SKIPPED)|\bNo tests to run\b|\bTests are skipped\b|\bNo tasks were (executed|run)\b)");  // gradle, maven, turbo, nx
  return RE2::PartialMatch(line, form);
}

/// One package with no tests says nothing of the others.
bool says_some_ran(std::string_view line) {
  static const RE2 form(
      R"(\b[1-9]\d* (passed|passing)\b|^Ran [1-9]|^(#|ℹ) pass [1-9]|^ok\s+\S+\s+([\d.]+s|\(cached\))(\s+coverage.*)?$|)"
      R"(tests passed, 0 tests failed out of [1-9]|^\[  PASSED  \] [1-9]|^> Task \S*:test( FROM-CACHE| UP-TO-DATE)?$|Tests run: [1-9])");
  return RE2::PartialMatch(line, form);
}

void count_cached(std::string_view line, RunnerSigns& signs) {
  static const RE2 turbo(R"(^Cached:\s+(\d{1,6}) cached, (\d{1,6}) total)");
  static const RE2 nx(R"(from the cache instead of running the command for (\d{1,6}) out of (\d{1,6}) tasks)");
  static const RE2 go_or_gradle(
      R"(^ok\s+\S+\s+(?:(\(cached\))|[\d.]+s)|^> Task \S*:\w*[tT]est(?: (FROM-CACHE|UP-TO-DATE))?$)");
  int cached = 0;
  int total = 0;
  if (std::string go, gradle; RE2::PartialMatch(line, go_or_gradle, &go, &gradle)) {
    cached = go.empty() && gradle.empty() ? 0 : 1;
    total = 1;
  } else if (!RE2::PartialMatch(line, turbo, &cached, &total)) {
    RE2::PartialMatch(line, nx, &cached, &total);
  }
  signs.cached += cached;
  signs.cacheable += total;
}

}  // namespace

RunnerSigns read_runner_output(std::string_view output) {
  // What turbo and the like put before each line of a package's output.
  static const RE2 prefix(R"(^[\w@/.-]+:[\w:-]+: )");
  static const RE2 telling(R"((?i)test|task|pass|cache|collected|skipped|deselected|^\s*ok)");
  const auto text = printable(output);
  RunnerSigns signs;
  bool some_ran = false;
  int unittest_total = -1;
  for (const auto whole : lines_of(text)) {
    if (whole.size() > 400 || !RE2::PartialMatch(whole, telling)) continue;
    std::string plain(whole);
    RE2::Replace(&plain, prefix, "");
    const auto line = trim(plain);
    // unittest counts the tests that it skips as run.
    static const RE2 ran(R"(Ran (\d{1,6}) tests? in .*)");
    if (int total = 0; RE2::FullMatch(line, ran, &total) && total > 0) {
      some_ran = some_ran || unittest_total > 0;
      unittest_total = total;
      continue;
    }
    const bool skipped_all = line == cat("OK (skipped=", unittest_total, ')');
    if (skipped_all) unittest_total = -1;
    signs.no_tests = signs.no_tests || skipped_all || says_none_ran(line);
    some_ran = some_ran || says_some_ran(line);
    count_cached(line, signs);
  }
  signs.no_tests = signs.no_tests && !some_ran && unittest_total < 0;
  return signs;
}

void switch_caches_off(Variables& environment) {
  for (const auto* name : {"TURBO_FORCE", "NX_SKIP_NX_CACHE"}) environment[name] = "true";
  for (const auto& [name, option] : {std::pair{"GOFLAGS", "-count=1"}, {"GRADLE_OPTS", "-Dorg.gradle.caching=false"}}) {
    environment[name] = trim(cat(environment[name], ' ', option));
  }
}

}  // namespace afk
