#include <random>

#include "model/scope.hpp"
#include "proof/runners.hpp"
#include "proof/secrets.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

TEST(Runners, SayWhenNoTestRan) {
  for (const auto* output :
       {"collected 0 items\n=== no tests ran in 0.01s ===", "3 skipped in 0.02s", "Ran 0 tests in 0.000s\n\nOK",
        "Ran 2 tests in 0.0s\n\nOK (skipped=2)", "No tests found, exiting with code 0",
        "\x1b[31mNo test files found\x1b[0m, exiting with code 0", "      Tests  4 skipped (4)",
        "?   \texample.com/a\t[no test files]", "ok  \texample.com/a\t0.002s [no tests to run]",
        "test result: ok. 0 passed; 0 failed; 2 ignored", "No tests were found!!!", "> Task :app:test NO-SOURCE",
        "# tests 0\n# pass 0", "No tasks were executed as part of this run.", " NX   No tasks were run"}) {
    EXPECT_TRUE(read_runner_output(output).no_tests) << output;
  }
}

TEST(Runners, OnePartWithNoTestsSaysNothingOfTheRest) {
  for (const auto* output :
       {"?   \ta\t[no test files]\nok  \tb\t0.01s",
        "test result: ok. 3 passed; 0 failed\ntest result: ok. 0 passed; 0 failed", "2 passed, 1 skipped in 0.1s",
        "Ran 2 tests in 0.0s\n\nOK (skipped=1)", "Tests:       1 skipped, 2 passed, 3 total",
        "web:test: No tests found\napi:test: Tests: 2 passed, 2 total", "> Task :a:test NO-SOURCE\n> Task :b:test",
        ""}) {
    EXPECT_FALSE(read_runner_output(output).no_tests) << output;
  }
}

TEST(Runners, CountWhatCameFromACache) {
  const auto counts = [](const char* output) {
    return cat(read_runner_output(output).cached, '/', read_runner_output(output).cacheable);
  };
  EXPECT_EQ(counts(" Tasks:    8 successful, 8 total\nCached:    7 cached, 8 total"), "7/8");
  EXPECT_EQ(counts("Nx read the output from the cache instead of running the command for 2 out of 2 tasks."), "2/2");
  EXPECT_EQ(counts("ok  \ta\t(cached)\nok  \tb\t0.3s"), "1/2");
  EXPECT_EQ(counts("> Task :compileJava FROM-CACHE\n> Task :test UP-TO-DATE"), "1/1");
}

// In pieces, so that no scanner takes this file for a leak.
const std::string noise = cat("k3Jd8sLq0Zx7Vb2N", "m5Hg9Tr4Wc6Yp1Fe", "Au3R");
const std::string key_header = cat("-----BEGIN RSA PRIVATE", " KEY-----");

TEST(Secrets, AreFoundAndBlankedOut) {
  for (const auto& text :
       {cat("x = 'ghp_", noise, "'"), cat("AKIA", upper(noise).substr(0, 16)), cat("sk-ant-", "api03-", noise),
        cat(key_header, '\n', noise, "\n-----END RSA PRIVATE KEY-----"),
        cat(R"({"key": ")", key_header, R"(\n)", noise, R"(\n"})"), cat("API_TOKEN=", noise),
        cat("password: \"", noise, '"'), cat("postgres://app:", noise, "@db/app")}) {
    EXPECT_THAT(lower(without_secrets(text)),
                AllOf(HasSubstr("[redacted]"), Not(HasSubstr(lower(noise).substr(0, 12)))))
        << text;
  }
  EXPECT_THAT(find_secrets("a.txt", "it is plain-looking-value", {"plain-looking-value"}), SizeIs(1));
}

TEST(Secrets, HonestTextIsLeftAlone) {
  for (const auto& text :
       {cat("token = os.environ['GITHUB_TOKEN']"), cat("ghp_", std::string(36, 'x')),
        cat("API_KEY=your-key-goes-here-123"), cat("if line == '", key_header, "':"), cat("sha256 = \"", noise, '"'),
        cat("password = \"correct horse battery staple\""), cat("postgres://app:${PASSWORD_FROM_ENV}@db/app"),
        cat("token_url = \"https://example.com/oauth2/v1/token\"")}) {
    EXPECT_THAT(find_secrets("src/app.py", text), IsEmpty()) << text;
  }
  EXPECT_THAT(find_secrets("tests/test_login.py", cat("password = \"", noise, '"')), IsEmpty());
}

