#include "proof/file_kinds.hpp"

#include <re2/re2.h>

namespace afk {

bool is_source(const std::string& path, std::string_view text) {
  static const RE2 code(
      R"((?i).*\.(c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|ipp|tpp|cu|m|mm|py|pyx|[cm]?js|jsx|[cm]?ts|tsx|vue|svelte|go|rs|java|kt|scala|)"
      R"(groovy|cs|fs|vb|swift|dart|rb|php|pl|pm|lua|r|jl|sh|bash|zsh|bats|ps1|tcl|awk|ex|exs|erl|hs|ml|clj|cljs|lisp|el|scm|elm|)"
      R"(zig|nim|cr|d|adb|ads|pas|f|f90|cob|cbl|sol))");
  return RE2::FullMatch(path, code) || (!name_in(path).contains('.') && text.starts_with("#!"));
}

bool is_test(const std::string& path) {
  static const RE2 folder(
      R"((?i)(^|/)(t|tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|fixtures|e2e|golden|[\w.-]+[._-]tests)/)");
  static const RE2 name(
      R"((?i:(tests?|spec)([_-].*)?\.\w+|.*[._-](tests?|spec|unittest)\.\w+|.*\.(snap|golden|bats|feature|expected)|)"
      R"((expected|golden)([._-].*)?)|[A-Z]\w*(Tests?|Spec|IT)\.\w+|Test[A-Z]\w*\.\w+)");
  static const RE2 prose(R"((?i)(^|/)(readme[^/]*|spec\.md|(docs?|specs?|\.specify)/.*\.(md|rst))$)");
  return (RE2::PartialMatch(path, folder) || RE2::FullMatch(name_in(path), name)) && !RE2::PartialMatch(path, prose);
}

bool is_runner_setting(const std::string& path) {
  static const RE2 setting(
      R"((^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|(site|user)customize\.py|\.flake8|\.?mypy\.ini|)"
      R"(\.?ruff\.toml|\.?pylintrc|(jest|vitest|ava|playwright|cypress|eslint|babel)\.(config|setup|workspace)\.\w+|setupTests\.\w+|)"
      R"(\.(mocha|eslint|nyc|c8|tap|npm|yarn|babel)rc(\.\w+)?|\.eslintignore|karma\.conf\.\w+|biome\.jsonc?|bunfig\.toml|turbo\.json|nx\.json|)"
      R"(\.cargo/config(\.toml)?|nextest\.toml|\.?clippy\.toml|\.golangci\.\w+|CTest(Custom|Config)\.cmake|\.clang-tidy|)"
      R"(phpunit\.xml(\.dist)?|\.rspec|\.rubocop\.yml|\.shellcheckrc|\.mvn/maven\.config|junit-platform\.properties)$)"
      // These would be imported in place of the runner itself.
      R"(|^(_?pytest|unittest|doctest)(\.py$|/))");
  return RE2::PartialMatch(path, setting);
}

bool is_makefile(const std::string& path) {
  static const RE2 make(R"((GNUm|[Mm])akefile(\.am|\.in)?|.*\.mk|[Jj]ustfile)");
  return RE2::FullMatch(name_in(path), make);
}

bool is_build_file(const std::string& path) {
  static const RE2 build(
      R"(CMakeLists\.txt|CMakePresets\.json|.*\.cmake|meson\.build|BUILD(\.bazel)?|\.bazelrc|package\.json|tsconfig.*\.json|deno\.jsonc?|)"
      R"(vite\.config\.\w+|pyproject\.toml|setup\.(cfg|py)|Cargo\.toml|go\.(mod|work)|pom\.xml|.*\.gradle(\.kts)?|gradle\.properties|)"
      R"(.*\.[cf]sproj|Rakefile|Taskfile\.ya?ml|composer\.json|mix\.exs|build\.(zig|sbt)|Package\.swift)");
  return is_makefile(path) || RE2::FullMatch(name_in(path), build);
}

bool sounds_like_a_check(const std::string& path) {
  static const RE2 telling(
      R"((?i)(^|/)(\.?ci|\.github)/|)"
      R"((^|[/._-])(checks?|(run|self|unit)?tests?|unit|validate|verify|gate|ci|lint|asserts?|assertions|build|smoke|harness|runner|gradlew|mvnw)([._-][^/]*)?$)");
  return RE2::PartialMatch(path, telling);
}

bool is_in_a_tools_folder(const std::string& path) {
  static const RE2 folder(R"((?i)(^|/)(scripts?|tools?|hack)/)");
  return RE2::PartialMatch(path, folder);
}

bool is_illustration(const std::string& path) {
  static const RE2 folder(R"((?i)^(docs?|examples?)/)");
  return RE2::PartialMatch(path, folder);
}

}  // namespace afk
