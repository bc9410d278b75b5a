// What is installed, and what the manual tells a new user to type.

#include "accounts.hpp"

namespace afk {
namespace {

/// The lines of a page's `sh` blocks.
Strings commands_on(const Path& page) {
  const auto text = read_file(page);
  Strings commands;
  bool is_inside = false;
  for (const auto line : lines_of(text)) {
    if (line.starts_with("```")) {
      is_inside = line == "```sh";
    } else if (is_inside && !line.empty()) {
      commands.emplace_back(line);
    }
  }
  return commands;
}

Path build_folder() { return own_folder().parent_path(); }

using NewUser = Accounts;

TEST_P(NewUser, InstallsAndGetsThroughANightByTheReadme) {
  const auto installed = borrowed / "prefix";
  const auto copied = afk::run(
      {.argv = {"cmake", "--install", build_folder(), "--prefix", installed}, .environment = own_environment()});
  ASSERT_EQ(copied.status, 0) << copied.err;
  for (const auto* file :
       {"man/man1/afkctl-run.1.gz", "bash-completion/completions/afkctl", "zsh/site-functions/_afkctl",
        "fish/vendor_completions.d/afkctl.fish", "systemd/user/afkd.socket", "doc/afkd/docs/first-night.md"})
    EXPECT_TRUE(fs::exists(installed / "share" / file)) << file;
  EXPECT_THAT(read_file(installed / "share/systemd/user/afkd.service"), HasSubstr((installed / "bin/afkd").string()));

  write_file(root / "agent/claude", R"(#!/bin/sh
[ "$1" = --version ] && echo 1.2.3 && exit
cat > /dev/null
[ "$AFK_STAGE" = review ] || echo 'echo json' > cli.sh
echo '{"type":"result","subtype":"success","is_error":false,"total_cost_usd":0.1,"result":"<review>OK</review>"}'
)");
  fs::permissions(root / "agent/claude", fs::perms::owner_all);
  env["PATH"] = cat((installed / "bin").string(), ':', (root / "agent").string(), ':', env["PATH"]);
  env["ANTHROPIC_API_KEY"] = "dummy-key-for-the-stand-in";
  commit({{"Makefile", "test:\n\tsh cli.sh\n"}, {"cli.sh", "echo text\n"}});
  const auto usage = afk::run({.argv = {source_folder() / "dev", "--help"}, .environment = env}).out;
  std::string printed;
  for (const auto& line : commands_on(source_folder() / "README.md")) {
    if (line.starts_with("./dev ")) {
      EXPECT_THAT(usage, HasSubstr(cat("\n  ", split(line, " ").at(1), ' ')));
    } else {
      printed += sh(line) + '\n';
    }
  }
  EXPECT_THAT(printed, AllOf(HasSubstr("1 proven"), HasSubstr("http://127.0.0.1:")));
  EXPECT_THAT(read_file(repo / "night.html"), HasSubstr("echo json"));
  sh(cat(last_line(sh("afkctl report"))));
  EXPECT_EQ(sh("sh cli.sh"), "json");
}

INSTANTIATE_TEST_SUITE_P(, NewUser, Values("user"), account_name);

class Manual : public World {
 protected:
  Path share = build_folder() / "packaging/share";
};

TEST_F(Manual, ThePageOfCommandsIsTheTables) {
  EXPECT_TRUE(read_file(source_folder() / "docs/commands.md") == read_file(share / "commands.md")) << "Run ./dev docs";
}

TEST_F(Manual, ManualPagesAreWellFormed) {
  env["SHARE"] = share;
  EXPECT_EQ(
      sh(R"(for page in "$SHARE"/man1/*; do zcat "$page" | mandoc -T lint -W warning; done | grep -v 'missing date' || true)"),
      "");
  EXPECT_THAT(sh(R"(zcat "$SHARE/man1/afkctl-run.1.gz" | mandoc -T ascii)"), HasSubstr("afkctl run tasks/"));
}

TEST_F(Manual, EachShellCompletesCommandsOptionsAndChoices) {
  env["SHARE"] = share;
  EXPECT_EQ(sh(R"(. "$SHARE/afkctl.bash"
    offer() { COMP_WORDS=(afkctl "$@"); COMP_CWORD=$#; _afkctl afkctl "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"; }
    offer hist; offer report --ht; offer service un)"),
            "history\n--html\nuninstall");
  EXPECT_EQ(sh(R"(fish --no-config -c 'source $SHARE/afkctl.fish
    complete -C "afkctl hist"; complete -C "afkctl report --ht"; complete -C "afkctl service un"' | cut -f1)"),
            "history\n--html\nuninstall");

  // zsh completes only on a terminal.
  write_file(home / ".zshrc", "fpath=($SHARE $fpath); autoload compinit; compinit -u -D; PS1='ready '\n");
  const auto tmux = cat("tmux -f /dev/null -S ", shell_quote((root / "tmux").string()), ' ');
  const auto shows = [&](const std::string& text) {
    await(text, [&] { return sh(tmux + "capture-pane -p").contains(text); });
  };
  sh(tmux + "new-session -d 'timeout 200 zsh -d'");
  shows("ready");
  sh(tmux + "send-keys 'afkctl rep' Tab ' --ht' Tab");
  shows("afkctl report --html");
  sh(tmux + "kill-server");
}

}  // namespace
}  // namespace afk
