#include "app/performer.hpp"

#include "git/combine.hpp"
#include "git/export.hpp"
#include "git/harvest.hpp"

namespace afk {

Performer::Performer(Loop& loop, const Places& places, const State& state, Provisions provisions,
                     std::function<void(Event)> answer)
    : loop_(loop),
      places_(places),
      state_(state),
      frozen_(std::make_shared<const Frozen>(Frozen{state.charter.repository, std::move(provisions)})),
      answer_(std::move(answer)),
      crew_(loop, worktrees_folder(places, state.charter.id)) {}

void Performer::perform(EffectId id, Time now) {
  std::visit(Match{
                 [&](const RunAttempt& run) { run_attempt(id, run, now); },
                 [&](const Combine& effect) {
                   loop_.offload(
                       Lane::work,
                       [frozen = frozen_, parts = effect.parts, ref = vault_ref(id)] {
                         return combine(frozen->repository, frozen->provisions.caller, parts, ref);
                       },
                       [this, id](auto result) { answer_(Combined{id, std::move(result)}); });
                 },
                 [&](const ExportBranches& effect) {
                   loop_.offload(
                       Lane::work,
                       [frozen = frozen_, updates = effect.updates] {
                         return export_branches(frozen->repository, frozen->provisions.caller, updates);
                       },
                       [this, id](auto result) { answer_(BranchesExported{id, std::move(result)}); });
                 },
             },
             state_.pending.at(id));
}

void Performer::run_attempt(EffectId id, const RunAttempt& run, Time now) {
  auto job = capture([&] { return make_job(state_, id, frozen_->provisions, places_, now); });
  if (!job)
    return loop_.post([this, id, cause = cat(job.error().what())] { answer_(AttemptEnded{id, {.detail = cause}}); });
  crew_.start(id, std::move(*job), run.fresh_worktree,
              [this, id](JobResult result) { bring_in(id, std::move(result)); });
}

void Performer::bring_in(EffectId id, JobResult result) {
  if (!result.shipment) return answer_(AttemptEnded{id, std::move(result.seen)});
  const auto& attempt = state_.attempts.at(id);
  const auto folder = places_.attempt(state_.charter.id, id);
  Crop crop{.lfs_folder = folder / attempt_file::lfs,
            .head = result.shipment->head,
            .asides = result.shipment->asides,
            .submodule_heads = result.shipment->submodule_heads,
            .base = state_.tasks[attempt.task].base,
            .start = attempt.start_commit,
            .ref = vault_ref(id)};
  for (const auto& pack : result.shipment->packs) crop.packs.push_back(folder / pack);
  loop_.offload(
      Lane::work,
      [frozen = frozen_, crop = std::move(crop)] {
        return harvest(frozen->repository, frozen->provisions.caller, crop);
      },
      [this, id, folder, seen = std::move(result.seen)](Result<Harvest> taken) mutable {
        if (taken) return answer_(AttemptEnded{id, std::move(seen), std::move(*taken)});
        seen.ending = Ending::broken;
        seen.detail =
            cat("its commits were not accepted (", taken.error().what(), "); they are kept in ", folder.string());
        answer_(AttemptEnded{id, std::move(seen)});
      });
}

std::string Performer::vault_ref(EffectId id) const { return cat("refs/afk/sessions/", state_.charter.id, '/', id); }

Path worktrees_folder(const Places& places, const std::string& session) {
  return places.session(session) / "worktrees";
}

}  // namespace afk
