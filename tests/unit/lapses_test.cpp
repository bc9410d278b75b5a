#include "worker/lapses.hpp"

#include <random>
#include <ranges>

#include "common/process.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

class GateLapses : public Test {
 protected:
  GateLapses() { fs::create_directories(slot.tree() / ".git"); }

  [[nodiscard]] Output bash(const std::string& script) const {
    return run({.argv = {"bash", "-o", "pipefail", "-c", script},
                .environment = {{"PATH", "/usr/bin:/bin"}},
                .folder = slot.tree()});
  }

  /// Also holds the script to doing just what it does when nothing is noted.
  [[nodiscard]] Strings lapses_of(const std::string& gate) const {
    const auto script = cat("ok() { echo ok \"$@\"; }; bad() { echo bad \"$@\"; return 3; }; ", gate);
    fs::remove(slot.tree() / ".git/afk-lapses");
    const auto plain = bash(script);
    const auto noting = bash(noting_lapses(script, slot));
    EXPECT_EQ(noting.status, plain.status) << gate;
    EXPECT_EQ(noting.out, plain.out) << gate;
    EXPECT_EQ(noting.err, plain.err) << gate;
    return read_lapses(slot) | std::views::keys | std::ranges::to<Strings>();
  }

  Scratch root;
  Slot slot{root.path()};
};

TEST_F(GateLapses, AFailureThatCutsAChainShortIsNoted) {
  for (const auto* gate : {"bad 1 && ok; ok",
                           "ok && bad 1 && ok\nok\n",
                           "ok &&\n  bad 1 &&  # why\n  ok\nok",
                           "bad 2 || bad 1 && ok; ok",
                           "test -d . && bad 1 && ok; ok",
                           "set -e; bad 1 && ok; ok",
                           "for each in a b; do bad 1 && ok; done; ok",
                           "for ((i = 0; i < 2; i++)) do bad 1 && ok; done; ok",
                           "if ok; then bad 1 && ok; fi; ok",
                           "if bad; then ok; elif bad; then ok; else bad 1&&ok; fi; ok",
                           "case a in b) ok ;; (a | c) bad 1 && ok ;; esac; ok",
                           "{ bad 1 && ok; } >/dev/null 2>&1; ok",
                           "check() { bad 1 && ok; ok; }; check",
                           "function check { bad 1 && ok; ok; }; check",
                           "bad 1 && { ok || exit 1; }; ok",
                           "bad 1 && LANG=C ok; ok",
                           "( set -e; bad 1; ok ) && ( ok )",
                           "cd . && { bad 1; ok; } && ok",
                           "bad 1 && out=$(ok); ok",

                           "check() ( bad 1 && ok; ok ); check",
                           "if ok; then(ok) && bad 1 && ok; fi; ok",
                           "check() { bad 1 && ok; ok; }; export -f check ok bad; bash -c check"})
    EXPECT_THAT(lapses_of(gate), ElementsAre("bad 1")) << gate;
  EXPECT_THAT(lapses_of("bad 'it'\\''s' 2>&1 | cat && ok; ok"), ElementsAre("bad 'it'\\''s' 2>&1 | cat"));
  EXPECT_THAT(lapses_of("! ok TODO # none left\nok"), ElementsAre("! ok TODO"));
  EXPECT_THAT(lapses_of("(cd . && bad 1 && ok); ok"), ElementsAre("( cd . && bad 1 && ok )"));
  EXPECT_THAT(lapses_of("(ok && ok; exit 1); ok"), ElementsAre("( { ok; } ... )"));
  EXPECT_THAT(lapses_of("ok && ! test -d .; ok"), ElementsAre("! test -d ."));
}

TEST_F(GateLapses, AFailureOfAJobThatIsWaitedForIsNoted) {
  for (const auto* gate : {"false 1 & ok & wait", "for each in a b; do false 1 & done; wait", "false 1 && ok & wait"})
    EXPECT_THAT(lapses_of(gate), ElementsAre("false 1")) << gate;
}

