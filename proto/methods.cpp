#include "proto/methods.hpp"

#include <algorithm>
#include <array>

namespace afk {
namespace {

using enum Takes;

constexpr Parameter needed(Parameter parameter) {
  parameter.required = true;
  return parameter;
}

constexpr Parameter one_of(std::string_view choices, Parameter parameter) {
  parameter.choices = choices;
  return parameter;
}

constexpr Parameter for_people(Parameter parameter) {
  parameter.for_people = true;
  return parameter;
}

constexpr Parameter project_path{"path", value, "DIR", "the project (default: the current folder)"};
constexpr Parameter json{"json", nothing, "", "print one JSON document"};
constexpr Parameter source{"source", position, "SOURCE", "a task list (default: the one that the project has)"};
constexpr Parameter only{"only", values, "IDS", "just these tasks of the list, comma-separated"};
constexpr Parameter typed_task{"task", value, "TEXT", "one task, in place of a list"};
constexpr Parameter set{"set", values, "KEY=VALUE", "override a setting of .afk.env"};
constexpr Parameter launcher{"on", values, "LAUNCHER",
                             "run attempts through a command such as \"ssh build1\", a named launcher, or local"};
constexpr Parameter pipeline{"pipeline", value, "NAME",
                             "quick, reviewed, loop or your own (default: PIPELINE, else reviewed)"};
constexpr Parameter jobs{"jobs", value, "N", "agents at work at once (default: JOBS, else 1)", 'j'};
constexpr Parameter fresh{"fresh", nothing, "", "redo tasks that earlier sessions delivered"};
constexpr Parameter session{"session", value, "ID", "an earlier session of this project (default: the latest)"};
constexpr Parameter title = needed({"title", value, "TEXT", "what it is about, in one line"});
constexpr Parameter context{"context", value, "TEXT", "what a reader needs to know", 0, false, "contextLine"};
constexpr Parameter wait_for_answer{"wait", value, "SECONDS", "wait this long for the answer"};
constexpr std::string_view classes =
    "reversible-act, uncertain-deferred, one-way-door-escalated, one-way-door-deferred, scope-creep-deferred, "
    "threshold-yellow-rollback, threshold-red-escalated or checkpoint";

constexpr Parameter budget{"for", value, "DURATION", "the time budget, such as 90m or 8h (default: 8h)"};
constexpr Parameter until{"until", value, "HH:MM", "the time budget, as a local time of day"};
constexpr Parameter live{"live", unlisted};
constexpr Parameter max_cost{"max-cost", value, "USD", "the most that the session may cost"};
constexpr Parameter max_tokens{"max-tokens", value, "N", "the most tokens that it may use, cached ones included"};
constexpr Parameter task = needed({"task", position, "TASK", "a task's id"});

constexpr Parameter max_weekly{"max-weekly", value, "PERCENT",
                               "the share of a subscription's weekly allowance that it may use"};
constexpr Parameter max_task_cost{"max-task-cost", value, "USD", "the most that one task may cost"};
constexpr Parameter issues{"issues", list, "[N...]", "the forge's labelled issues, or these, in place of a list"};
constexpr Parameter publish{"publish", nothing, "", "push each delivered task, and open its pull request"};

/// `own`, and then what every command takes that runs a session.
template <std::size_t Count>
constexpr auto with_run_options(const std::array<Parameter, Count>& own) {
  constexpr std::array shared{
      jobs,
      budget,
      until,
      max_cost,
      max_tokens,
      max_weekly,
      max_task_cost,
      pipeline,
      launcher,
      set,
      Parameter{"eager", nothing, "", "start a task before its blockers have passed the gate"},
      Parameter{"allow-red-base", nothing, "", "go on although the base fails the gate, because fixing it is the job"},
      Parameter{"detach", nothing, "", "return once the session has started"},
      Parameter{"dry-run", nothing, "", "show the plan and start nothing", 'n'},
      json,
      live,
  };
  std::array<Parameter, Count + shared.size()> all{};
  std::ranges::copy(shared, std::ranges::copy(own, all.begin()).out);
  return all;
}

constexpr std::array plan_parameters{source, only,     typed_task, issues,   publish, jobs,  budget,
                                     until,  max_cost, max_tokens, pipeline, set,     fresh, json};
constexpr auto run_parameters = with_run_options(std::array{source, only, typed_task, issues, publish, fresh});
constexpr auto auto_parameters = with_run_options(
    std::array{needed({"objective", position, "OBJECTIVE", "what you want, in a sentence or more"}),
               Parameter{"parallel", value, "N", "slices built at once (default: MAX_PARALLEL, else 10)"},
               Parameter{"ship", nothing, "", "end by asking for the GO"}, publish, fresh});
constexpr auto sync_parameters =
    with_run_options(std::array{Parameter{"fresh", nothing, "", "try those again that were handed back"}});
constexpr std::array watch_parameters{
    Parameter{"hours", position, "HOURS", "when it may work, such as 22:00-07:00 (default: all day)"},
    Parameter{"list", nothing, "", "show every watch, and what it is doing"},
    Parameter{"off", nothing, "", "end this project's watch"},
    Parameter{"every", value, "DURATION", "how often it asks the forge (default: 1m)"},
    Parameter{"max-cost", value, "USD", "the most that one night may cost"},
    Parameter{"max-tokens", value, "N", "the most tokens that one night may use"},
    max_weekly,
    max_task_cost,
    jobs,
    pipeline,
    launcher,
    set,
    json};
constexpr std::array ship_parameters{session, Parameter{"word", unlisted}, Parameter{"shown", unlisted},
                                     Parameter{"unless-asked", unlisted}};
constexpr std::array pipeline_parameters{
    needed({"action", position, "ACTION", "show, for a pipeline; prompt, for a prompt"}),
    Parameter{"name", position, "NAME", "which one"}};
constexpr std::array wait_parameters{session, json, live};
constexpr std::array status_parameters{
    for_people({"watch", nothing, "", "keep it up to date until the session ends", 'w'}),
    Parameter{"all", nothing, "", "the latest session of every project", 'a'},
    session,
    json,
    live,
};
constexpr std::array report_parameters{
    for_people({"html", value, "FILE", "write it as one self-contained page; - is standard output"}),
    session,
    Parameter{"keep-active", nothing, "", "do not complete a session that an agent drives"},
    json,
};
constexpr std::array web_parameters{
    Parameter{"port", value, "N", "the port on 127.0.0.1 (default: any that is free)"},
    Parameter{"stop", nothing, "", "stop serving, for every project, and void the addresses"},
    json,
};
constexpr std::array history_parameters{
    Parameter{"here", nothing, "", "only this project's sessions"},
    Parameter{"limit", value, "N", "how many sessions (default: 20)"},
    json,
};
constexpr std::array logs_parameters{
    needed({"task", position, "TASK", "a task's id, _base or _integration"}),
    Parameter{"follow", nothing, "", "keep printing until the task has ended", 'f'},
    session,
};
constexpr std::array stop_parameters{Parameter{"reason", value, "TEXT", "recorded as the stop reason"}};
constexpr std::array extend_parameters{
    Parameter{"duration", position, "DURATION", "how much longer, such as 30m or 1h"}, max_cost, max_tokens};
constexpr std::array task_parameters{task};
constexpr std::array jobs_parameters{needed({"count", position, "N", "agents at work at once"})};
constexpr std::array add_parameters{
    needed({"id", value, "ID", "a new id"}),
    title,
    Parameter{"brief", value, "TEXT", "what to do, as in a task's file"},
    Parameter{"blocked-by", value, "A,B", "the tasks that it needs"},
    Parameter{"scope", value, "GLOBS", "the files that it may change"},
    Parameter{"continuation", nothing, "", "for a planner: an objective for afterwards, and not a slice"},
};
constexpr std::array gc_parameters{
    Parameter{"older-than", value, "DURATION", "sessions that ended this long ago (default: 30d)"},
    Parameter{"dry-run", nothing, "", "say what would go, and remove nothing", 'n'},
};
constexpr std::array answer_parameters{
    needed({"id", position, "ID", "the question's id"}),
    needed(
        {"verb", position, "VERB", "an option's letter, PROCEED, DEFER, EVOLVE or STOP; words, if it has no options"}),
};

constexpr std::array start_parameters{
    Parameter{"hours", position, "HOURS", "the time budget: hours, or a duration such as 90m (default: 2)"},
    Parameter{"budget", position, "BUDGET%", "the share of the provider's weekly allowance that it may use"},
    Parameter{"checkpoint", value, "MIN", "minutes between checkpoints in the journal (default: 30)"},
    Parameter{"no-branch", nothing, "", "stay on this branch, and make no tag"},
    json,
};
constexpr std::array tick_parameters{
    Parameter{"wait", value, "SECONDS", "first wait this long for an answer, or for a pause to end"}};
constexpr std::array ask_parameters{
    title,
    needed(context),
    needed({"options", value, "LIST", "up to five: \"A:one way;B:another\""}),
    Parameter{"mypick", value, "LETTER", "what you would choose"},
    Parameter{"confidence", value, "N", "how sure you are of it, from 0 to 100"},
    Parameter{"details", value, "LIST", "for the Details button: \"A|pros|cons|opportunities|risks;B|...\""},
    Parameter{"default", value, "LETTER", "what silence means (default: the question is deferred)"},
    Parameter{"gate", value, "GATE", "advisory, validating, blocking or escalating (the default)"},
    Parameter{"risk", value, "RISK", "irreversible or access, which only the owner decides"},
    Parameter{"expires", value, "DURATION", "how long it stays open (default: 120m)"},
    Parameter{"class", value, "CLASS", "for the journal (default: one-way-door-escalated)"},
    wait_for_answer,
};
constexpr std::array check_parameters{
    needed({"correlation", value, "ID", "the question's id"}),
    Parameter{"messageid", value, "N", "not needed: the daemon knows it"},
    Parameter{"offset", value, "N", "not needed; comes back as nextOffset"},
    wait_for_answer,
};
constexpr std::array journal_parameters{
    needed({"class", value, "CLASS", classes}),
    title,
    needed({"rationale", value, "TEXT", "why"}),
    needed({"outcome", value, "TEXT", "what came of it"}),
    context,
    Parameter{"options", value, "TEXT", "what else was considered"},
    Parameter{"chosen", value, "TEXT", "what was chosen"},
};
constexpr std::array defer_parameters{
    needed({"question", value, "TEXT", "what the owner must decide"}),
    needed(context),
    Parameter{"suggestion", value, "TEXT", "what you would do"},
};
constexpr std::array finding_parameters{
    one_of("critical important suggestion nit fyi",
           needed({"severity", value, "LEVEL",
                   "critical or important, which send the work back; suggestion, nit or fyi"})),
    title,
    Parameter{"file", value, "PATH", "where it is"},
    Parameter{"stage", value, "OWNER", "the stage that must mend it (default: the pipeline's choice)"},
    Parameter{"same-as", value, "ID", "the earlier finding that it repeats"},
};
constexpr std::array increment_parameters{one_of(
    "commits escalations deferred", needed({"counter", position, "COUNTER", "commits, escalations or deferred"}))};

constexpr std::array init_parameters{
    Parameter{"force", nothing, "", "replace an existing .afk.env, and keep it as .afk.env.old"},
    Parameter{"no-try", nothing, "", "write the commands without trying them"},
    Parameter{"dry-run", nothing, "", "show what it would write, and write nothing", 'n'},
    set,
};
constexpr std::array doctor_parameters{Parameter{"no-gate", nothing, "", "do not run the gate on the base"}, launcher,
                                       set, json};
constexpr std::array agent_setup_parameters{
    one_of("claude codex",
           {"agent", position, "AGENT", "claude or codex (default: Claude Code, and Codex if you have it)"}),
    Parameter{"undo", nothing, "", "remove what it installed"},
};
constexpr std::array telegram_parameters{
    one_of("setup", needed({"action", position, "ACTION", "setup; the bot's token is read from standard input"})),
    Parameter{"token", unlisted}};
constexpr std::array service_parameters{
    one_of("install uninstall", needed({"action", position, "ACTION", "install or uninstall"})),
    Parameter{"dry-run", nothing, "", "show the files and commands, and change nothing", 'n'},
};
constexpr std::array hook_parameters{
    Parameter{"conversation", unlisted}, Parameter{"event", unlisted},  Parameter{"tool", unlisted},
    Parameter{"command", unlisted},      Parameter{"prompt", unlisted}, Parameter{"codex", unlisted},
    Parameter{"transcript", unlisted},   Parameter{"weekly", unlisted}, Parameter{"resets", unlisted},
};

constexpr std::string_view nights = "Sessions that the daemon drives";
constexpr std::string_view any = "Any session";
constexpr std::string_view agents = "Sessions that an agent drives";
constexpr std::string_view setup = "Setting up";

constexpr std::array table{
    Method{"plan", nights, "Show what would run, and forecast its time and cost", plan_parameters,
           "afkctl plan tasks/\nafkctl plan tasks/ -j 3 --until 07:00 --max-cost 20", with_caller},
    Method{"run", nights, "Run a task list and follow it to its end", run_parameters,
           "afkctl run tasks/ -j 3 --for 8h\nafkctl run tasks/ --until 07:00 --max-cost 20 --detach",
           with_caller | once},
    Method{"auto", nights, "Plan, build and seal one objective", auto_parameters,
           "afkctl auto 'Add CSV export' --parallel 3", with_caller | once},
    Method{"ship", nights, "Show what releasing the proven work does, and do it on a literal GO", ship_parameters,
           "afkctl ship", with_caller | once},
    Method{"sync", nights, "Restack afkd's pull requests, and answer their review comments", sync_parameters,
           "afkctl sync", with_caller | once},
    Method{"watch", nights, "Serve the labelled issues and sync the stacks, night after night", watch_parameters,
           "afkctl watch 22:00-07:00 --max-cost 20", with_caller},
    Method{"pipeline", nights, "Print a built-in pipeline or prompt, to start your own from", pipeline_parameters,
           "afkctl pipeline show reviewed"},
    Method{"logs", nights, "Show what a task's agents and gates printed", logs_parameters, "afkctl logs 03 -f"},

    Method{"retry", nights, "Give a task that failed or was skipped new attempts", task_parameters, "afkctl retry 03",
           once},
    Method{"skip", nights, "Interrupt a task and leave it out; its work is kept", task_parameters, "afkctl skip 03",
           once},
    Method{"add", nights, "Add a task to the active session; for a planner, a slice", add_parameters,
           "afkctl add --id 09 --title 'Add --quiet' --blocked-by 03", once},
    Method{"jobs", nights, "Change how many agents work at once", jobs_parameters, "afkctl jobs 4"},
    Method{"gc", nights, "Remove old logs, and the vault's copies of merged work", gc_parameters,
           "afkctl gc --older-than 7d", with_caller},
    Method{"finding", nights, "For a task's reviewer: file something that is wrong with the work", finding_parameters,
           "afkctl finding --severity important --title 'Empty input crashes' --file src/parse.c", once},

    Method{"status", any, "Show where the session stands", status_parameters,
           "afkctl status\nafkctl status --watch\nafkctl status --all", tool},
    Method{"wait", any, "Follow the active session to its end, and exit as run would", wait_parameters, "afkctl wait"},
    Method{"report", any, "Show what was done, what needs you, and the next step; complete an agent's session",
           report_parameters, "afkctl report\nafkctl report --html night.html", with_caller | tool},
    Method{"web", any, "Serve the report as a live page on 127.0.0.1", web_parameters,
           "afkctl web\nafkctl web --port 8123\nafkctl web --stop", with_caller},
    Method{"history", any, "List the sessions of all projects, newest first", history_parameters,
           "afkctl history\nafkctl history --here --limit 5"},
    Method{"answer", any, "Answer a question", answer_parameters, "afkctl answer q7kd2mx B", once},
    Method{"pause", any, "Start nothing new until resume; the clock runs on", {}, "afkctl pause"},
    Method{"resume", any, "Go on after a pause, and try an absent provider again at once", {}, "afkctl resume"},
    Method{"extend", any, "Move the deadline, or set a new cap", extend_parameters, "afkctl extend 1h", once},
    Method{"stop", any, "End the session and keep its work", stop_parameters, "afkctl stop --reason 'wrong list'",
           tool},

    Method{"start", agents, "Start a session, on a new branch", start_parameters, "afkctl start 2",
           with_caller | once | tool},
    Method{"tick", agents, "Fail if the session is over; else print the time left and any new answers", tick_parameters,
           "afkctl tick", tool},
    Method{"ask", agents, "Put a question to the owner on Telegram", ask_parameters,
           R"(afkctl ask --title 'Drop the old table' --context 'It is unused' --options 'A:drop;B:keep' --mypick B)",
           with_caller | once | tool},
    Method{"check", agents, "Show whether a question has its answer", check_parameters,
           "afkctl check --correlation q7kd2mx", with_caller | tool},
    Method{"journal", agents, "Record a decision", journal_parameters,
           "afkctl journal --class reversible-act --title 'Split the parser' --rationale 'Two jobs' --outcome 'Tests "
           "pass'",
           once | tool},
    Method{"defer", agents, "Keep a question for the owner's return", defer_parameters,
           "afkctl defer --question 'Which port?' --context 'step 3'", once | tool},
    Method{"increment", agents, "Add one to a counter", increment_parameters, "afkctl increment commits", once | tool},

    Method{"init", setup, "Work out the set-up and gate commands, try them, and write .afk.env", init_parameters,
           "afkctl init", with_caller | once},
    Method{"doctor", setup, "Check what could waste a night, and say how to fix it", doctor_parameters, "afkctl doctor",
           with_caller},
    Method{"telegram", setup, "Find your chat's id, and send a test message", telegram_parameters,
           "afkctl telegram setup", with_caller | once},
    Method{"agent-setup", setup, "Install the hooks and the /afk skill", agent_setup_parameters, "afkctl agent-setup",
           with_caller},
    Method{"hook", setup, "Serve a Claude Code or Codex hook, from standard input", hook_parameters,
           "afkctl hook < event.json"},
    Method{"mcp",
           setup,
           "Offer an agent's commands as MCP tools, on the standard streams",
           {},
           "claude mcp add afk -- afkctl mcp"},
    Method{"service", setup, "Have systemd or launchd keep the daemon running", service_parameters,
           "afkctl service install\nafkctl service uninstall"},
    Method{"shutdown", setup, "End the daemon; active sessions resume when it next starts", {}, "afkctl shutdown"},
};

}  // namespace

std::vector<Parameter> Method::parameters() const {
  std::vector<Parameter> all(own_parameters.begin(), own_parameters.end());
  std::erase_if(all, [](const Parameter& parameter) { return parameter.takes == unlisted; });
  all.push_back(project_path);
  return all;
}

std::span<const Method> methods() { return table; }

const Method* find_method(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Method::name);
  return found == table.end() ? nullptr : found;
}

}  // namespace afk
