#include "proto/methods.hpp"

#include <algorithm>
#include <array>

namespace afk {
namespace {

using enum Takes;

constexpr Parameter path{"path", value, "DIR", "the project (default: the current folder)"};
constexpr Parameter json{"json", nothing, "", "print one JSON document"};
constexpr Parameter source{"source", position, "SOURCE", "a folder of Markdown files, or one checklist", 0, true};
constexpr Parameter set{"set", values, "KEY=VALUE", "override a setting of .afk.env"};
constexpr Parameter pipeline{"pipeline", value, "NAME", "quick or reviewed (default: PIPELINE, else reviewed)"};
constexpr Parameter jobs{"jobs", value, "N", "agents at work at once (default: JOBS, else 1)", 'j'};
constexpr Parameter fresh{"fresh", nothing, "", "redo tasks that earlier sessions delivered"};
constexpr Parameter session{"session", value, "ID", "an earlier session of this project (default: the latest)"};

constexpr std::array plan_parameters{source, jobs, pipeline, set, fresh, json};
constexpr std::array run_parameters{
    source,
    jobs,
    Parameter{"for", value, "DURATION", "the time budget, such as 90m or 8h (default: 8h)"},
    Parameter{"until", value, "HH:MM", "the time budget, as a local time of day"},
    pipeline,
    set,
    fresh,
    Parameter{"detach", nothing, "", "return once the session has started"},
    Parameter{"dry-run", nothing, "", "show the plan and start nothing", 'n'},
    json,
};
constexpr std::array view_parameters{session, json};
constexpr std::array logs_parameters{
    Parameter{"task", position, "TASK", "a task's id, or _integration", 0, true},
    Parameter{"follow", nothing, "", "keep printing until the task has ended", 'f'},
    session,
};
constexpr std::array stop_parameters{Parameter{"reason", value, "TEXT", "recorded as the stop reason"}};

constexpr std::array table{
    Method{"plan", "Show what would run, in which waves; start nothing", plan_parameters, "afkctl plan tasks/", true,
           true},
    Method{"run", "Run a task list and follow it to its end", run_parameters, "afkctl run tasks/ -j 3 --for 8h", false,
           true},
    Method{"status", "Show where every task stands", view_parameters, "afkctl status"},
    Method{"wait", "Follow the active session to its end, and exit as run would", view_parameters, "afkctl wait"},
    Method{"logs", "Show what a task's agents and gates printed", logs_parameters, "afkctl logs 03 -f"},
    Method{"report", "Show what was delivered, what needs you, and what to type next", view_parameters,
           "afkctl report"},
    Method{"stop", "End the active session and keep its work", stop_parameters, "afkctl stop --reason 'wrong list'"},
    Method{"shutdown", "End the daemon; active sessions resume when it next starts", {}, "afkctl shutdown"},
};

}  // namespace

std::vector<Parameter> Method::parameters() const {
  std::vector<Parameter> all(own_parameters.begin(), own_parameters.end());
  all.push_back(path);
  return all;
}

std::span<const Method> methods() { return table; }

const Method* find_method(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Method::name);
  return found == table.end() ? nullptr : found;
}

}  // namespace afk
