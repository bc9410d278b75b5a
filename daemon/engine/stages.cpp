#include "engine/stages.hpp"

#include <algorithm>
#include <ranges>

namespace afk {
namespace {

const Evidence* evidence_on(const Charter& charter, const Task& task, Subject subject) {
  const auto& stages = stages_of(charter, task);
  const auto stage =
      std::ranges::find_if(stages, [&](const Stage& one) { return one.is_projects_gate() && one.subject == subject; });
  return stage == stages.end() ? nullptr : fresh_evidence(charter, task, *stage);
}

bool is_doubted(const Charter& charter, const Task& task, Subject subject) {
  const auto* evidence = evidence_on(charter, task, subject);
  return evidence != nullptr && !evidence->doubt.empty();
}

/// A reviewer who has itself changed the tests, or saw others, has not been asked about these.
bool is_owed_a_question(const Charter& charter, const Task& task, const Stage& stage, const Evidence& verdict) {
  return verdict.doubt.empty() && needs_vouching(charter, task) &&
         verdict.vouched != task.work.inspection.checks_digest && task.rounds_used(stage.name) < stage.rounds;
}

bool has_a_finding_for(const Task& task, const Stage& stage) {
  return std::ranges::contains(task.findings, stage.name, &Finding::owner);
}

/// What an earlier session has settled, and what there is no call for.
bool is_passed_over(const State& state, const Task& task, const Stage& stage) {
  const auto& carried = task.assembly.errand ? Carried{} : task.carried;
  if (stage.makes_change())
    return (carried.is_made || stage.need == Need::on_findings) && !has_a_finding_for(task, stage);
  if (stage.plans()) return carried.is_made && task.plan.documents.empty();
  const auto is_the_tree = [&](const std::string& tree) { return !tree.empty() && tree == task.work.tree; };
  if (stage.gives_verdict()) return is_the_tree(carried.reviewed_tree) && !needs_vouching(state.charter, task);
  return stage.kind == StageKind::gate && (is_the_tree(carried.gated_tree) || !subject_of(state, task, stage));
}

bool has_its_evidence(const Charter& charter, const Task& task, const Stage& stage) {
  if (stage.kind == StageKind::build) return task.plan.slices_left() == 0;
  if (stage.plans()) {
    const auto* document = task.plan.document(stage.name);
    return document != nullptr && document->basis == basis_of(charter, task, stage);
  }
  const auto* evidence = fresh_evidence(charter, task, stage);
  return evidence != nullptr && !(stage.gives_verdict() && is_owed_a_question(charter, task, stage, *evidence));
}

}  // namespace

const Pipeline& pipeline_of(const Charter& charter, const Task& task) {
  static const Stage gate{.name = "gate", .kind = StageKind::gate};
  static const Pipeline for_the_base{.stages = {gate, {.name = "advisory", .kind = StageKind::gate, .advisory = true}}};
  static const Pipeline for_all{
      .stages = {gate, {.name = "gate:first_checks", .kind = StageKind::gate, .subject = Subject::first_checks}}};
  if (const auto& errand = task.assembly.errand)
    return errand->kind == ErrandKind::resolve ? charter.resolve : charter.repair;
  if (task.is_base()) return for_the_base;
  if (task.is_slice()) return charter.slice_pipeline;
  return task.is_integration() ? for_all : charter.pipeline;
}

const std::vector<Stage>& stages_of(const Charter& charter, const Task& task) {
  return pipeline_of(charter, task).stages;
}

const Stage* maker_of(const Charter& charter, const Task& task) {
  const auto& stages = stages_of(charter, task);
  const auto found = std::ranges::find_if(stages, &Stage::makes_change);
  return found == stages.end() ? nullptr : &*found;
}

std::string basis_of(const Charter& charter, const Task& task, const Stage& stage) {
  std::string basis;
  for (const auto& earlier : stages_of(charter, task)) {
    if (earlier.name == stage.name) break;
    if (const auto* document = task.plan.document(earlier.name)) basis += cat(document->revision, '.');
  }
  return basis;
}

const Stage& stage_named(const Charter& charter, const Task& task, const std::string& name) {
  return *std::ranges::find(stages_of(charter, task), name, &Stage::name);
}

const Evidence* fresh_evidence(const Charter& charter, const Task& task, const Stage& stage) {
  const auto newest_first = std::views::reverse(task.evidence);
  const auto latest = std::ranges::find_if(newest_first, [&](const Evidence& evidence) {
    return evidence.stage == stage.name && (stage.makes_change() || evidence.tree == task.work.tree);
  });
  if (latest == newest_first.end() || !latest->passed || latest->voided) return nullptr;
  return stage.kind == StageKind::gate && latest->commands != commands_of(charter, task, stage) ? nullptr : &*latest;
}

const Stage* next_stage(const State& state, const Task& task) {
  for (const auto& stage : stages_of(state.charter, task)) {
    if (!is_passed_over(state, task, stage) && !has_its_evidence(state.charter, task, stage)) return &stage;
  }
  return nullptr;
}

Variant subject_of(const State& state, const Task& task, const Stage& stage) {
  const auto& found = task.work.inspection;
  Variant work{task.work.commit, task.work.tree};
  if (stage.advisory) {
    const bool is_of_use = !stage.command.empty() ||
                           (!state.charter.settings.advisory_cmd.empty() && !state.session.advisory_fails_on_base);
    return is_of_use && (task.has_change() || task.is_base()) ? work : Variant{};
  }
  switch (stage.subject) {
    case Subject::work:
      break;
    case Subject::uncached: {
      const auto* pass = evidence_on(state.charter, task, Subject::work);
      return pass != nullptr && state.attempts.at(pass->attempt).seen.signs.is_replay() && !task.is_integration()
                 ? work
                 : Variant{};
    }
    case Subject::base_checks:
      return found.base_checks;
    case Subject::base_scripts:
      return is_doubted(state.charter, task, Subject::base_checks) ? found.base_scripts : Variant{};
    case Subject::first_checks:
      return is_doubted(state.charter, task, Subject::base_checks) ? Variant{} : found.first_checks;
    case Subject::spoiled:
      return found.spoiled;
    case Subject::new_tests:
      return found.new_tests;
  }
  return work;
}

Strings commands_of(const Charter& charter, const Task& task, const Stage& stage) {
  const auto& settings = charter.settings;
  if (!stage.command.empty()) return {stage.command};
  if (stage.advisory) return {settings.advisory_cmd};
  const auto& errand = task.assembly.errand;
  auto commands = gate_commands(settings, task.spec);
  // A task's own gate cannot pass before its work has begun, nor without the tests that it names.
  const bool lacks_its_tests = (stage.subject == Subject::base_checks || stage.subject == Subject::base_scripts) &&
                               task.work.inspection.own_verify_is_new;
  if (errand || lacks_its_tests || stage.subject == Subject::first_checks) commands.resize(1);
  if (errand && (stage.subject == Subject::work || stage.subject == Subject::uncached))
    commands.append_range(errand->verifies);
  return commands;
}

bool runs_uncached(const Task& task, const Stage& stage) {
  return stage.kind == StageKind::gate && (task.is_integration() || stage.subject != Subject::work);
}

bool needs_its_own_scripts(const Charter& charter, const Task& task) {
  const auto& found = task.work.inspection;
  return !found.scripts.empty() && is_doubted(charter, task, Subject::base_checks) &&
         (!found.base_scripts || is_doubted(charter, task, Subject::base_scripts));
}

bool needs_vouching(const Charter& charter, const Task& task) {
  return is_doubted(charter, task, Subject::base_checks) && !needs_its_own_scripts(charter, task);
}

void add_finding(Task& task, Finding finding) {
  for (auto& evidence : task.evidence) evidence.voided = evidence.voided || evidence.stage == finding.owner;
  for (auto& document : task.plan.documents) {
    if (document.stage == finding.owner) document.basis.reset();
  }
  std::erase_if(task.findings,
                [&](const Finding& old) { return old.owner == finding.owner && old.title == finding.title; });
  task.findings.push_back(std::move(finding));
}

std::string quote_commands(const Strings& commands) {
  Strings quoted;
  for (const auto& command : commands) quoted.push_back(cat('`', one_line(command, 80), '`'));
  return join(quoted, " and ");
}

}  // namespace afk
