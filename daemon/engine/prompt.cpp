#include "engine/prompt.hpp"

#include <algorithm>
#include <functional>

#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::size_t most_blockers_described = 20;

struct Subject {
  const State& state;
  const Indexes& blockers;
  const Task& task;
  const Stage& stage;
};

std::string indented(std::string_view text) { return cat("    ", replace_all(trim(text), "\n", "\n    "), '\n'); }

std::string section(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : cat("## ", heading, "\n\n", trim(body), "\n\n");
}

std::string gate(const Subject& subject) {
  std::string text;
  for (const auto& command : gate_commands(subject.state.charter.settings, subject.task.spec))
    text += indented(command);
  text.pop_back();
  return text;
}

std::string scope(const Subject& subject) {
  const auto& globs = subject.task.spec.scope;
  return section("Scope", globs.empty() ? "" : cat("Change only files that match: ", join(globs, ", ")));
}

std::string blockers(const Subject& subject) {
  std::string text;
  std::size_t described = 0;
  for (const auto index : subject.blockers) {
    const auto& blocker = subject.state.tasks[index];
    text += cat("### ", blocker.spec.id, ": ", one_line(blocker.spec.title), "\n\n");
    if (++described > most_blockers_described) continue;
    if (blocker.has_change()) text += cat("Files: ", list_some(blocker.work.files.paths, 30), "\n\n");
    if (!blocker.work.log.empty()) text += cat("Commits:\n\n", indented(join(blocker.work.log, "\n")), '\n');
    if (!blocker.summary.empty()) text += cat("Its agent said:\n\n", indented(blocker.summary), '\n');
  }
  return section("Delivered before this task, and already in your worktree", text);
}

std::string commits(const Subject& subject) {
  const auto& work = subject.task.work;
  if (work.log.empty()) return "";
  return section("Commits made for this task so far",
                 cat("They are in your worktree.\n\n", indented(join(work.log, "\n")),
                     "\nFiles: ", list_some(work.files.paths, 100)));
}

std::string findings(const Subject& subject) {
  std::string text;
  for (const auto& finding : subject.task.findings) {
    if (finding.owner != subject.stage.name) continue;
    text += cat("Earlier, ", finding.title, ".\n\n", finding.detail.empty() ? "" : indented(finding.detail), '\n');
  }
  return section("What went wrong before", text);
}

std::string answers(const Subject& subject) {
  return section("What the owner has decided", join(subject.task.answers, "\n\n"));
}

using Field = std::string (*)(const Subject&);

const std::map<std::string, Field, std::less<>>& fields() {
  static const std::map<std::string, Field, std::less<>> table{
      {"id", [](const Subject& subject) { return subject.task.spec.id; }},
      {"title", [](const Subject& subject) { return subject.task.spec.title; }},
      {"brief", [](const Subject& subject) { return cat(trim(subject.task.spec.brief)); }},
      {"base", [](const Subject& subject) { return subject.task.base; }},
      {"claim", [](const Subject& subject) { return subject.stage.claim; }},
      {"summary", [](const Subject& subject) { return section("What the implementer said", subject.task.summary); }},
      {"gate", gate},
      {"scope", scope},
      {"blockers", blockers},
      {"commits", commits},
      {"findings", findings},
      {"answers", answers},
  };
  return table;
}

/// One pass, so that braces inside a brief stay text. Braces around anything but a name stay text too.
std::string expand(std::string_view text, const std::function<std::string(std::string_view)>& value_of_field) {
  std::string out;
  for (auto open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
    out += text.substr(0, open);
    text.remove_prefix(open);
    const auto end = std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_ ", 2), text.size());
    const bool is_field = text.substr(end).starts_with("}}");
    out += is_field ? value_of_field(trim(text.substr(2, end - 2))) : "{";
    text.remove_prefix(is_field ? end + 2 : 1);
  }
  return out.append(text);
}

}  // namespace

std::string write_prompt(const State& state, const Graph& graph, std::size_t index, const Stage& stage) {
  const Subject subject{state, graph.blockers[index], state.tasks[index], stage};
  auto text = state.charter.prompts.at(stage.prompt);
  // An agent that never saw the answer would only ask again.
  if (!subject.task.answers.empty() && !text.contains("{{answers}}")) text += "\n\n{{answers}}";
  return expand(text, [&](std::string_view name) { return fields().find(name)->second(subject); });
}

void check_prompt(const std::string& file, std::string_view text) {
  bool has_brief = false;
  expand(text, [&](std::string_view name) {
    has_brief = has_brief || name == "brief";
    if (fields().contains(name)) return "";
    Strings known;
    for (const auto& field : fields()) known.push_back(field.first);
    const auto line = 1 + std::count(text.begin(), name.empty() ? text.begin() : name.begin(), '\n');
    refuse(file, ':', line, ": a prompt has no field {{", name, "}}. Known fields: ", join(known, ", "), '.');
  });
  if (!has_brief) refuse(file, ": the agent would never see its task. Put {{brief}} where the task's text belongs.");
}

}  // namespace afk
