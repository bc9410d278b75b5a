#pragma once

#include <map>
#include <optional>

#include "common/places.hpp"
#include "model/outlook.hpp"
#include "model/state.hpp"
#include "worker/job.hpp"

namespace afk {

struct AgentProvisions {
  AgentHome home;
  Variables environment;
};
AFK_FIELDS(AgentProvisions, home, environment)

/// What a session's attempts need from the caller. It holds secrets, so it stays out of the record.
struct Provisions {
  /// The caller's whole environment, for git in their repository.
  Variables caller;
  /// The part of it that agents and gates get.
  Variables environment;
  std::map<std::string, AgentProvisions> agents;
  std::optional<SandboxPlan> sandbox;
  Prices prices;
  /// Empty: all runs here. One with no command is this machine.
  std::vector<Posting> postings;
};
AFK_FIELDS(Provisions, caller, environment, agents, sandbox, prices, postings)

/// Refuses an agent that is missing and a sandbox that cannot start. Fills in the charter's billing.
Provisions provide(Charter& charter, const std::vector<Task>& tasks, const Variables& caller, const Places& places,
                   const Prices& prices, std::vector<Posting> postings = {});

/// As much of a job to come as decides its checkout and its sandbox, all but its folder and slot.
Job forecast_job(const State& state, const std::string& commit, Purpose purpose, const Provisions& provisions,
                 const Places& places, Time now);
/// The job that runs a pending RunAttempt, all but its slot.
Job make_job(const State& state, EffectId id, const Provisions& provisions, const Places& places, Time now);

Path seed_folder(const Places& places, const std::string& session);

}  // namespace afk
