#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/opening/request.hpp"
#include "git/work_branch.hpp"
#include "guard/ruling.hpp"

namespace afk {
namespace {

Answer in_hook_format(const Json& reply) { return {.text = dump(reply) + '\n'}; }

std::string project_or_none(const Call& call) {
  return capture([&] { return project_of(call.params()); }).value_or("");
}

void rule(const CallPtr& call, const SessionPtr& session, ToolUse use) {
  const auto& state = session->state();
  const auto runs_git =
      std::ranges::any_of(use.script.commands, [](const Strings& command) { return command[0] == "git"; });
  if (runs_git && project_or_none(*call) == state.charter.project) use.head = checked_out_branch(state.charter.project);
  if (state.is_active() && session->now() >= state.session.deadline) session->feed(TimePassed{});
  session->hear_from_agent(false);
  const auto ruling = rule_on(use, state, session->now());

  Answer answer;
  if (!ruling.denial.empty()) {
    Json reply{{"hookSpecificOutput",
                {{"hookEventName", "PreToolUse"},
                 {"permissionDecision", "deny"},
                 {"permissionDecisionReason", ruling.denial}}}};
    // Codex runs the command if it is also told to halt.
    if (ruling.halts && !call->flag("codex")) reply.update({{"continue", false}, {"stopReason", ruling.denial}});
    answer = in_hook_format(reply);
  }
  if (ruling.changes.empty()) call->reply(answer);
  for (const auto& change : ruling.changes) session->feed(change, then_reply(call, answer));
}

void before_tool(Daemon& daemon, const CallPtr& call, Conversations::Known& known, const SessionPtr& session) {
  const auto command = call->text("command");
  known.starting_in.reset();
  if (!session && !command.contains("start") && !call->text("tool").ends_with("start")) return call->reply({});
  auto use = describe_tool_use(call->text("tool"), command);
  if (!session) {
    const bool may_be_elsewhere = command.empty() || command.contains("--path") || command.contains("cd ");
    if (starts_a_session(use)) known.starting_in = may_be_elsewhere ? "" : project_or_none(*call);
    return call->reply({});
  }
  if (known.transcript.empty() || session->state().session.caps.weekly_percent == 0 || !session->state().is_active())
    return rule(call, session, std::move(use));
  daemon.loop.offload(
      Lane::work, [path = known.transcript] { return allowance_in_transcript(path); },
      then(call, [call, session, use = std::move(use)](const std::optional<AllowanceReading>& reading) {
        if (reading) session->feed(AllowanceRead{*reading});
        rule(call, session, use);
      }));
}

/// Claude Code tells its status line, and no hook, how much of the allowance is used.
void on_status_line(const CallPtr& call, Conversations::Known& known, const SessionPtr& session) {
  if (const auto percent = parse_decimal(call->text("weekly"))) {
    const AllowanceReading reading{*percent, time_from_seconds(parse_decimal(call->text("resets")).value_or(0))};
    const bool is_news = !known.allowance || known.allowance->percent != reading.percent;
    known.allowance = reading;
    if (is_news && session && session->state().is_active()) session->feed(AllowanceRead{reading});
  }
  if (!session) return call->reply({});
  const auto& now = session->state().session;
  call->reply({.text = now.ending ? cat("afk: ", name_of(*now.ending), '\n')
                                  : cat("afk: ", format_duration(now.deadline - session->now()), " left\n")});
}

}  // namespace

void command::hook(Daemon& daemon, const CallPtr& call) {
  const auto event = call->text("event");
  auto& known = daemon.conversations.note(call->text("conversation"));
  if (call->flag("codex")) known.transcript = call->text("transcript");
  const auto session = daemon.sessions.guarding(known.id);
  if (event == "PreToolUse") return before_tool(daemon, call, known, session);
  if (event.empty() || event == "Status") return on_status_line(call, known, session);
  known.starting_in.reset();
  if (!session || session->state().is_active()) return call->reply({});

  // The end of a background command also arrives as a prompt.
  if (event == "UserPromptSubmit" && !trim(call->text("prompt")).starts_with("<task-notification")) {
    return session->feed(GuardChanged{}, then_reply(call, {}));
  }
  // This overrules another hook that would send the agent round again.
  const bool ends_the_turn = event == "Stop" && is_spent(session->state(), session->now());
  call->reply(ends_the_turn ? in_hook_format({{"continue", false}, {"stopReason", "The afk session is over."}})
                            : Answer{});
}

}  // namespace afk