TEST_F(GateLapses, AFailureThatChoosesTheWayOnIsNot) {
  for (const auto* gate : {"bad && ok || ok; ok",
                           "{ bad && ok; ok; } || ok; ok",
                           "! bad; ok",
                           "! { bad && ok; }; ok",
                           "if bad && ok; then ok; fi; ok",
                           "while bad && ok; do ok; done; ok",
                           "[ -e absent ] && ok; ok",
                           "[[ -e absent && a < b ]] && ok; ok",
                           "((1 > 2 && 1)) && ok; ok",
                           "command -v absent && ok; ok",
                           "! test -d . && ok; ok",
                           "for try in 1 2; do bad && break; ok; done",
                           "bad TODO && exit 1; ok",
                           "bad TODO && { ok found; exit 1; }; ok",
                           "bad && found=1; ok",
                           "ready() { bad && ok; }; ready || ok",
                           "bad && ok & ok $! >/dev/null; wait",
                           "grep -qs x absent && ok; ok",
                           "LANG=C test -e absent && ok; ok",
                           "{ [ -e absent ] || [ -e gone ]; } && ok; ok",
                           "rm absent && ok; ok"})
    EXPECT_THAT(lapses_of(gate), IsEmpty()) << gate;
}

TEST_F(GateLapses, WhatOnlyLooksLikeAChainIsLeftAlone) {
  for (const auto* part :
       {"ok 'a && b; c' \"d && e; f\" g\\&\\&h", "ok ${unset:-a && b; c} \"${unset:-\"d && e; f\"}\"",
        "ok $'it\\'s && b; c'", "ok `# a && b` `# c; d`", "ok \"$(case a in a) echo \"b && c; d\" ;; esac)\"",
        "cat <<'END' && ok\na && b; it's\nEND", "cat <<-END | cat\n\ta && b\n\tEND", "cat <<END\n END\na && b\nEND",
        "{ time -p { ok; }; } 2>/dev/null", "cat <<< 'a && b' &>/dev/null", "list=(a b); ok ${#list[@]} $((1 << 2)) $#",
        "diff <(ok && ok) <(ok; ok)", "ok a#b # && it's", "mkdir -p made && ok $_", "ok if then done } && ok \\\n more",
        "2>/dev/null ok && ok"})
    EXPECT_THAT(lapses_of(cat(part, "\nbad 1 && ok; ok")), ElementsAre("bad 1")) << part;
}

TEST_F(GateLapses, AScriptThatIsPastReadingIsRunAsItStands) {
  const auto deep =
      cat(std::views::repeat(std::string_view("{ "), 100'000) | std::views::join | std::ranges::to<std::string>(),
          "a && b; c");
  for (const auto& gate : Strings{"a && b; fi", "a && b; (c", "a && b; c &&", "a && ; b", deep})
    EXPECT_THAT(noting_lapses(gate, slot), EndsWith(" ERR; " + gate));
}

std::string random_script(std::mt19937& random, int depth) {
  const auto pick = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  if (depth == 0)
    return replace_all(pick({"ok @", "ok @", "bad @", "! bad @", "! ok @", "bad @ | cat"}), "@", cat(random() % 1000));
  std::string script;
  for (const char letter :
       pick({"@ && @", "@ && @ && @", "@ || @", "@ &&\n@", "@; @", "@\n@", "{ @; }", "( @ )", "( set -e; @; @ )",
             "{ @; } | cat", "if @; then @; else @; fi", "for i in 1 2; do @; done", "case a in a) @ ;; esac",
             "{ f() { @; }; f; }", "{ @ & wait; }"}))
    script += letter == '@' ? random_script(random, depth - 1) : cat(letter);
  return script;
}

TEST_F(GateLapses, NotingChangesNeitherWhatAGateDoesNorItsStatus) {
  std::mt19937 random(7);
  int with_lapses = 0;
  for (int round = 0; round < 150; ++round)
    with_lapses += lapses_of(random_script(random, 1 + round % 4)).empty() ? 0 : 1;
  EXPECT_GT(with_lapses, 30);
}

}  // namespace
}  // namespace afk
