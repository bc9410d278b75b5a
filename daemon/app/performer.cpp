#include "app/performer.hpp"

#include "app/aftermath.hpp"
#include "app/session_files.hpp"
#include "git/combine.hpp"
#include "git/export.hpp"
#include "git/history.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

constexpr std::size_t most_clients_of_an_attempt = 8;

}  // namespace

Performer::Performer(Loop& loop, const Places& places, const State& state, Provisions provisions, Owner owner)
    : loop_(loop),
      places_(places),
      state_(state),
      standard_setters_(owner.standard_setters),
      frozen_(std::make_shared<const Frozen>(Frozen{state.charter.repository, std::move(provisions)})),
      answer_(std::move(owner.answer)),
      serve_(std::make_shared<decltype(owner.serve)>(std::move(owner.serve))),
      publisher_(loop, state, frozen_->provisions.caller, answer_),
      fleet_(loop, worktrees_folder(places, state.charter.id), frozen_->provisions.postings,
             frozen_->provisions.environment, answer_),
      deadline_(state.session.deadline),
      room_(loop, [this] {
        for (auto& [id, result] : std::exchange(waiting_for_room_, {})) bring_in(id, std::move(result));
      }) {
  if (!state.is_active()) return;
  for (const auto& [id, attempt] : state.attempts) {
    if (attempt.outcome == Outcome::done) fleet_.vouch_for(attempt.machine);
  }
  for (const auto& task : state.tasks) {
    for (const auto& branch : task.branches) (*written_)[branch.exported] = branch.name;
  }
  std::vector<Path> unfinished;
  unfinished.reserve(state.pending.size());
  for (const auto& [id, effect] : state.pending) unfinished.push_back(places.attempt(state.charter.id, id));
  fleet_.take_over(unfinished);
  fleet_.work_ahead(
      {std::move(owner.outlook), [this, now = std::move(owner.now)](const std::string& commit, Purpose purpose) {
         return forecast_job(state_, commit, purpose, frozen_->provisions, places_, now());
       }});
}

void Performer::perform(EffectId id, Time now) {
  std::visit(Match{
                 [&](const RunAttempt& run) { run_attempt(id, run, now); },
                 [&](const Combine& effect) { merge_work(id, effect); },
                 [&](const ExportBranches& effect) {
                   loop_.offload(
                       Lane::work,
                       [frozen = frozen_, updates = effect.updates, written = written_] {
                         return export_branches(frozen->repository, frozen->provisions.caller, updates, *written);
                       },
                       [this, id](auto result) { answer_(BranchesExported{id, std::move(result)}); });
                 },
                 [&](const Graft& effect) { move_work(id, effect); },
                 [](const Notify&) {},
                 [&](const auto&) { publisher_.perform(id); },
             },
             state_.pending.at(id));
}

void Performer::merge_work(EffectId id, const Combine& effect) {
  if (!last_merge_ || last_merge_->parts != effect.parts) {
    last_merge_ = {effect.parts,
                   std::async(std::launch::deferred, [frozen = frozen_, parts = effect.parts, ref = vault_ref(id)] {
                     return combine(frozen->repository, frozen->provisions.caller, parts, ref);
                   })};
  }
  loop_.offload(
      Lane::work,
      [frozen = frozen_, merged = last_merge_->result, standards = standards_for(effect.task)] {
        auto combination = merged.get();
        if (standards.task.id == integration_id)
          combination.first_checks = with_first_checks(frozen->repository, standards, combination.commit);
        return combination;
      },
      [this, id](Result<Combination> result) {
        if (!result) last_merge_.reset();
        answer_(Combined{id, std::move(result)});
      });
}

void Performer::move_work(EffectId id, const Graft& effect) {
  loop_.offload(
      Lane::work,
      [frozen = frozen_, effect, ref = vault_ref(id), standards = standards_for(effect.task)] {
        const auto& [repository, provisions] = *frozen;
        auto [head, conflicts, has_only_grown] = graft(repository, provisions.caller, effect);
        // Otherwise the slice brings back commits that its parent has had to drop.
        if (effect.puts_off_inspection && has_only_grown)
          return Graftage{keep_uninspected(repository, standards.base, head, ref), std::move(conflicts)};
        auto taken = harvest(repository, provisions.caller,
                             {.head = head, .base = standards.base, .start = standards.base, .ref = ref});
        inspect(repository, standards, provisions.caller, taken);
        return Graftage{std::move(taken.work), std::move(conflicts)};
      },
      [this, id](Result<Graftage> result) { answer_(Grafted{id, std::move(result)}); });
}

