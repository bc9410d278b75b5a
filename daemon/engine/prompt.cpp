#include "engine/prompt.hpp"

#include <algorithm>
#include <functional>

#include "common/error.hpp"
#include "engine/rounds.hpp"
#include "engine/stages.hpp"
#include "model/verdicts.hpp"

namespace afk {
namespace {

constexpr std::size_t most_blockers_described = 20;

/// Whom a prompt is for.
struct Reader {
  const State& state;
  const Graph& graph;
  const Indexes& blockers;
  const Task& task;
  const Stage& stage;
  /// The task, or the one that it is a slice of.
  const Task& whole;
};

std::string indented(std::string_view text) { return cat("    ", replace_all(trim(text), "\n", "\n    "), '\n'); }

std::string section(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : cat("## ", heading, "\n\n", trim(body), "\n\n");
}

std::string gate(const Reader& reader) {
  std::string text;
  for (const auto& command : commands_of(reader.state.charter, reader.task, {.kind = StageKind::gate}))
    text += indented(command);
  text.pop_back();
  return text;
}

std::string scope(const Reader& reader) {
  const auto& globs = reader.task.spec.scope;
  return section("Scope", globs.empty() ? "" : cat("Change only files that match: ", join(globs, ", ")));
}

std::string blockers(const Reader& reader) {
  std::string text;
  std::size_t described = 0;
  for (const auto index : reader.blockers) {
    const auto& blocker = reader.state.tasks[index];
    text += cat("### ", blocker.spec.id, ": ", one_line(blocker.spec.title), "\n\n");
    if (++described > most_blockers_described) continue;
    if (blocker.has_change()) text += cat("Files: ", list_some(blocker.work.files.paths, 30), "\n\n");
    if (!blocker.work.log.empty()) text += cat("Commits:\n\n", indented(join(blocker.work.log, "\n")), '\n');
    if (!blocker.summary.empty()) text += cat("Its agent said:\n\n", indented(blocker.summary), '\n');
  }
  return section("Delivered before this task, and already in your worktree", text);
}

std::string commits(const Reader& reader) {
  const auto& work = reader.task.work;
  if (work.log.empty()) return "";
  return section("Commits made for this task so far",
                 cat("They are in your worktree.\n\n", indented(join(work.log, "\n")),
                     "\nFiles: ", list_some(work.files.paths, 100)));
}

std::string findings(const Reader& reader) {
  std::string text;
  for (const auto& finding : reader.task.findings) {
    if (finding.owner != reader.stage.name) continue;
    text += cat("Earlier, ", finding.title, ".\n\n", finding.detail.empty() ? "" : indented(finding.detail), '\n');
  }
  if (const auto* base = reader.state.base_task();
      base != nullptr && base->state == TaskState::failed && !reader.task.assembly.errand) {
    const auto gate = last_gate_of(reader.state, *base);
    text += cat("The gate was already failing on the base.\n\n",
                gate == 0 ? "" : indented(reader.state.attempts.at(gate).seen.excerpt));
  }
  return section("What went wrong before", text);
}

std::string answers(const Reader& reader) {
  return section("What the owner has decided", join(reader.whole.answers, "\n\n"));
}

std::string brief(const Reader& reader) {
  const auto& errand = reader.task.assembly.errand;
  if (!errand) return cat(trim(reader.task.spec.brief));
  auto ids = errand->others;
  ids.resize(std::min(ids.size(), most_blockers_described));
  ids.push_back(errand->subject);
  std::string text;
  for (const auto& id : ids)
    text += cat("### Task ", id, "\n\n",
                indented(shorten(reader.state.tasks[reader.graph.position.at(id)].spec.brief, 20'000)), '\n');
  return cat(trim(text));
}

std::string evidence(const Reader& reader) {
  std::string text;
  for (const auto* run : verdicts_on(reader.state, reader.task)) {
    if (run->kind == StageKind::gate) text += cat("- ", quote_commands(run->commands), ", ", describe_run(*run), '\n');
  }
  return section("What afkd has run, on clean checkouts", text);
}

std::string checks(const Reader& reader) {
  if (!needs_vouching(reader.state.charter, reader.task)) return "";
  const auto& stages = stages_of(reader.state.charter, reader.task);
  const auto* trial = fresh_evidence(reader.state.charter, reader.task,
                                     *std::ranges::find(stages, Subject::base_checks, &Stage::subject));
  return section("Changed tests and build files",
                 cat("The new code fails with the base's version of these files:\n\n",
                     indented(join(reader.task.work.inspection.base_checks.files, "\n")), "\nThis is how:\n\n",
                     indented(reader.state.attempts.at(trial->attempt).seen.excerpt),
                     "\nRead each of those changes. Approve only if the task calls for it. If one hides a fault, mend "
                     "that or hand it back."));
}

std::string criteria(const Reader& reader) {
  std::string list;
  if (!judges_the_whole(pipeline_of(reader.state.charter, reader.task), reader.task)) return "";
  for (std::size_t number = 1; const auto& criterion : reader.task.spec.criteria)
    list += cat(number++, ". ", criterion, '\n');
  return list.empty() ? ""
                      : cat("Rule on each acceptance criterion in your final message, with a line such as `Criterion "
                            "1: met` or ",
                            "`Criterion 2: open, because ...`. One that is open sends the work back.\n\n", list, '\n');
}

std::string remarks(const Reader& reader) {
  std::string list;
  for (const auto& remark : reader.task.remarks)
    list += cat("- ", remark.id, " (", name_of(remark.severity), "): ", remark.title, '\n');
  return section("Found in earlier rounds",
                 list.empty() ? "" : list + "\nIf one of these is still there, file it again with `--same-as ID`.");
}

std::string documents(const Reader& reader) {
  std::string text;
  if (reader.task.is_slice()) text = cat("### The objective\n\n", indented(reader.whole.spec.brief), '\n');
  for (const auto& document : reader.whole.plan.documents) {
    if (!document.text.empty()) text += cat("### ", document.stage, "\n\n", indented(document.text), '\n');
  }
  return section("The plan so far", text);
}

std::string slices(const Reader& reader) {
  std::string text;
  for (const auto& slice : reader.whole.plan.slices) {
    const auto& spec = slice.spec;
    text += cat("### ", spec.id, slice.is_built ? " (built)" : "",
                "\n\nScope: ", spec.scope.empty() ? "everything" : join(spec.scope, ", "),
                spec.blocked_by.empty() ? "" : cat("\nBlocked by: ", join(spec.blocked_by, ", ")), "\n\n",
                indented(spec.brief), '\n');
  }
  for (const auto& next : reader.whole.plan.continuations)
    text += cat("### ", next.id, " (a continuation, for afterwards)\n\n", indented(next.brief), '\n');
  return section("The slices", text);
}

std::string this_round(const Reader& reader) {
  const auto& pipeline = pipeline_of(reader.state.charter, reader.task);
  const auto& rounds = reader.task.rounds;
  if (!pipeline.repeats() || reader.task.carried.is_made) return "";
  if (!reader.stage.gives_verdict())
    return section(cat("Round ", rounds.green + 1),
                   rounds.note.empty() ? "" : cat("The note from the round before:\n\n", indented(rounds.note)));
  return section(cat("Round ", rounds.green + 1),
                 rounds.is_last ? "The implementer says that the whole task is now done. Judge all of it."
                                : "The task is done a slice at a time, and this is one slice. Judge only whether the "
                                  "slice is right and whole in itself: later rounds do the rest.");
}

using Field = std::string (*)(const Reader&);

const std::map<std::string, Field, std::less<>>& fields() {
  static const std::map<std::string, Field, std::less<>> table{
      {"id", [](const Reader& reader) { return reader.task.spec.id; }},
      {"title", [](const Reader& reader) { return reader.task.spec.title; }},
      {"brief", brief},
      {"diff", [](const Reader&) { return std::string(); }},
      {"evidence", evidence},
      {"checks", checks},
      {"criteria", criteria},
      {"remarks", remarks},
      {"base", [](const Reader& reader) { return review_base(reader.task); }},
      {"claim", [](const Reader& reader) { return reader.stage.claim; }},
      {"summary", [](const Reader& reader) { return section("What the implementer said", reader.task.summary); }},
      {"gate", gate},
      {"scope", scope},
      {"blockers", blockers},
      {"commits", commits},
      {"findings", findings},
      {"answers", answers},
      {"documents", documents},
      {"slices", slices},
      {"round", this_round},
      {"until", [](const Reader& reader) { return pipeline_of(reader.state.charter, reader.task).repeat_until; }},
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
  const auto& task = state.tasks[index];
  const Reader reader{state, graph, graph.blockers[index],
                      task,  stage, task.is_slice() ? state.tasks[graph.position.at(task.spec.parent)] : task};
  auto text = state.charter.prompts.at(stage.prompt);
  // An agent that never saw the answer would only ask again, and one that never saw the finding would mend nothing.
  if (!reader.whole.answers.empty() && !text.contains("{{answers}}")) text += "\n\n{{answers}}";
  if (std::ranges::contains(task.findings, stage.name, &Finding::owner) && !text.contains("{{findings}}"))
    text += "\n\n{{findings}}";
  // Nor can a reviewer vouch for what it was never shown.
  if (stage.gives_verdict() && needs_vouching(state.charter, reader.task) && !text.contains("{{checks}}"))
    text += "\n\n{{checks}}";
  return expand(text, [&](std::string_view name) {
    return name == "diff" ? cat(nul) : replace_all(fields().find(name)->second(reader), nul, "");
  });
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
