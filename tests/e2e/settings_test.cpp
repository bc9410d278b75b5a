#include "support/world.hpp"

namespace afk {
namespace {

class Settings : public World {
 protected:
  Settings() { task("a"); }

  void expect_refusal(const Output& output, const std::string& words) const {
    EXPECT_EQ(output.status, 2) << words;
    EXPECT_THAT(cat(first_line(output.err)), HasSubstr(words));
    EXPECT_THAT(launches(), IsEmpty());
    EXPECT_EQ(ctl({"status"}).status, 43);
  }

  [[nodiscard]] Output plan_with(const std::string& text, Strings options = {}) const {
    write_file(repo / ".afk.env", text);
    options.insert(options.begin(), {"plan", tasks});
    return ctl(options);
  }
};

TEST_F(Settings, BadArgumentsAreRefusedBeforeAnythingStarts) {
  expect_refusal(try_run({"--fro", "2h"}), "unknown option --fro. Did you mean --for?");
  expect_refusal(try_run({"--for", "8"}), "needs a unit");
  expect_refusal(try_run({"--for", "1h", "--until", "07:00"}), "Give one");
  expect_refusal(try_run({"--until", "25:00"}), "time of day");
  expect_refusal(try_run({"-j", "0"}), "JOBS is \"0\"");
  expect_refusal(try_run({"--set", "TIMOUT=1h"}), "Did you mean TIMEOUT?");
  expect_refusal(try_run({"--pipeline", "quik"}), "Did you mean quick?");
  expect_refusal(try_run({"--set", "BASE_BRANCH=nowhere"}), "no such branch");
  expect_refusal(try_run({"--set", "SANDBOX_WRITABLE=/no/such/folder"}), "does not exist");
  expect_refusal(ctl({"run", "no-tasks/"}), "\"no-tasks/\" does not exist");
  expect_refusal(ctl({"run", tasks, "--path", home, "--set", "VERIFY_CMD=true"}), "not in a git repository");
}

TEST_F(Settings, AMissingGateOrAgentIsRefusedWithTheWayOut) {
  expect_refusal(try_run({"--set", "AGENT_CMD=no-such-agent --go"}), "no-such-agent, which was not found");
  expect_refusal(try_run({"--set", "AGENT_CMD=", "--set", "AGENT=hal"}), "AGENT is \"hal\"");
  const auto only_basics = root / "basics";
  sh(cat("mkdir ", only_basics.string(), "; ln -s $(which git bash bwrap) ", only_basics.string()));
  env["PATH"] = only_basics;
  expect_refusal(try_run({"--set", "AGENT_CMD="}), "npm install -g @anthropic-ai/claude-code");
  settings = {{"VERIFY_COMMAND", "make test"}};
  expect_refusal(try_run(), "VERIFY_CMD is not set");
  EXPECT_THAT(try_run().err, HasSubstr("VERIFY_COMMAND is not a setting, and is ignored. Did you mean VERIFY_CMD?"));
}

TEST_F(Settings, FlagsBeatTheEnvironmentWhichBeatsADefault) {
  const std::string text = "VERIFY_CMD=\"${VERIFY_CMD:-from file}\"\n: \"${JOBS:=2}\"\n";
  EXPECT_THAT(plan_with(text).out, AllOf(HasSubstr("from file"), HasSubstr("2 at a time")));
  env["VERIFY_CMD"] = "from caller";
  env["JOBS"] = "3";
  EXPECT_THAT(plan_with(text).out, AllOf(HasSubstr("from caller"), HasSubstr("3 at a time")));
  EXPECT_THAT(plan_with(text, {"--set", "VERIFY_CMD=from flag", "-j4"}).out,
              AllOf(HasSubstr("from flag"), HasSubstr("4 at a time")));
}

TEST_F(Settings, AVariableMeantForAnotherToolChangesNothing) {
  env["SANDBOX"] = "0";
  env["MODEL"] = "theirs";
  EXPECT_THAT(plan_with("VERIFY_CMD=true\n").out, HasSubstr("claude, 1 at a time, sandboxed"));
}

TEST_F(Settings, AFileSavedOnWindowsMeansTheSame) {
  const auto clean = plan_with("# Ours\nexport VERIFY_CMD='make test'\nrunner=x\nJOBS=2 # $runner\n");
  EXPECT_EQ(clean.err, "");
  EXPECT_EQ(plan_with("\xEF\xBB\xBF# Ours\r\nexport VERIFY_CMD='make test'\r\nJOBS=2").out, clean.out);
}

TEST_F(Settings, ASlipInTheFileIsNamedWithItsLine) {
  expect_refusal(plan_with("JOBS=2\nVERIFY_CMD=make test\n"), ".afk.env:2: a value with spaces needs quotes");
  expect_refusal(plan_with("VERIFY_CMD = 'make'\n"), ".afk.env:1: the file is shell");
  expect_refusal(plan_with("JOBS=2\nVERIFY_CMD='make\n"), ".afk.env: line 2");
  expect_refusal(plan_with("JOBS=2\nJOBS=two\n# JOBS=3\n"), ".afk.env:2: JOBS is \"two\"");
  expect_refusal(plan_with("JOBS=2\n", {"-j0"}), "afkctl: JOBS is \"0\"");
  expect_refusal(plan_with("exit 0\n"), "exits before its end");
}

TEST_F(Settings, NoDollarAndDigitIsTakenForAnArgument) {
  for (const auto* line : {R"(MAX_COST="${MAX_COST:-$25}")", "JOBS=2 MAX_COST=$25", R"(: "${MAX_COST:=$25}")",
                           "MAX_COST=${25}", R"(MAX_COST="${MAX_COST:-'$5'}")", R"(export MODEL="it's" "MAX_COST=$25")",
                           "if true; then MAX_COST=$1k; fi", "CAP=$25; MAX_COST=$CAP", "CAP=$25\nMAX_COST=$((CAP * 2))",
                           "CAP=$25\nMAX_COST=$CAP\nunset CAP", "MAX_COST=0$0.50", "cap() { MAX_COST=$1; }; cap $25",
                           R"(VERIFY_CMD="make | awk '{exit $2}'")", "PASS_ENV=WORD WORD=pa$5word"}) {
    expect_refusal(plan_with(cat("JOBS=2\n", line, '\n')), ".afk.env:2: the shell takes $ and a digit");
  }
  expect_refusal(plan_with("CAP=\\\n$25\nMAX_COST=$CAP\n"), ".afk.env:2: the shell takes $ and a digit");
}

TEST_F(Settings, ArgumentsThatAreMeantStillWork) {
  write_file(repo / "tools.sh", "[ $# = 0 ] && COUNT=3\n");
  const auto planned = plan_with(R"sh(VERIFY_CMD='make | awk "{exit \$2}"; echo $1' # was $25
. ./tools.sh
second() { echo "$2"; }
false
[ $? = 1 ] && JOBS=$(second 1 "$COUNT" | awk '{print $1}')
MAX_COST="\$25"
)sh");
  EXPECT_EQ(planned.err, "");
  EXPECT_THAT(planned.out, AllOf(HasSubstr(R"(make | awk "{exit \$2}"; echo $1)"), HasSubstr("3 at a time")));
}

TEST_F(Settings, ACapThatComesOutEmptyIsPointedOut) {
  EXPECT_THAT(plan_with("MAX_COST=$BUDGTE\n").err, HasSubstr("MAX_COST comes out empty"));
  EXPECT_THAT(plan_with("MAX_COST=\nMAX_COST=\"${MAX_COST:-$BUDGTE}\"\n").err, HasSubstr("MAX_COST comes out empty"));
  for (const auto* line : {"MAX_COST=", "MAX_COST='' # none", R"(MAX_COST="${MAX_COST:-}")", R"(: "${MAX_COST:=}")",
                           "MAX_COST=\nexport MAX_COST\nMAX_TOKENS=${MAX_COST:+1M}1"})
    EXPECT_EQ(plan_with(cat("VERIFY_CMD=true\n", line)).err, "") << line;
}

TEST_F(Settings, ASettingCountsWhetherOrNotItIsExported) {
  write_file(repo / "afk.sh", "VERIFY_CMD=true\n");
  for (const auto* text : {"set -a; . ./afk.sh; set +a\nJOBS=3", ". ./afk.sh; JOBS=3; export -n JOBS",
                           "set -euxv\n. ./afk.sh\ndeclare +x JOBS=3"}) {
    const auto planned = plan_with(text);
    EXPECT_THAT(planned.out, HasSubstr("3 at a time")) << text;
    EXPECT_EQ(planned.err, "") << text;
  }
  env["JOBS"] = "3";
  EXPECT_THAT(plan_with("set +a\nJOBS=3").out, HasSubstr("3 at a time"));
}

TEST_F(Settings, AnApplicationsFileCannotSwitchTheSandboxOff) {
  write_file(repo / ".env", "MODEL=gpt-4o\nSANDBOX=false\n");
  for (const auto* after : {"", "SANDBOX=${SANDBOX:-1}", R"(: "${SANDBOX:=1}")", "VERIFY_CMD='SANDBOX=1 make'"})
    expect_refusal(plan_with(cat("set -a; . ./.env; set +a\n", after)), "./.env:2: SANDBOX would switch");
  for (const auto* text : {"export $(xargs < .env)", R"sh(eval "$(cat .env)")sh"})
    expect_refusal(plan_with(text), "SANDBOX would switch");
  const auto planned = plan_with(". ./.env\nSANDBOX=1\n");
  EXPECT_EQ(planned.status, 0);
  EXPECT_THAT(planned.err, AllOf(HasSubstr("./.env:1: MODEL counts as afkd's setting"), Not(HasSubstr("SANDBOX"))));
  EXPECT_EQ(plan_with("VERIFY_CMD=true\n. ./.env\nunset MODEL\n", {"--set", "SANDBOX=0"}).err, "");
  fs::rename(repo / ".env", repo / ".afk.local");
  EXPECT_EQ(plan_with("VERIFY_CMD=true\n. ./.afk.local\n").err, "");
  EXPECT_THAT(ctl({"doctor", "--no-gate"}).out, HasSubstr("end .afk.env with SANDBOX=1"));
}

TEST_F(Settings, AHelperVariableIsNotCalledIgnored) {
  write_file(repo / "activate", "_OLD_PATH=$PATH\nPS1='(v) '\nexport VIRTUAL_ENV_PROMPT=v\n");
  for (const auto* text : {"N=2; JOBS=$((N*2))", "N=2; JOBS=$(( (1+1) * N ))", ". ./activate",
                           R"(PY=python3; VERIFY_CMD="${PY:-python} x")"})
    EXPECT_EQ(plan_with(cat("VERIFY_CMD=true\n", text)).err, "") << text;
  for (const auto* text : {R"(TIMOUT="${TIMOUT:-1h}")", R"(: "${TIMOUT:=1h}")", "JOBS=$((1)); TIMOUT=1h"})
    EXPECT_THAT(plan_with(text).err, HasSubstr("TIMOUT is not a setting")) << text;
}

TEST_F(Settings, WithNoSandboxAGateRunsNoTrackedFileOfTheCheckout) {
  fs::create_directories(repo / "bin");
  for (const auto* name : {"check", "tool"}) {
    write_file(repo / "bin" / name, "true\n");
    fs::permissions(repo / "bin" / name, fs::perms::owner_all);
  }
  sh(cat("git -C ", shell_quote(repo.string()), " add bin/check"));
  const auto with_gate = [&](const char* gate) {
    return plan_with(cat("SANDBOX=0 PATH=$PWD/bin:$PATH\nVERIFY_CMD=\"", gate, "\"\n"));
  };
  for (const auto* gate : {"sh $PWD/bin/check", "cd $PWD/bin && ./check", "true && CI=1 check"})
    expect_refusal(with_gate(gate), ".afk.env:2: VERIFY_CMD names ");
  for (const auto* gate : {"$PWD/bin/tool", "tool check", "bin/check", "PATH=bin:\\$PATH check"})
    EXPECT_EQ(with_gate(gate).status, 0) << gate;
}

TEST_F(Settings, AFileThatItSourcesIsCheckedToo) {
  for (const auto* line : {"MAX_COST=$25", "export MAX_COST=\"$5\"", "CAP=$2.50; MAX_COST=$CAP",
                           "MAX_COST=${MAX_COST:-$25}", R"(VERIFY_CMD="make | awk '{exit $2}'")", "MODEL=a${1}",
                           "cap() { MAX_COST=$1; }; cap $25", "PASS_ENV=WORD WORD=pa$5word"}) {
    write_file(repo / "afk-caps", cat("JOBS=2\n", line));
    expect_refusal(plan_with(". ./afk-caps\n"), "./afk-caps:2: the shell takes $ and a digit");
  }
  write_file(repo / "afk-caps", "VERIFY_CMD=\"make; exit $?\"\n");
  expect_refusal(plan_with(". ./afk-caps\n"), "./afk-caps:1: in double quotes");
  write_file(repo / "afk-caps",
             "MAX_COST='$25'\nVERIFY_CMD='a=$25 make'\ncap() { MAX_TASK_COST=$1; }\ncap 5\n"
             "LANG=${1:-C}\nf() { local option=$1; }; f $1\n");
  EXPECT_EQ(plan_with(". ./afk-caps\n").err, "");
}

TEST_F(Settings, ASlipIsFollowedThroughOtherVariables) {
  for (const auto* text :
       {R"(C="make; exit $?"; VERIFY_CMD=$C)", "A=\"exit $?\"\nB=\"make; $A\"\nB+=' # b'\nVERIFY_CMD=${VERIFY_CMD:-$B}",
        R"(C=(make "; exit $?"); VERIFY_CMD="${C[*]}")", R"(gate() { local c=$1; VERIFY_CMD=$c; }; gate "a; exit $?")",
        R"(printf -v VERIFY_CMD '%s' "make; exit $?")", R"(for c in "make; exit $?"; do VERIFY_CMD=$c; done)",
        "read -r -d '' VERIFY_CMD <<END\nmake \"a\"; exit $?\nEND", R"(DB=t_$AFK_TASK; SETUP_CMD="createdb $DB")",
        R"(C="make; exit $?"; PASS_ENV=C; VERIFY_CMD='eval "$C"')", R"(: "${C:=a; exit $?}"; VERIFY_CMD=$C)",
        R"(C=$(echo "make; exit $?"); VERIFY_CMD=$C)", R"(C="make; exit $?" n=C; VERIFY_CMD=${!n})"})
    expect_refusal(plan_with(cat("JOBS=2\n", text, '\n')), ".afk.env:2: in double quotes");
  expect_refusal(plan_with("C=$(cat <<END\nmake; exit $?\nEND\n)\nVERIFY_CMD=$C\n"), "in double quotes");
  expect_refusal(plan_with("C=\"test -z '$(ls)'\"\nADVISORY_CMD=$C\n"), ".afk.env:1: this $(...) or `...` runs once");
  expect_refusal(plan_with("T=pytest\nVERIFY_CMD='$T'\n"), ".afk.env:1: VERIFY_CMD uses $T when it runs");
  EXPECT_THAT(plan_with("VERIFY_CMD='$RUNNER'\n").err, HasSubstr("starts with $RUNNER"));
  EXPECT_THAT(plan_with("C=\"true $SUITE\"\nVERIFY_CMD=$C\n").err, HasSubstr(".afk.env:1: $SUITE is not set"));
}

TEST_F(Settings, VariablesOfTheFilesOwnStillWork) {
  for (const auto* text :
       {R"(C='make; exit $?'; VERIFY_CMD=$C)", R"sh(C="$(echo 'make; exit $?')"; VERIFY_CMD=$C)sh",
        R"(C="a $?"; C=make; VERIFY_CMD="$C; exit \$?")",
        R"(M=$(printf '%s' "make" | awk '{print $1}'); true; rc=$?; [ $rc = 0 ] && VERIFY_CMD="$M; exit \$?")",
        "read -r -d '' VERIFY_CMD <<'END'\nmake; exit $?\nEND", "VERIFY_CMD=$(cat <<END\nmake; exit \\$?\nEND\n)",
        R"(T=a PASS_ENV=T; VERIFY_CMD='$T $HOME/gate; make; exit $?')"}) {
    const auto planned = plan_with(cat(text, '\n'));
    EXPECT_THAT(planned.out, HasSubstr("make; exit $?")) << text;
    EXPECT_EQ(planned.err, "") << text;
  }
}

TEST_F(Settings, AGateThatCouldJudgeTheCheckoutIsRefused) {
  fs::create_directory_symlink(repo, home / "link");
  for (const auto* text :
       {R"(VERIFY_CMD="cd $PWD && make")", R"sh(R=$(pwd); VERIFY_CMD="make -C'$R'")sh",
        R"sh(R=$(git rev-parse --show-toplevel); VERIFY_CMD="pytest $R/tests")sh", "VERIFY_CMD='cd ~/link; make'",
        R"(R=$PWD PASS_ENV=R VERIFY_CMD='cd "$R" && make')", R"(VERIFY_CMD="PYTHONPATH=a:${BASH_SOURCE%/*} pytest")"}) {
    expect_refusal(plan_with(cat("SANDBOX=0\n", text, '\n')), ".afk.env:2: VERIFY_CMD names ");
    const auto sandboxed = plan_with(text);
    EXPECT_EQ(sandboxed.status, 0) << text;
    EXPECT_THAT(sandboxed.err, HasSubstr("which the sandbox hides")) << text;
  }
  expect_refusal(plan_with("SANDBOX=0", {"--set", "ADVISORY_CMD=lint " + repo.string()}),
                 "afkctl: ADVISORY_CMD names ");
  EXPECT_THAT(plan_with("SETUP_CMD=\"pip install -e $PWD\"\n").err, HasSubstr(".afk.env:1: SETUP_CMD names "));
  fs::create_directories(repo / "sdk");
  for (const auto* text : {R"(VERIFY_CMD='cd $PWD && make')", R"(VERIFY_CMD="$PWD-tools/a $PWD/../b $HOME/c")",
                           R"(SANDBOX_READABLE=sdk VERIFY_CMD="$PWD/sdk/make" SETUP_CMD="cp $PWD/.afk.env .")"})
    EXPECT_EQ(plan_with(text).err, "") << text;
  task("b", "", cat("Verify: `cd ", repo.string(), " && make`"));
  expect_refusal(plan_with("SANDBOX=0 VERIFY_CMD=true"), "b.md:1: its Verify names ");
}

TEST_F(Settings, AFileSavedOnWindowsFindsWhatLiesBesideIt) {
  write_file(repo / ".env", "JOBS=3\r\n");
  for (const auto* folder : {R"($(dirname "${BASH_SOURCE[0]}"))", "${BASH_SOURCE%/*}"})
    EXPECT_THAT(plan_with(cat(". \"", folder, "/.env\"\r\n")).out, HasSubstr("3 at a time")) << folder;
}

TEST_F(Settings, AnUnsetVariableInAGateIsPointedOut) {
  EXPECT_THAT(plan_with("JOBS=2\nVERIFY_CMD=\"true $SUITE\"\nSUITE=late\n").err,
              HasSubstr(".afk.env:2: $SUITE is not set"));
  EXPECT_EQ(plan_with("CC=gcc\nVERIFY_CMD=\"export CC=$CC && make CC=$CC $HOME $UID ${MORE:-} \\$LATER\"\n").err, "");
}

TEST_F(Settings, TheFileIsSourcedOnceUnderASentinel) {
  write_file(repo / ".devrites/AFK", "max_parallel: 4\n");
  EXPECT_EQ(plan_with("PIPELINE=autocomplete\necho once >> sourced\n").status, 0);
  EXPECT_EQ(read_file(repo / "sourced"), "once\n");
}

TEST_F(Settings, UntilIsReadInTheCallersTimeZone) {
  ctl({"status"});
  env["TZ"] = "EAST-5:30";
  EXPECT_THAT(text_at(run({"--until", "7am"}).json["session"], "expiresAt"), EndsWith("T01:30:00.000Z"));
}

TEST_F(Settings, PlanShowsWavesBasesAndGatesAndWorksAnywhere) {
  task("b", "", "Blocked by: a\nVerify: `make b`");
  task("c", "", "Status: done");
  EXPECT_THAT(plan_with("VERIFY_CMD='make test'").out,
              AllOf(HasSubstr("main at "), HasSubstr("make test"),
                    HasSubstr("Wave 2\n  b  Task b  (from a; also gated by `make b`)")));
  const auto elsewhere = report({"run", "-n", tasks, "--path", home});
  EXPECT_EQ(elsewhere.task("b")["wave"], 2);
  EXPECT_EQ(elsewhere.task("c")["done"], true);
  EXPECT_TRUE(fs::is_empty(state / "vaults"));
}

}  // namespace
}  // namespace afk
