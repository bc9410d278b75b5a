#include "app/setup/recipes.hpp"

#include "common/json.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

/// "SET-UP | GATE" for each recipe.
Strings proposed(const Variables& files) {
  ProjectFiles project{.read = [&](const std::string& path) { return files.at(path); }};
  for (const auto& file : files) project.paths.insert(file.first);
  Strings lines;
  for (const auto& recipe : propose_recipes(project)) lines.push_back(cat(trim(cat(recipe.setup, " | ", recipe.gate))));
  return lines;
}

std::string with_scripts(const Variables& scripts) { return dump({{"scripts", scripts}}); }

TEST(Recipes, NodeProjectsGetTheirOwnPackageManager) {
  const auto manifest = with_scripts({{"test", "vitest"}, {"typecheck", "tsc --noEmit"}});
  EXPECT_THAT(proposed({{"package.json", manifest}, {"package-lock.json", ""}}),
              ElementsAre("npm ci | npm run typecheck && npm test"));
  EXPECT_THAT(proposed({{"package.json", manifest}, {"pnpm-lock.yaml", ""}}),
              ElementsAre("pnpm install --frozen-lockfile | pnpm run typecheck && pnpm test"));
  EXPECT_THAT(proposed({{"package.json", manifest}, {"yarn.lock", ""}, {".yarnrc.yml", ""}}),
              ElementsAre(StartsWith("yarn install --immutable")));
  EXPECT_THAT(proposed({{"package.json", manifest}, {"bun.lock", ""}}), ElementsAre(EndsWith("bun run test")));
  EXPECT_THAT(proposed({{"package.json", "\xEF\xBB\xBF" + with_scripts({{"test", "node t"}, {"build", "tsc"}})}}),
              ElementsAre("| npm test", "| npm run build && npm test"));
  EXPECT_THAT(proposed({{"package.json", with_scripts({{"test", "echo \"Error: no test specified\" && exit 1"}})}}),
              IsEmpty());
  EXPECT_THAT(refusal_of([] { proposed({{"package.json", "{\n,"}}); }), StartsWith("package.json:2"));
}

TEST(Recipes, NoGateWatches) {
  for (const auto& [scripts, gate] : std::vector<std::pair<Variables, std::string>>{
           {{{"test", "jest --watchAll"}, {"test:ci", "jest"}}, "npm run test:ci"},
           {{{"test", "jest --watch --coverage"}}, "npm exec -c 'jest --coverage'"},
           {{{"test", "jest --watchAll=false -w 2"}}, "npm test"},
           {{{"test", "mocha -w spec"}}, "npm exec -c 'mocha spec'"},
           {{{"test", "npm run unit -- --watch"}, {"unit", "jest src"}}, "npm exec -c 'jest src'"},
           {{{"test", "npm run live"}, {"live", "vitest watch"}}, "npm exec -c 'vitest run'"},
           {{{"test", "nodemon -x tap"}, {"test:unit", "tap"}}, "npm run test:unit"},
           {{{"test", "yarn test:watch"}, {"test:watch", "jest --watch"}}, "npm exec -c jest"},
           {{{"test", "yarn tsc && pnpm live a"}, {"live", "vitest --watch --ui"}},
            "npm exec -c 'yarn tsc && vitest a'"},
           {{{"test", "run-p test:watch"}, {"test:ci", "jest"}}, "npm run test:ci"},
           {{{"test", "bun test --watch"}}, "npm exec -c 'bun test'"},
           {{{"test", "npm run test"}}, "npm test"},
           {{{"test", "vitest -w"}}, "npm exec -c vitest"},
           {{{"test", "tap -w"}}, "npm exec -c tap"},
           {{{"test", "karma start --no-single-run"}}, "npm exec -c 'karma start --single-run'"},
           {{{"test", "ng test --watch"}}, "npm exec -c 'ng test --watch=false'"},
           {{{"test", "ng test --watch false"}}, "npm test"},
           {{{"test", "ng test && eslint"}}, "npm exec -c 'ng test --watch=false && eslint'"},
           {{{"test", "npm run unit"}, {"unit", "ng test"}}, "npm exec -c 'ng test --watch=false'"},
           {{{"pretest", "tsc"}, {"test", "jest --watch"}, {"posttest", "eslint"}},
            "npm exec -c '( tsc ) && ( jest ) && ( eslint )'"},
           {{{"test", "ng test"}}, "npm test -- --watch=false"},
           {{{"test", "karma start"}}, "npm test -- --single-run"}}) {
    EXPECT_THAT(proposed({{"package.json", with_scripts(scripts)}}), ElementsAre("| " + gate));
  }
}

TEST(Recipes, PythonGetsAnEnvironmentOfItsOwn) {
  const auto* project =
      "[project]\r\nname = 'x'\r\n[project.optional-dependencies]\r\ndocs = [\r\n 'a',\r\n]\r\ntest = ['b']\r\n";
  EXPECT_EQ(
      proposed({{"pyproject.toml", project}, {"requirements.txt", ""}, {"src/x/test_a.py", ""}}).at(0),
      R"(python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt -e ".[test]" pytest | .venv/bin/python -m pytest)");
  EXPECT_THAT(proposed({{"pyproject.toml", project}, {"uv.lock", ""}, {"tests/test_a.py", ""}}),
              ElementsAre(StartsWith("uv sync --frozen")));
  EXPECT_THAT(proposed({{"tests/test_a.py", ""}}),
              ElementsAre("| python3 -m pytest", "| python3 -m unittest discover -s tests"));
  EXPECT_THAT(proposed({{"tests/test_a.py", ""}, {"tests/test_b.py", "def test_b():\n  assert 0\n"}}),
              ElementsAre("| python3 -m pytest"));
  EXPECT_THAT(proposed({{"requirements.txt", ""}, {"app.py", ""}}), IsEmpty());
}

TEST(Recipes, EveryToolchainIsCoveredAndMakeComesLast) {
  EXPECT_THAT(proposed({{"Cargo.toml", ""}, {"go.mod", ""}, {"Makefile", "test := x\nall check: a\n\ttrue\n"}}),
              ElementsAre("| cargo test --workspace && go vet ./... && go test ./...",
                          "| cargo test --workspace && go test ./...", "| make check"));
  EXPECT_THAT(proposed({{"CMakeLists.txt", "include(CTest)"}, {"build/script.sh", ""}}),
              ElementsAre(HasSubstr("ctest --test-dir _build")));
  EXPECT_THAT(
      proposed(
          {{"my api/Cargo.toml", ""}, {"docs/Makefile", "test:"}, {"web/package.json", with_scripts({{"test", "x"}})}}),
      ElementsAre("| (cd './my api/' && cargo test --workspace) && (cd ./web/ && npm test)"));
}

}  // namespace
}  // namespace afk
