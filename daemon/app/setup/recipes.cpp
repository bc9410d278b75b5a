#include "app/setup/recipes.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "common/json.hpp"

namespace afk {
namespace {

using Recipes = std::vector<Recipe>;

/// One folder of the project.
struct Package {
  const ProjectFiles& files;
  /// Empty, or ends in a slash.
  std::string folder;

  [[nodiscard]] bool has(const std::string& name) const { return files.paths.contains(folder + name); }
  [[nodiscard]] std::string text(const std::string& name) const {
    return has(name) ? normalise_text(files.read(folder + name)) : "";
  }
  [[nodiscard]] bool has_one_like(const RE2& pattern) const {
    return std::ranges::any_of(files.paths, [&](std::string_view path) {
      return path.starts_with(folder) && RE2::FullMatch(path.substr(folder.size()), pattern);
    });
  }
};

std::string and_then(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : cat(first, " && ", second);
}

class NodeScripts {
 public:
  NodeScripts(Json scripts, std::string manager) : scripts_(std::move(scripts)), manager_(std::move(manager)) {}

  /// The command for the first of these scripts that comes to an end, or can be made to.
  [[nodiscard]] std::string first_of(const Strings& names) const {
    // CI=true, which every gate has, is enough for a plain vitest or react-scripts.
    static const RE2 watch_flag(R"( (?:--watch(?:All)?(?:=true)?|--ui)( |$))");
    static const RE2 short_watch_flag(R"(\b((?:mocha|tsc|ava)\b[^&|;]*) -w( |$))");
    static const RE2 watch_word(R"(\bvitest (?:watch|dev)\b)");
    static const RE2 never_ends(R"(\b(?:nodemon|chokidar|onchange|cypress open)\b|--watch-)");
    std::string mended;
    for (const auto& name : names) {
      auto script = spelt_out(name);
      if (script.empty() || script.contains("no test specified") || RE2::PartialMatch(script, never_ends)) continue;
      const auto changes = RE2::GlobalReplace(&script, watch_flag, "\\1") +
                           RE2::GlobalReplace(&script, short_watch_flag, "\\1\\2") +
                           RE2::GlobalReplace(&script, watch_word, "vitest run");
      if (changes == 0) return run(name, script);
      if (mended.empty()) mended = "npm exec -c " + shell_quote(script);
    }
    return mended;
  }

 private:
  /// With the scripts that it calls in place of their names.
  [[nodiscard]] std::string spelt_out(const std::string& name) const {
    static const RE2 call(R"(\b((?:npm|pnpm|yarn|bun) run ([\w:.-]+)(?: --( |$))?))");
    auto script = text_at(scripts_, name);
    std::string whole;
    std::string called;
    std::string gap;
    for (int calls = 0;
         calls < 8 && RE2::PartialMatch(script, call, &whole, &called, &gap) && scripts_.contains(called); ++calls)
      script.replace(script.find(whole), whole.size(), text_at(scripts_, called) + gap);
    return script;
  }

  [[nodiscard]] std::string run(const std::string& name, const std::string& script) const {
    static const RE2 angular(R"(\bng test\b)");
    const auto command = name == "test" && manager_ != "bun" ? manager_ + " test" : cat(manager_, " run ", name);
    const auto with = [&](const char* option) { return cat(command, manager_ == "npm" ? " -- " : " ", option); };
    if (RE2::PartialMatch(script, angular) && !script.contains("watch")) return with("--watch=false");
    return script.contains("karma start") && !script.contains("single-run") ? with("--single-run") : command;
  }