TEST(Secrets, AreFoundAtTheEndOfMuchVariedText) {
  std::mt19937 random(1);
  const Strings pieces{"token", "secret", "=", ":", "\"", "a", "7", "_", "/", " ", "\n", "sk-", "x://"};
  std::string text;
  while (text.size() < 300'000) text += pieces[random() % pieces.size()];
  EXPECT_THAT(without_secrets(cat(text, " ghp_", noise)), EndsWith(" [redacted]"));
}

TEST(Scopes, CoverFoldersAndWildcards) {
  for (const auto* glob : {"src", "src/", "./src/**", "src/*", "*.py", "src/**/*.py", "src/**.py", "src/a/b.py", "."})
    EXPECT_TRUE(is_in_scope({glob}, "src/a/b.py")) << glob;
  for (const auto* glob : {"sr", "src/*.py", "b.py", "*.md", "a/", "src/a/b.pyc"})
    EXPECT_FALSE(is_in_scope({glob}, "src/a/b.py")) << glob;
  EXPECT_TRUE(is_in_scope({"app/[id]/"}, "app/[id]/page.tsx"));
}

TEST(Scopes, TheLargestSetIsAsLargeAsAnyAndAvoidsWhatIsTaken) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto file = [&] { return cat(random() % 9, ".txt"); };
    std::vector<Strings> scopes(7);
    for (auto& scope : scopes) scope = {file(), file()};
    const Strings taken{file()};
    const std::size_t most = 1 + random() % 4;
    const auto can_run = [&](const std::vector<std::size_t>& set) {
      auto busy = taken;
      for (const auto one : set) {
        if (scopes_overlap(scopes[one], busy)) return false;
        busy.append_range(scopes[one]);
      }
      return set.size() <= most;
    };
    std::vector<std::vector<std::size_t>> sets{{}};
    for (std::size_t one = 0; one < scopes.size(); ++one) {
      for (auto set : std::vector(sets)) {
        set.push_back(one);
        if (can_run(set)) sets.push_back(std::move(set));
      }
    }
    std::ranges::sort(sets);
    const auto best = std::ranges::max_element(sets, {}, [](const auto& set) { return set.size(); });
    EXPECT_EQ(largest_disjoint_set(scopes, taken, most), *best) << "seed " << seed;
  }
}

TEST(Scopes, OneThatFitsIsFoundBehindHundredsThatClash) {
  std::vector<Strings> scopes;
  scopes.reserve(501);
  for (int n = 0; n < 500; ++n) scopes.push_back({cat(n, ".txt"), "package.json"});
  scopes.push_back({"docs/"});
  EXPECT_THAT(largest_disjoint_set(scopes, {}, 10), ElementsAre(0, 500));
}

TEST(Scopes, ManyThatCoverEverythingDoNotHideTheRest) {
  std::vector<Strings> scopes(50, {"**"});
  for (int n = 0; n < 450; ++n) scopes.push_back({cat(n, ".txt")});
  EXPECT_THAT(largest_disjoint_set(scopes, {}, 3), ElementsAre(50, 51, 52));
}

TEST(Scopes, OverlapWhenOnePathCouldBeInBoth) {
  for (const auto& [a, b] : {std::pair{"src/", "src/a.py"},
                             {"*.py", "docs/"},
                             {"src/a*", "src/*b.py"},
                             {"v1.2", "v1.2/*.c"},
                             {"a.txt", "a.txt"}}) {
    EXPECT_TRUE(scopes_overlap({a}, {b}) && scopes_overlap({b}, {a})) << a << ' ' << b;
  }
  for (const auto& [a, b] : {std::pair{"src/", "docs/"},
                             {"*.py", "*.md"},
                             {"one.txt", "two.txt"},
                             {"src/a/**", "src/b/**"},
                             {"*.py", "README.md"}}) {
    EXPECT_FALSE(scopes_overlap({a}, {b}) || scopes_overlap({b}, {a})) << a << ' ' << b;
  }
}

}  // namespace
}  // namespace afk