void Performer::forget(EffectId id) {
  fleet_.release(id);
  if (sockets_.erase(id) > 0)
    std::ignore =
        capture([&] { remove_tree((places_.attempt(state_.charter.id, id) / attempt_file::socket).parent_path()); });
}

void Performer::keep_deadline(Duration remaining) {
  if (std::exchange(deadline_, state_.session.deadline) != state_.session.deadline) fleet_.set_remaining(remaining);
}

void Performer::open_socket(EffectId id, Job& job) {
  const auto socket = Path(job.folder) / attempt_file::socket;
  sockets_[id] = std::make_unique<Server>(
      loop_, listen_on(socket),
      [id, serve = std::weak_ptr(serve_)](const CallPtr& call) {
        if (const auto session = serve.lock()) (*session)(id, call);
      },
      most_clients_of_an_attempt);
  job.agent->environment["AFKD_SOCKET"] = socket;
  job.agent->environment["AFKD_AUTOSTART"] = "0";
}

void Performer::run_attempt(EffectId id, const RunAttempt& run, Time now) {
  auto job = capture([&] { return make_job(state_, id, frozen_->provisions, places_, now); });
  if (!job || !run.prompt.contains('\0')) return launch(id, std::move(job));
  loop_.offload(
      Lane::work,
      [frozen = frozen_, job = std::move(*job), base = run.diff_from]() mutable {
        job.agent->prompt =
            with_diff(job.agent->prompt, frozen->repository, frozen->provisions.caller, base, job.commit);
        return std::move(job);
      },
      [this, id](Result<Job> made) { launch(id, std::move(made)); });
}

void Performer::launch(EffectId id, Result<Job> job) {
  if (job && job->agent) {
    if (const auto opened = capture([&] { open_socket(id, *job); }); !opened) job = std::unexpected(opened.error());
  }
  if (!job)
    return loop_.post([this, id, cause = cat(job.error().what())] { answer_(AttemptEnded{id, {.detail = cause}}); });
  const bool is_the_first = state_.attempts.size() == 1 && !job->agent && !fs::exists(job->folder);
  fleet_.start(id, std::move(*job), std::get<RunAttempt>(state_.pending.at(id)).fresh_worktree,
               [this, id](JobResult result) { bring_in(id, std::move(result)); });
  // The first agents would otherwise wait for their checkouts, however quick the base's gate is.
  if (is_the_first) fleet_.prepare_now();
}

void Performer::bring_in(EffectId id, JobResult result) {
  // Its packs keep until there is room for them, whereas a failure to take them in would have the work redone.
  if (result.shipment && !state_.session.ending && !disk_trouble(places_.state).empty()) {
    waiting_for_room_.emplace_back(id, std::move(result));
    return room_.ring_in(1s);
  }
  const auto& attempt = state_.attempts.at(id);
  auto standards = result.shipment ? std::optional(standards_for(attempt.task)) : std::nullopt;
  Aftermath aftermath(std::move(standards), attempt, places_.attempt(state_.charter.id, id), vault_ref(id),
                      std::move(result));
  loop_.offload(
      Lane::work,
      [frozen = frozen_, aftermath = std::move(aftermath)]() mutable {
        return std::move(aftermath).settle(frozen->repository, frozen->provisions.caller);
      },
      [this, id](const Result<AttemptEnded>& ended) {
        if (ended) note_if_clear(*ended);
        answer_(ended ? *ended : AttemptEnded{id, {.detail = ended.error().what()}});
      });
}

Standards Performer::standards_for(std::size_t task) const {
  Standards standards(state_, standard_setters_, task);
  const auto found = clearances_.find(task);
  if (found != clearances_.end() && found->second.base == standards.base && !standards.errand)
    standards.cleared = found->second.commit;
  return standards;
}

void Performer::note_if_clear(const AttemptEnded& ended) {
  const auto index = state_.attempts.at(ended.id).task;
  const auto& task = state_.tasks[index];
  if (ended.harvest && ended.harvest->work.inspection.forbidden.empty() && !task.assembly.errand)
    clearances_[index] = {task.base, ended.harvest->work.commit};
}

std::string Performer::vault_ref(EffectId id) const { return cat("refs/afk/sessions/", state_.charter.id, '/', id); }

}  // namespace afk