  Json scripts_;
  std::string manager_;
};

Recipes node_recipes(const Package& package) {
  if (!package.has("package.json")) return {};
  const auto manifest = parse_json_object(package.folder + "package.json", package.text("package.json"));
  std::string manager = "npm";
  std::string setup;
  if (package.has("pnpm-lock.yaml")) {
    manager = "pnpm";
    setup = "pnpm install --frozen-lockfile";
  } else if (package.has("yarn.lock")) {
    manager = "yarn";
    setup = package.has(".yarnrc.yml") ? "yarn install --immutable" : "yarn install --frozen-lockfile";
  } else if (package.has("bun.lock") || package.has("bun.lockb")) {
    manager = "bun";
    setup = "bun install --frozen-lockfile";
  } else if (package.has("package-lock.json") || package.has("npm-shrinkwrap.json")) {
    setup = "npm ci";
  } else if (!member(manifest, "dependencies").empty() || !member(manifest, "devDependencies").empty() ||
             manifest.contains("workspaces")) {
    setup = "npm install --no-package-lock";
  }
  const NodeScripts scripts(member(manifest, "scripts"), manager);
  auto test = scripts.first_of({"test", "test:ci", "test:run", "test:unit"});
  if (test.empty() && manager == "pnpm" && package.has("pnpm-workspace.yaml")) test = "pnpm -r test";
  if (test.empty() && manager == "npm" && manifest.contains("workspaces")) test = "npm test --workspaces --if-present";
  if (test.empty()) return {};
  const auto gate = and_then(scripts.first_of({"typecheck", "type-check"}), test);
  Recipes recipes{{{"package.json"}, setup, gate}};
  if (const auto build = scripts.first_of({"build"}); !build.empty())
    recipes.push_back({{"package.json"}, setup, and_then(build, gate)});
  return recipes;
}

Recipes cargo_recipes(const Package& package) {
  if (!package.has("Cargo.toml")) return {};
  return {{{"Cargo.toml"}, "", "cargo test --workspace", {"target"}}};
}

Recipes go_recipes(const Package& package) {
  if (!package.has("go.mod")) return {};
  return {{{"go.mod"}, "", "go vet ./... && go test ./..."}, {{"go.mod"}, "", "go test ./..."}};
}

/// What pip needs to be told to install the project and its test tools.
Strings pip_arguments(const Package& package, Strings& sources) {
  Strings words;
  for (const auto* name :
       {"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "requirements-test.txt",
        "dev-requirements.txt", "test-requirements.txt", "requirements/dev.txt", "requirements/test.txt"}) {
    if (package.has(name)) words.push_back("-r " + sources.emplace_back(name));
  }
  static const RE2 extra(R"((?ms)^\[project\.optional-dependencies\](?:[^\n]|\n[^\[])*?\n(tests?|testing|dev)\s*=)");
  const auto project = package.text("pyproject.toml");
  if (project.contains("[project]") || project.contains("[build-system]") || package.has("setup.py")) {
    std::string group;
    words.push_back(RE2::PartialMatch(project, extra, &group) ? cat("-e \".[", group, "]\"") : "-e .");
    sources.emplace_back(project.empty() ? "setup.py" : "pyproject.toml");
  }
  return words;
}

Recipes python_recipes(const Package& package) {
  static const RE2 own_test(R"((?:tests?/(?:.*/)?)?(?:test_?[^/]*|[^/]*_test)\.py)");
  static const RE2 any_test(R"((?:.*/)?(?:test_?[^/]*|[^/]*_test)\.py)");
  static const RE2 in_tests_folder(R"(tests/[^/]*\.py)");
  Strings sources;
  const auto wanted = pip_arguments(package, sources);
  if (!package.has_one_like(wanted.empty() && !package.has("pyproject.toml") ? own_test : any_test)) return {};
  const std::string test = package.has("manage.py") ? "manage.py test" : "-m pytest";
  if (package.has("uv.lock"))
    return {{{"uv.lock"}, "uv sync --frozen --all-extras", "uv run --no-sync python " + test}};
  if (package.has("poetry.lock")) return {{{"poetry.lock"}, "poetry install", "poetry run python " + test}};
  Recipes recipes;
  if (!wanted.empty())
    recipes.push_back({sources, cat("python3 -m venv .venv && .venv/bin/pip install -q ", join(wanted, " "), " pytest"),
                       ".venv/bin/python " + test});
  recipes.push_back({{"the Python tests"}, "", "python3 " + test});
  const bool needs_start = package.has_one_like(in_tests_folder) && !package.has("tests/__init__.py");
  recipes.push_back(
      {{"the Python tests"}, "", needs_start ? "python3 -m unittest discover -s tests" : "python3 -m unittest"});
  return recipes;
}

Recipes cmake_recipes(const Package& package) {
  static const RE2 has_tests(R"((?i)\benable_testing\s*\(|\binclude\s*\(\s*CTest)");
  static const RE2 in_build("build/.*");
  if (!RE2::PartialMatch(package.text("CMakeLists.txt"), has_tests)) return {};
  const std::string folder = package.has_one_like(in_build) ? "_build" : "build";
  return {{{"CMakeLists.txt"},
           "",
           cat("cmake -B ", folder, " && cmake --build ", folder, " -j 4 && ctest --test-dir ", folder,
               " --output-on-failure --no-tests=error"),
           {folder}}};
}

Recipes make_recipes(const Package& package) {
  for (const auto* name : {"GNUmakefile", "makefile", "Makefile"}) {
    for (const auto* target : {"test", "check", "tests"}) {
      if (RE2::PartialMatch(package.text(name),
                            cat(R"((?m)^(?:[\w.-]+ +)*)", target, R"((?: +[\w.-]+)* *::?(?:[^=:]|$))")))
        return {{{name}, "", cat("make ", target)}};
    }
  }
  return {};
}

/// The first of each, then the second of each that has one, and so on.
Recipes side_by_side(const std::vector<Recipes>& parts) {
  Recipes whole;
  for (std::size_t rank = 0; std::ranges::any_of(parts, [&](const Recipes& part) { return rank < part.size(); });
       ++rank) {
    auto& recipe = whole.emplace_back();
    for (const auto& part : parts) {
      if (part.empty()) continue;
      const auto& own = part[std::min(rank, part.size() - 1)];
      recipe.sources.insert(recipe.sources.end(), own.sources.begin(), own.sources.end());
      recipe.outputs.insert(recipe.outputs.end(), own.outputs.begin(), own.outputs.end());
      recipe.setup = and_then(recipe.setup, own.setup);
      recipe.gate = and_then(recipe.gate, own.gate);
    }
  }
  return whole;
}

Recipes recipes_for(const Package& package) {
  auto recipes = side_by_side({node_recipes(package), cargo_recipes(package), go_recipes(package),
                               python_recipes(package), cmake_recipes(package)});
  // Beside a toolchain, a Makefile mostly wraps it, often in a container.
  for (auto& recipe : make_recipes(package)) {
    if (!recipes.empty()) recipe.setup = recipes.front().setup;
    recipes.push_back(std::move(recipe));
  }
  if (package.folder.empty()) return recipes;
  const auto inside = [&](const std::string& command) {
    return command.empty() ? "" : cat("(cd ", shell_quote("./" + package.folder), " && ", command, ')');
  };
  for (auto& recipe : recipes) {
    recipe = {{package.folder}, inside(recipe.setup), inside(recipe.gate), recipe.outputs};
    for (auto& output : recipe.outputs) output.insert(0, package.folder);
  }
  return recipes;
}

}  // namespace

std::vector<Recipe> propose_recipes(const ProjectFiles& files) {
  if (auto recipes = recipes_for({files, ""}); !recipes.empty()) return recipes;
  static const RE2 manifest(
      R"(([^./][^/]*/)(?:package\.json|Cargo\.toml|go\.mod|pyproject\.toml|requirements\.txt|CMakeLists\.txt|Makefile))");
  std::set<std::string> folders;
  for (const auto& path : files.paths) {
    if (std::string folder; RE2::FullMatch(path, manifest, &folder)) folders.insert(folder);
  }
  std::vector<Recipes> parts;
  for (const auto& folder : folders) {
    if (!holds({"docs/", "examples/", "vendor/", "third_party/"}, folder))
      parts.push_back(recipes_for({files, folder}));
  }
  return side_by_side(parts);
}

}  // namespace afk
