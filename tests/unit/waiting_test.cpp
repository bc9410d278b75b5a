// Who waits for whom, in the parts of the daemon that work beside the agents.

#include <future>

#include "app/publisher.hpp"
#include "launch/groundwork.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

TEST(Publishing, APushGoesAheadOfTheLooksAtCiThatAreWaiting) {
  // With no address, each fails at once.
  State state{.charter = {.forge = Remote{.kind = ForgeKind::gitea}}};
  state.tasks.emplace_back().publication.number = 1;
  state.pending = {{1, AskCi{}}, {2, AskCi{}}, {3, Publish{}}, {4, AskCi{}}, {5, Publish{}}};
  const Variables caller;
  Loop loop;
  std::vector<EffectId> answered;
  Publisher publisher(loop, state, caller, [&](const Event& event) {
    const auto* read = std::get_if<CiRead>(&event);
    answered.push_back(read != nullptr ? read->id : std::get<Published>(event).id);
    if (answered.size() == state.pending.size()) loop.stop();
  });
  for (const auto& [id, effect] : state.pending) publisher.perform(id);
  loop.run();
  EXPECT_THAT(answered, ElementsAre(1, 3, 5, 2, 4));
}

TEST(Lanes, NoWorkWaitsBehindWhatRunsApart) {
  std::promise<void> worked;
  const auto has_worked = worked.get_future().share();
  Loop loop;
  std::vector<std::future_status> waits;
  constexpr std::size_t stuck = 20;
  for (std::size_t count = 0; count < stuck; ++count) {
    loop.offload(
        Lane::apart, [has_worked] { return has_worked.wait_for(30s); },
        [&](Result<std::future_status> waited) {
          waits.push_back(*waited);
          if (waits.size() == stuck) loop.stop();
        });
  }
  loop.offload(Lane::work, [&] { worked.set_value(); }, [](const Result<void>&) {});
  loop.run();
  EXPECT_THAT(waits, Each(std::future_status::ready));
}

TEST(Preparing, BeginsAlthoughLongJobsKeepStartingAndEnding) {
  const Scratch scratch;
  Slots slots(scratch.path());
  Loop loop;
  int beginnings = 0;
  const auto outlook = [&] {
    ++beginnings;
    loop.stop();
    return Outlook{};
  };
  Groundwork groundwork(loop, slots, {outlook, [](const std::string&, Purpose) { return Job{}; }}, nullptr);
  int jobs_left = 5000;
  Alarm next_job(loop, [&] {
    groundwork.note_change(1h);
    --jobs_left > 0 ? next_job.ring_in(1ms) : loop.stop();
  });
  next_job.ring_in(1ms);
  loop.run();
  EXPECT_EQ(beginnings, 1);
}

}  // namespace
}  // namespace afk
