#include <utility>

#include "client/help.hpp"
#include "common/text.hpp"
#include "documents.hpp"
#include "proto/message.hpp"

namespace afk {
namespace {

/// A line that roff prints as it is, so that it can be pasted into a shell.
std::string roff(std::string_view text) {
  return cat("\\&", replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq"), '\n');
}

std::string opening(std::string_view name, std::string_view summary, std::string_view synopsis) {
  return cat(".TH ", upper(name), " 1 \"\" \"afkd ", version(), "\" \"afkd manual\"\n.nh\n.ad l\n.SH NAME\n", name,
             " \\- ", summary, "\n.SH SYNOPSIS\n", roff(synopsis));
}

std::string item(std::string_view term, std::string_view meaning) { return cat(".TP\n.B ", roff(term), roff(meaning)); }

std::string environment() {
  return cat(".SH ENVIRONMENT\n",
             item("AFKD_HOME", "The state directory. Default: $XDG_STATE_HOME/afkd, else ~/.local/state/afkd."),
             item("AFKD_SOCKET", "The socket. Default: afkd.sock in the state directory."));
}

std::string see_also(std::string_view page) {
  return cat(".SH SEE ALSO\n.BR ", page, " (1),\nand the manual in share/doc/afkd under the installation's prefix.\n");
}

std::string cell(std::string_view text) { return replace_all(replace_all(text, "|", "\\|"), "<", "\\<"); }

}  // namespace

std::string manual_of_afkctl() {
  auto text = opening("afkctl", "hand afkd a task list, and wake up to proven branches", "afkctl COMMAND [OPTIONS]") +
              ".SH DESCRIPTION\nafkctl sends one command to the daemon, and starts it first if none is running.\n"
              "Each command has a page of its own, such as\n.BR afkctl\\-run (1).\n.SH COMMANDS\n";
  std::string_view group;
  for (const auto& method : methods()) {
    if (std::exchange(group, method.group) != method.group) text += cat(".SS ", group, '\n');
    text += item(method.name, cat(method.summary, '.'));
  }
  return cat(text, ".SH EXIT STATUS\nThe first line of standard error gives the cause.\n", item("0", "Success."),
             item("1", "Something needs you."), item("2", "Bad arguments, settings or task list. Nothing changed."),
             item("42", "The time or a cap is spent."), item("43", "No active session."),
             item("44", "The session was stopped."), item("45", "Telegram would not take the message."),
             item("46", "Telegram is not configured."), item("69", "The daemon cannot be reached."), environment(),
             item("AFKD_AUTOSTART", "0 keeps afkctl from starting a daemon."),
             item("NO_COLOR", "Any value turns colour off."), see_also("afkd"));
}

std::string manual_of_afkd() {
  return cat(opening("afkd", "run coding agents through a task list and prove their work", "afkd [--help | --version]"),
             ".SH DESCRIPTION\nRuns the daemon in the foreground. One daemon serves all of a user's projects.\n",
             roff("afkctl starts it when it needs one; afkctl service install hands that to systemd."), ".SH SIGNALS\n",
             item("SIGTERM, SIGINT", "Save the work in progress, and end. Active sessions resume at the next start."),
             item("SIGHUP", "Listen again, if the socket was removed."), environment(), see_also("afkctl"));
}

std::string manual_of(const Method& method) {
  auto text = opening(cat("afkctl-", method.name), method.summary, synopsis_of(method)) + ".SH OPTIONS\n";
  for (const auto& parameter : method.parameters()) text += item(label_of(parameter), parameter.help);
  text += ".SH EXAMPLES\n.nf\n";
  for (const auto example : lines_of(method.examples)) text += roff(example);
  return cat(text, ".fi\n", see_also("afkctl"));
}

std::string commands_markdown() {
  std::string text =
      "# Commands\n\n<!-- Written from proto/methods.cpp by ./dev docs. -->\n\n"
      "`afkctl COMMAND --help` and `man afkctl-COMMAND` say the same. Every command also takes `--path DIR`, the "
      "project; the\ndefault is the repository around the current folder. [Exit codes](running.md#exit-codes).\n";
  std::string_view group;
  for (const auto& method : methods()) {
    if (std::exchange(group, method.group) != method.group) text += cat("\n## ", group, '\n');
    text += cat("\n### ", method.name, "\n\n", method.summary, ".\n\n```sh\n", method.examples, "\n```\n");
    std::string rows;
    for (const auto& parameter : method.parameters()) {
      if (parameter.name == "path") continue;
      rows += cat("| `", cell(label_of(parameter)), "` | ", cell(parameter.help),
                  parameter.required ? " (required)" : "", " |\n");
    }
    if (!rows.empty()) text += "\n| Argument | Meaning |\n|---|---|\n" + rows;
  }
  return text;
}

}  // namespace afk
