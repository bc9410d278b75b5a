#include "guard/ruling.hpp"

#include "guard/doors.hpp"

namespace afk {
namespace {

constexpr int most_wrap_up_calls = 8;
// One response can hold several calls, all made before the agent has read the first refusal.
constexpr int most_refusals = 8;
constexpr Duration longest_wrap_up = 5min;

bool is_bookkeeping(const Strings& command) {
  const auto verb = subcommand_of(command);
  if (command[0] == "git") return holds({"add", "commit", "status", "diff", "log", "stash", "rev-parse"}, verb);
  if (command[0] == "afkctl")
    return holds({"report", "ask", "tick", "status", "check", "journal", "defer", "increment", "stop"}, verb);
  return holds({"cd", "pwd", "echo", "printf", "cat", "head", "tail", "true", "sleep"}, command[0]);
}

bool is_wrap_up(const ToolUse& use) {
  const auto& commands = use.script.commands;
  return !commands.empty() && !use.script.writes_files && std::ranges::all_of(commands, is_bookkeeping);
}

Ruling rule_on_spent(const ToolUse& use, const State& state, Time now) {
  auto guard = state.session.guard;
  if (!guard.wrap_up_began) guard.wrap_up_began = now;
  const bool has_time = now < *guard.wrap_up_began + longest_wrap_up && guard.wrap_up_calls < most_wrap_up_calls &&
                        guard.refusals < most_refusals;
  if (has_time && is_wrap_up(use) && doors_in(use.script, state.charter, use.head).empty()) {
    ++guard.wrap_up_calls;
    return {.changes = {{guard}}};
  }
  const auto& session = state.session;
  const auto over = cat("The afk session is over (",
                        session.ending == SessionStatus::completed ? "its time is spent" : session.stop_reason, "). ");
  const bool halts = !has_time || session.status == SessionStatus::completed || ++guard.refusals == most_refusals;
  if (!halts)
    return {over + "Only this is still allowed: git add, git commit, then afkctl report. Then end your turn.",
            false,
            {{guard}}};
  guard.refusals = most_refusals;
  return {over + "No tool will run until your user writes again. End your turn now.", true, {{guard}}};
}

std::string refusal_at(Door door, const Charter& charter) {
  const auto ask = [](const std::string& what, const std::string& option) {
    return cat(
        what, " is a one-way door, closed during an afk session. Defer it with afkctl defer, or put it to your owner: ",
        R"(afkctl ask --title ... --context ... --options "A:)", option,
        R"(;B:wait". An answer of A lets one such command through.)");
  };
  const auto& base = charter.repository.base_branch;
  switch (door) {
    case Door::push:
      return ask("Pushing", "push");
    case Door::forced_push:
      return ask("A forced push", "force push");
    case Door::base_branch:
      return ask("Moving the base branch", cat("merge into ", base.empty() ? "main" : base));
    case Door::extend:
      return ask("Extending your own session", "extend");
    case Door::owners_part:
      break;
  }
  return "That command is the owner's, not yours, during an afk session.";
}

}  // namespace

ToolUse describe_tool_use(const std::string& tool, std::string_view command) {
  const auto name = tool.rfind("__");
  if (tool.starts_with("mcp__") && tool.substr(0, name).contains("afk")) return {{{{"afkctl", tool.substr(name + 2)}}}};
  // Codex gives its patches as a command too.
  return tool == "apply_patch" ? ToolUse{} : ToolUse{read_shell(command)};
}

bool starts_a_session(const ToolUse& use) {
  return std::ranges::any_of(use.script.commands, [](const Strings& command) {
    return command[0] == "afkctl" && holds({"start", "run", "auto"}, subcommand_of(command)) &&
           !holds(command, "--help") && !holds(command, "-h");
  });
}

bool is_spent(const State& state, Time now) {
  return now >= state.session.deadline ||
         state.session.ending.value_or(SessionStatus::completed) != SessionStatus::completed;
}

Ruling rule_on(const ToolUse& use, const State& state, Time now) {
  if (is_spent(state, now)) return rule_on_spent(use, state, now);
  if (state.session.ending && starts_a_session(use))
    return {"This conversation has had its afk session. Only your user can ask for another."};
  if (state.session.paused && !is_wrap_up(use))
    return {"Your owner has paused the afk session. Wait with: afkctl tick --wait 100"};
  Ruling ruling;
  for (const auto door : doors_in(use.script, state.charter, use.head)) {
    const auto approval = approval_for(door, state);
    if (!approval) return {refusal_at(door, state.charter)};
    ruling.changes.push_back({state.session.guard, approval});
  }
  return ruling;
}

}  // namespace afk
