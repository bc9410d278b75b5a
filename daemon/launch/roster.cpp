#include "launch/roster.hpp"

#include <re2/re2.h>

#include <map>
#include <set>

#include "agents/meter.hpp"
#include "common/error.hpp"
#include "common/process.hpp"
#include "launch/environment.hpp"
#include "model/graph.hpp"

namespace afk {
namespace {

/// Only a command that starts with a plain word can be checked without running it.
void require_first_word(const Charter& charter, const std::string& command, const Variables& environment) {
  static const RE2 plain_start(R"(^\s*([\w./+-]+)(?:\s|$))");
  std::string word;
  if (!RE2::PartialMatch(command, plain_start, &word)) return;
  if (find_program(word, value_of(environment, "PATH"))) return;
  // The set-up may be what installs a program inside the worktree.
  if (word.contains('/') && !word.starts_with('/') && !charter.settings.setup_cmd.empty()) return;
  const auto found = run({.argv = {"bash", "-c", R"(command -v -- "$0")", word},
                          .environment = environment,
                          .folder = charter.repository.root});
  if (found.status != 0)
    refuse("the agent's command starts with ", word, ", which was not found. ", shell_command().how_to_install);
}

/// The program that starts the agent, and the files that its command line names.
std::vector<Path> files_needed(const Agent& agent, const AgentOptions& options, const Variables& caller) {
  const auto name = agent.command_line(options).front();
  const auto program = find_program(name, value_of(caller, "PATH"));
  if (!program) refuse("the agent's program, ", name, ", is not on PATH. ", agent.how_to_install);
  std::vector<Path> files{*program};
  static const RE2 word(R"re("([^"]*)"|'([^']*)'|([^\s"';&|<>()=]+))re");
  re2::StringPiece rest(options.command);
  for (std::string a, b, c; RE2::FindAndConsume(&rest, word, &a, &b, &c);) {
    const auto text = cat(a, b, c);
    std::error_code unreadable;
    if (const auto found = find_program(text, value_of(caller, "PATH"))) files.push_back(*found);
    if (text.starts_with('/') && fs::is_regular_file(text, unreadable)) files.emplace_back(text);
  }
  return files;
}

/// All that is asked of one agent.
struct Demands {
  std::set<std::string> commands;
  std::set<std::string> models;
  bool has_effort = false;
  bool has_fallback_model = false;
};

/// By the agent's name.
std::map<std::string, Demands> agents_in_use(const Charter& charter, const std::vector<Task>& tasks) {
  const auto& settings = charter.settings;
  std::map<std::string, Demands> agents;
  const auto add = [&](const TaskSpec& task, const AgentChoice& choice) {
    if (find_agent(choice.name) == nullptr || (choice.name == command_agent && choice.command.empty())) {
      const auto* setting = choice.name == settings.fallback_agent ? "FALLBACK_AGENT" : "AGENT";
      if (choice.name == settings.review_agent) setting = "REVIEW_AGENT";
      refuse(choice.name == task.agent ? task.origin + ": Agent" : setting, " is \"", one_line(choice.name, 40),
             "\", which afkd does not know.", did_you_mean(choice.name, agent_names()), " Use one of ",
             join(agent_names(), ", "), ", or run any other program with AGENT_CMD.");
    }
    for (const auto& word : {choice.model, choice.effort, choice.fallback_model}) {
      if (word.starts_with('-'))
        refuse('"', one_line(word, 40), "\" is no name of a model or an effort: ", choice.name,
               " would take it for an option.");
    }
    auto& demands = agents[choice.name];
    demands.commands.insert(choice.command);
    demands.models.insert(choice.model);
    demands.has_effort = demands.has_effort || !choice.effort.empty();
    demands.has_fallback_model = demands.has_fallback_model || !choice.fallback_model.empty();
  };
  for (const auto& task : tasks) {
    for (const auto* pipeline : {&charter.pipeline, &charter.slice_pipeline}) {
      for (const auto& stage : pipeline->stages) {
        if (stage.kind == StageKind::agent && !was_finished(task))
          add(task.spec, agent_for(settings, task.spec, stage));
      }
    }
  }
  // For errands.
  if (tasks.size() > 1) add({}, agent_for(settings, {}, {}));
  if (const auto fallback = fallback_agent(settings)) add({}, *fallback);
  return agents;
}

