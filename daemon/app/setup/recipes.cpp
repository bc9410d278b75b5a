#include "app/setup/recipes.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "common/json.hpp"
#include "intake/verify_command.hpp"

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

/// Returns whether there were any. CI=true, which every gate has, is enough for a plain vitest or react-scripts.
bool drop_watch_options(std::string& script) {
  static const RE2 spaced_value(R"((--watch(?:All)?|--single-run) (true|false)\b)");
  static const RE2 flag(R"( (?:--watch(?:All)?(?:=true)?|--ui|--no-single-run|--single-run=false)([ ;&|)]|$))");
  static const RE2 short_flag(R"(\b((?:mocha|tsc|ava|vitest|tap|rollup|webpack|babel)\b[^&|;]*) -w([ ;&|)]|$))");
  static const RE2 word(R"(\bvitest (?:watch|dev)\b)");
  RE2::GlobalReplace(&script, spaced_value, "\\1=\\2");
  bool has_changed = false;
  while (RE2::GlobalReplace(&script, flag, "\\1") > 0 || RE2::GlobalReplace(&script, short_flag, "\\1\\2") > 0 ||
         RE2::GlobalReplace(&script, word, "vitest run") > 0)
    has_changed = true;
  return has_changed;
}

/// Angular and Karma watch unless they are told not to. Returns the options that it added.
Strings add_single_run_options(std::string& script) {
  static const RE2 runner(R"((?s)(.*?\b(ng test|karma start)\b)([^&|;]*))");
  static const RE2 says_once("--watch=false|--no-watch|--single-run");
  Strings added;
  std::string mended;
  re2::StringPiece rest(script);
  for (std::string start, name, options; RE2::Consume(&rest, runner, &start, &name, &options); mended += options) {
    mended += start;
    if (!RE2::PartialMatch(options, says_once))
      mended += ' ' + added.emplace_back(name == "ng test" ? "--watch=false" : "--single-run");
  }
  script = mended.append(rest.data(), rest.size());
  return added;
}

class NodeScripts {
 public:
  NodeScripts(Json scripts, std::string manager) : scripts_(std::move(scripts)), manager_(std::move(manager)) {}

  /// The command for the first of these scripts that comes to an end, or can be made to.
  [[nodiscard]] std::string first_of(const Strings& names) const {
    static const RE2 never_ends(
        R"(\b(?:nodemon|chokidar|onchange|cypress open|tsx watch|(?:tsc|npm)-watch)\b|--watch-|\w:watch\b|\swatch:)");
    static const RE2 ends_in_runner(R"(\b((?:ng test|karma start)\b[^&|;]*)$)");
    std::string mended;
    for (const auto& name : names) {
      if (text_at(scripts_, name).empty()) continue;
      int calls_left = 32;
      auto script = spelt_out(name, "", calls_left);
      if (script.contains("no test specified") || RE2::PartialMatch(script, never_ends)) continue;
      const bool had_options = drop_watch_options(script);
      const auto added = add_single_run_options(script);
      auto command = name == "test" && manager_ != "bun" ? manager_ + " test" : cat(manager_, " run ", name);
      if (!had_options && added.empty()) return command;
      // An option reaches only the script's own last command.
      if (std::string last; !had_options && added.size() == 1 &&
                            RE2::PartialMatch(text_at(scripts_, name), ends_in_runner, &last) &&
                            add_single_run_options(last) == added)
        return cat(command, manager_ == "npm" ? " -- " : " ", added.front());
      if (mended.empty()) mended = "npm exec -c " + shell_quote(script);
    }
    return mended;
  }

 private:
  /// Between its pre and post scripts, and with the scripts that it calls in place of their names.
  [[nodiscard]] std::string spelt_out(const std::string& name, const std::string& arguments, int& calls_left) const {
    Strings steps;
    for (const auto& step : {"pre" + name, name, "post" + name}) {
      const auto script = text_at(scripts_, step);
      if (!script.empty()) steps.push_back(without_calls(step == name ? script + arguments : script, calls_left));
    }
    return all_commands(steps);
  }

  [[nodiscard]] std::string without_calls(const std::string& script, int& calls_left) const {
    static const RE2 call(R"((?s)(.*?)\b(((?:npm|pnpm|yarn|bun)(?: run(?:-script)?)?)(?: -s| --silent)? (\w[\w:.-]*))"
                          R"((?: -s\b| --silent)?((?: +[^ &|;)]+)*)))");
    static const RE2 separator("^ --( |$)");
    std::string out;
    re2::StringPiece rest(script);
    for (std::string before, whole, caller, name, arguments;
         RE2::Consume(&rest, call, &before, &whole, &caller, &name, &arguments);) {
      // Without "--", npm keeps the options, which may name another package. "bun test" is bun's own runner.
      const bool passes_on =
          RE2::Replace(&arguments, separator, "\\1") || arguments.empty() || !caller.starts_with("npm");
      const bool is_call = passes_on && caller != "bun" && (caller != "npm" || name == "test");
      if (is_call && !text_at(scripts_, name).empty() && calls_left-- > 0) {
        whole = spelt_out(name, arguments, calls_left);
        if (whole.contains(';') || whole.contains("||") || whole.starts_with("cd ")) whole = cat("( ", whole, " )");
      }
      out += before + whole;
    }
    return out.append(rest.data(), rest.size());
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
    recipes.push_back({{"package.json"}, setup, and_then(build, gate), {}, true});
  return recipes;
}

Recipes cargo_recipes(const Package& package) {
  if (!package.has("Cargo.toml")) return {};
  return {{{"Cargo.toml"}, "", "cargo test --workspace", {"target"}}};
}

Recipes go_recipes(const Package& package) {
  if (!package.has("go.mod")) return {};
  return {{{"go.mod"}, "", "go vet ./... && go test ./..."}, {{"go.mod"}, "", "go test ./...", {}, true}};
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
  // unittest passes over these without a word.
  static const RE2 only_for_pytest(R"((?m)^(?:(?:async )?def test|class Test\w*(?:\((?:object)?\))?:))");
  if (std::ranges::any_of(package.files.paths, [&](const std::string& path) {
        return path.starts_with(package.folder) && RE2::FullMatch(path, any_test) &&
               RE2::PartialMatch(package.files.read(path), only_for_pytest);
      }))
    return recipes;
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
    recipe.keeps_tests = true;
    for (const auto& part : parts) {
      if (part.empty()) continue;
      const auto& own = part[std::min(rank, part.size() - 1)];
      recipe.sources.append_range(own.sources);
      recipe.outputs.append_range(own.outputs);
      recipe.setup = and_then(recipe.setup, own.setup);
      recipe.gate = and_then(recipe.gate, own.gate);
      recipe.keeps_tests = recipe.keeps_tests && (own.keeps_tests || rank >= part.size());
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
    recipe = {{package.folder}, inside(recipe.setup), inside(recipe.gate), recipe.outputs, recipe.keeps_tests};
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
