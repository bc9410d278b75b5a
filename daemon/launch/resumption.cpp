#include "launch/resumption.hpp"

#include <iterator>

namespace afk {
namespace {

constexpr std::string_view carry_on =
    "You were interrupted, and can now go on. Whatever you had left uncommitted has been committed for you. Ignored "
    "files "
    "and running processes are gone, and your last command may not have finished, so look before you rely on any of "
    "them. "
    "Carry on with the task as it was first given to you, and end as it asks.\n";

bool is_cut_off_run_of(const Attempt& earlier, const Attempt& attempt) {
  return (earlier.outcome == Outcome::interrupted || earlier.outcome == Outcome::infrastructure_failed) &&
         earlier.stage == attempt.stage && earlier.provider == attempt.provider &&
         earlier.asked_about == attempt.asked_about &&
         (earlier.end_commit.empty() ? earlier.start_commit : earlier.end_commit) == attempt.start_commit;
}

}  // namespace

std::optional<Resumption> resumption_for(const State& state, const Attempt& attempt, const Places& places) {
  if (!find_agent(attempt.agent)->counts_tokens || state.tasks[attempt.task].agent_time == 0ms) return std::nullopt;
  for (auto entry = std::make_reverse_iterator(state.attempts.find(attempt.id)); entry != state.attempts.rend();
       ++entry) {
    const auto& earlier = entry->second;
    if (earlier.task != attempt.task) continue;
    if (!is_cut_off_run_of(earlier, attempt)) break;
    const auto& usage = earlier.seen.usage;
    // A run that the provider never served added nothing to remember.
    if (usage.agent_session.empty() || usage.input_tokens == 0) continue;
    const auto& answers = state.tasks[attempt.task].answers;
    return Resumption{
        usage.agent_session, places.attempt(state.charter.id, earlier.id),
        cat(carry_on, answers.empty() ? "" : "\n## What the owner has decided\n\n", join(answers, "\n\n"))};
  }
  return std::nullopt;
}

}  // namespace afk