void require_meter(const Settings& settings, const Hire& hire, std::size_t agents) {
  if (settings.max_cost + settings.max_task_cost + settings.max_tokens + settings.max_weekly > 0 &&
      !hire.agent->counts_tokens) {
    refuse(
        "a cap on cost, tokens or the weekly allowance could not bind, because AGENT_CMD does not say what it uses. "
        "Drop the cap, or use one of ",
        join(agent_names(), ", "), '.');
  }
  if (settings.max_weekly == 0) return;
  constexpr std::string_view lead = "a share of the weekly allowance could not bind, because ";
  if (!hire.agent->names_allowance)
    refuse(lead, hire.agent->name, " does not report one. Use --max-cost or --max-tokens.");
  if (hire.access.payment != Payment::subscription)
    refuse(lead, "only a subscription has one, and billing is by ", hire.access.billing, ". Use --max-cost.");
  if (agents > 1) refuse(lead, "the session has several agents, each with its own. Use --max-cost or --max-tokens.");
}

void require_prices(Charter& charter, const Agent& agent, const Demands& demands, const Prices& prices) {
  if (!agent.counts_tokens || agent.names_cost) return;
  for (const auto& model : demands.models) {
    if (model.empty() ? !prices.empty() : price_of(prices, model).has_value()) continue;
    const auto cause = cat(agent.name, " does not say what it costs, and your user settings have no price for ",
                           model.empty() ? "its model" : one_line(model, 60));
    if (charter.settings.max_cost + charter.settings.max_task_cost > 0) {
      refuse("a cap on cost could not bind, because ", cause,
             ". Use --max-tokens, or add its dollars for a million tokens:\n", R"(  "prices": {")",
             model.empty() ? "MODEL" : one_line(model, 60), R"(": {"input": ..., "cachedInput": ..., "output": ...}})");
    }
    charter.notices.push_back(cat(cause, ", so reports count its tokens but no cost."));
  }
}

void point_out_unused_choices(Charter& charter, const Agent& agent, const Demands& demands) {
  if (agent.name == command_agent) return;
  if (demands.has_effort && !agent.takes_effort)
    charter.notices.push_back(cat(agent.name, " takes no effort, so that choice is ignored."));
  if (demands.has_fallback_model && !agent.takes_fallback_model)
    charter.notices.push_back(
        cat(agent.name, " takes no FALLBACK_MODEL, so that is ignored. FALLBACK_AGENT works with any agent."));
}

Hire hire_for(const Charter& charter, const Agent& agent, const Demands& demands, const Variables& caller,
              bool runs_here) {
  const auto& settings = charter.settings;
  Hire hire{.agent = &agent};
  if (!runs_here) return hire;
  hire.home = agent.home(caller);
  for (const auto& command : demands.commands) {
    if (agent.name == command_agent) require_first_word(charter, command, attempt_environment(caller, settings));
    hire.files.append_range(files_needed(agent, {.command = command}, caller));
  }
  const auto login =
      hire.home.login.empty() ? std::nullopt : read_file_if_any(Path(hire.home.folder) / hire.home.login);
  hire.access = agent.access(
      {caller, settings.pass_env, login.value_or(""), Strings(demands.models.begin(), demands.models.end())});
  return hire;
}

bool has_key_in_its_settings(const Hire& hire) {
  static const RE2 key("(?i)api[_-]?key|env_key|auth_token|bearer_token|use_(bedrock|vertex|foundry)|base_?url");
  auto files = hire.home.shared;
  files.push_back(hire.home.profile);
  const auto names_a_key = [&](const std::string& name) {
    return !name.ends_with(".md") &&
           RE2::PartialMatch(read_file_if_any(Path(hire.home.folder) / name, std::size_t{1} << 20U).value_or(""), key);
  };
  return std::ranges::any_of(files, names_a_key) ||
         std::ranges::any_of(hire.access.environment, [](const auto& variable) {
           return RE2::PartialMatch(variable.first + variable.second, key);
         });
}

}  // namespace

Hire hire_agent(const Charter& charter, const AgentChoice& choice, const Variables& caller) {
  const auto* agent = find_agent(choice.name);
  if (agent == nullptr) refuse("afkd knows no agent called \"", one_line(choice.name, 40), "\".");
  return hire_for(charter, *agent, {{choice.command}, {choice.model}}, caller, true);
}

bool lacks_login(const Hire& hire) {
  return hire.agent != &shell_command() && hire.access.payment == Payment::unknown && !has_key_in_its_settings(hire);
}

std::vector<Hire> hire_agents(Charter& charter, const std::vector<Task>& tasks, const Variables& caller,
                              const Prices& prices, bool runs_here) {
  const auto& settings = charter.settings;
  const auto wanted = agents_in_use(charter, tasks);
  std::vector<Hire> hires;
  for (const auto& [name, demands] : wanted) {
    const auto& agent = *find_agent(name);
    auto hire = hire_for(charter, agent, demands, caller, runs_here);
    require_meter(settings, hire, wanted.size());
    require_prices(charter, agent, demands, prices);
    point_out_unused_choices(charter, agent, demands);
    hires.push_back(std::move(hire));
  }
  return hires;
}

}  // namespace afk
