// Random nights on the real engine and store, with faults of every kind and a crash possible around every commit.
//
//   AFK_SEEDS=100000 afk-scenario-tests --gtest_filter='Simulation.*'      more seeds
//   AFK_FIRST_SEED=4711 AFK_SEEDS=1 ...                                    replays one

#include <random>

#include "builtin/builtin.hpp"
#include "common/process.hpp"
#include "engine/engine.hpp"
#include "engine/opening.hpp"
#include "intake/pipeline_file.hpp"
#include "store/store.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

constexpr double dearest_response = 0.25;
constexpr int most_steps = 3000;

void require(bool holds, std::string_view invariant) {
  if (!holds) fail(invariant);
}

class Simulated {
 public:
  explicit Simulated(std::uint64_t seed) : random_(seed) {}

  void run() {
    open();
    for (int steps = 0; state().is_active() || state().has_work_pending(); ++steps) {
      require(steps < most_steps, "every run ends");
      std::vector<EffectId> pending;
      for (const auto& entry : state().pending) pending.push_back(entry.first);
      const auto wake = engine_->wake_at();
      require(!pending.empty() || wake, "an active session always waits for something");
      if (one_in(25)) {
        steer();
      } else if (pending.empty() || (wake && *wake <= now_)) {
        now_ = std::max(now_ + 1ms, *wake);
        feed(TimePassed{});
      } else {
        now_ += 1s * below(300);
        answer(pending[below(pending.size())]);
      }
    }
    check_the_end(store_.load("night"));
  }

 private:
  [[nodiscard]] const State& state() const { return engine_->state(); }
  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  void open() {
    static const auto read = [](const char* file) { return read_pipeline("", "", builtin_files().at(file)); };
    static const std::vector pipelines{read("pipelines/quick.yaml"), read("pipelines/reviewed.yaml"),
                                       read("errands/resolve.yaml"), read("errands/repair.yaml"),
                                       read_pipeline("", "",
                                                     "stages: [{name: implement, prompt: implement}, {name: gate, "
                                                     "kind: gate, findings: implement, on_red: ask}]")};
    Charter charter{.id = "night",
                    .created = now_,
                    .repository = {.base = "base"},
                    .base_tree = "base",
                    .pipeline = pipelines[one_in(5) ? 4 : below(2)],
                    .resolve = pipelines[2],
                    .repair = pipelines[3]};
    for (const auto* name : {"implement", "review", "resolve", "repair"})
      charter.prompts[name] = "{{brief}}{{findings}}";
    charter.settings = {.verify_cmd = "gate",
                        .advisory_cmd = one_in(4) ? "lint" : "",
                        .allow_red_base = one_in(2),
                        .fallback_agent_cmd = one_in(4) ? "other" : "",
                        .jobs = 1 + static_cast<int>(below(3)),
                        .max_attempts = 1 + static_cast<int>(below(3)),
                        .max_cost = one_in(3) ? 1.0 + static_cast<double>(below(4)) : 0,
                        .max_task_cost = one_in(5) ? 1.0 : 0,
                        .verify_lock = one_in(2)};
    std::vector<Task> tasks(1 + below(5));
    for (std::size_t index = 0; index < tasks.size(); ++index) {
      tasks[index].spec = {.id = cat('t', index), .scope = one_in(3) ? Strings{"src"} : Strings{}};
      for (std::size_t earlier = 0; earlier < index; ++earlier) {
        if (one_in(3)) tasks[index].spec.blocked_by.push_back(cat('t', earlier));
      }
    }
    auto first = opening_state(charter, now_ + (one_in(4) ? 1h : 12h), tasks, {});
    first.session.reach.telegram = one_in(2);
    store_.apply(writes_for_new(first));
    restart();
  }

  void restart() {
    engine_.emplace(store_.load("night"));
    feed(Opened{});
  }

  void feed(const Event& event) {
    const auto step = engine_->step(event, now_);
    if (one_in(60)) return restart();
    store_.apply(writes_for(state(), step.changes));
    if (one_in(60)) return restart();
    interrupted_.insert(step.interrupt.begin(), step.interrupt.end());
    for (const auto id : step.changes.effects_started) {
      if (state().attempts.contains(id)) check_dispatch(state().attempts.at(id));
    }
    for (const auto id : step.perform) performed_.insert(id);
  }

  void steer() {
    const auto index = below(state().tasks.size());
    const auto& task = state().tasks[index];
    const auto& decisions = state().decisions;
    const bool has_an_agent = task.busy_with && state().attempts.contains(*task.busy_with) &&
                              state().attempts.at(*task.busy_with).kind == StageKind::agent;
    const auto choice = below(9);
    if (choice == 0 && task.is_listed()) feed(RetryRequested{index});
    if (choice == 1 && task.is_listed()) feed(SkipRequested{index});
    if (choice == 2) feed(PauseSet{one_in(4)});
    if (choice == 3) feed(HoldSet{one_in(4) ? "full" : ""});
    if (choice == 4 && one_in(5)) feed(StopRequested{"stop"});
    if (choice == 5 && !decisions.empty())
      feed(Answered{below(decisions.size()), Strings{"A", "B", "DEFER"}[below(3)]});
    if (choice == 6 && has_an_agent)
      feed(Asked{{.task = index, .options = {{"A", "one"}, {"B", "two"}}, .fallback = one_in(2) ? "A" : ""}});
    if (choice == 7 && has_an_agent) feed(FindingFiled{index, {.title = "wrong"}});
    if (choice == 8 && state().tasks.size() < 8)
      feed(TaskAdded{{.id = cat('n', state().tasks.size()), .blocked_by = one_in(2) ? Strings{"t0"} : Strings{}}});
  }

  /// An effect has one result, however often it is performed.
  void answer(EffectId id) {
    require(performed_.contains(id), "every pending effect is performed");
    if (!results_.contains(id))
      results_.emplace(id,
                       std::visit([&](const auto& effect) { return result_of(id, effect); }, state().pending.at(id)));
    feed(results_.at(id));
    if (one_in(20)) feed(results_.at(id));
  }

  template <class Value>
  Result<Value> or_a_fault(Value value) {
    return one_in(15) ? std::unexpected(Error(Exit::needs_person, "fault")) : Result<Value>(std::move(value));
  }

  Event result_of(EffectId id, const Notify& /*effect*/) { return Notified{id, or_a_fault<std::int64_t>(id)}; }
  Event result_of(EffectId id, const ExportBranches& effect) {
    return BranchesExported{id, or_a_fault(effect.updates)};
  }

  Event result_of(EffectId id, const Combine& effect) {
    Combination result;
    std::set<std::string> edits{"base"};
    for (const auto& part : effect.parts) {
      const auto own = split(part.commit, "+");
      const bool is_behind = !std::ranges::all_of(edits, [&](const std::string& edit) { return holds(own, edit); });
      const bool is_news = !std::ranges::all_of(own, [&](const std::string& edit) { return edits.contains(edit); });
      if (!part.id.empty() && is_behind && is_news && std::hash<std::string>()(part.commit) % 5 == 0) {
        if (!result.conflict) result.conflict = {part.id, {"file"}, {"a", "b"}, part.commit};
        continue;
      }
      edits.insert(own.begin(), own.end());
      if (!part.id.empty()) result.included.push_back(part.id);
    }
    result.commit = result.tree = join({edits.begin(), edits.end()}, "+");
    if (result.conflict) result.conflict->commit += '+' + result.commit;
    return Combined{id, or_a_fault(result)};
  }

  Event result_of(EffectId id, const RunAttempt& /*effect*/) {
    const auto& attempt = state().attempts.at(id);
    AttemptEnded ended{id, {.ending = Ending::normal}};
    auto& seen = ended.seen;
    if (one_in(attempt.subject == Subject::spoiled ? 2 : 6))
      seen.ending = std::array{Ending::failed, Ending::timed_out, Ending::setup_failed}[below(3)];
    if (one_in(20)) seen.ending = Ending::broken;
    if (one_in(20) || interrupted_.contains(id)) seen.ending = Ending::interrupted;
    if (attempt.kind == StageKind::gate) {
      seen.signs = {one_in(30), one_in(15) ? 1 : 0, 1};
      if (seen.ending == Ending::normal && attempt.commands == Strings{"gate"}) passed_.insert(attempt.start_commit);
      return ended;
    }
    if (one_in(10))
      seen = {.ending = Ending::provider_unavailable,
              .retry_at = one_in(2) ? std::optional(now_ + 1h * below(6)) : std::nullopt,
              .needs_owner = one_in(4)};
    seen.usage.cost_usd = dearest_response * static_cast<double>(below(4));
    if (const auto share = attempt.share.cost_usd; share > 0 && seen.usage.cost_usd >= share) {
      seen.usage.cost_usd = std::min(seen.usage.cost_usd, share + dearest_response);
      seen.ending = Ending::out_of_share;
    }
    spent_ += seen.usage.cost_usd;
    seen.final_message =
        Strings{"<review>OK</review>", "<review>OK</review>", "<promise>ALREADY DONE</promise>", ""}[below(4)];
    auto& work = ended.harvest.emplace(Harvest{state().tasks[attempt.task].work}).work;
    if (one_in(4) != attempt.makes_change) make_a_change(id, work);
    work.tree = work.commit;
    return ended;
  }

  void make_a_change(EffectId id, Work& work) {
    work = {.commit = cat(work.commit, "+e", id), .files = {1, {"file"}}};
    const auto variant = [&](const char* name) {
      return one_in(3) ? Variant{work.commit + name, work.commit + name, {"file"}} : Variant{};
    };
    const auto sometimes = [&](std::size_t rarity) { return one_in(rarity) ? Strings{"file"} : Strings{}; };
    work.inspection = {.out_of_scope = sometimes(15),
                       .forbidden = sometimes(15),
                       .base_checks = variant(" checks"),
                       .scripts = sometimes(2),
                       .base_scripts = variant(" scripts"),
                       .checks_digest = work.commit,
                       .spoiled = variant(" spoiled")};
  }

  void check_dispatch(const Attempt& attempt) const {
    const auto& session = state().session;
    require(attempt.started < session.deadline && !session.ending && session.hold.empty(),
            "nothing starts past the deadline, or on a full disk");
    if (attempt.kind != StageKind::agent) return;
    double promised = session.cost_usd;
    int agents = 0;
    for (const auto& [id, other] : state().attempts) {
      if (other.outcome != Outcome::running || other.kind != StageKind::agent) continue;
      promised += other.share.cost_usd;
      ++agents;
    }
    require(agents <= session.jobs && !session.paused, "no more agents than slots");
    require(session.caps.cost_usd == 0 || (attempt.share.cost_usd > 0 && promised <= session.caps.cost_usd + 1e-9),
            "no dispatch past a cap");
  }

  void check_the_end(const State& record) const {
    const auto& session = record.session;
    require(std::abs(session.cost_usd - spent_) < 1e-9, "each run is charged once");
    require(session.caps.cost_usd == 0 || spent_ <= session.caps.cost_usd + session.jobs * dearest_response + 1e-9,
            "overshoot is at most a response an agent");
    for (const auto& task : record.tasks) {
      require(!is_in_flight(task.state), "every task has ended");
      if (!task.is_listed()) continue;
      require(task.attempts - task.attempts_forgiven <=
                  record.charter.settings.max_attempts + std::ssize(record.decisions) + 1,
              "attempts are bounded");
      if (task.has_change() && !task.assembly.errand)
        require(task.branch().wanted == task.work.commit, "all work is meant for its branch");
      if (is_delivered(task.state)) check_delivery(record, task);
    }
    const auto& [verdict, reason, coverage, doubts, clashes, gate] = session.integration;
    if (verdict != Verdict::green && verdict != Verdict::partial) return;
    const auto& branch = record.integration_task()->branch().wanted;
    require(passed_.contains(branch), "the integration branch has passed");
    for (const auto& task : record.tasks) {
      if (holds(coverage.included, task.spec.id))
        require(contains(branch, task.work.commit) && !task.needs_own_scripts, "it holds what it says");
      if (verdict == Verdict::green && task.is_listed() && is_delivered(task.state))
        require(holds(coverage.included, task.spec.id), "green covers everything");
    }
  }

  void check_delivery(const State& record, const Task& task) const {
    const auto& found = task.work.inspection;
    require(passed_.contains(task.work.commit) && found.forbidden.empty(),
            "nothing is delivered without a pass on its very commit");
    for (const auto& other : record.tasks) {
      if (!holds(task.spec.blocked_by, other.spec.id)) continue;
      require(is_delivered(other.state) && contains(task.work.commit, other.work.commit), "a task holds its blockers");
      require(task.state == TaskState::unproven || other.state != TaskState::unproven, "doubts are inherited");
    }
    if (task.state != TaskState::proven) return;
    require(!found.spoiled || !passed_.contains(found.spoiled.commit), "a blind gate proves nothing");
    const auto approves = [&](const auto& entry) {
      const auto& run = entry.second;
      return run.stage == "review" && run.end_commit == task.work.commit &&
             run.seen.final_message == "<review>OK</review>" && run.seen.ending == Ending::normal;
    };
    require(!record.charter.pipeline.stages.back().gives_verdict() || std::ranges::any_of(record.attempts, approves),
            "proven means approved");
  }

  static bool contains(const std::string& commit, const std::string& part) {
    return std::ranges::all_of(split(part, "+"),
                               [edits = split(commit, "+")](const std::string& edit) { return holds(edits, edit); });
  }

  std::mt19937_64 random_;
  Time now_{1'800'000'000s};
  Store store_{":memory:"};
  std::optional<Engine> engine_;
  std::set<EffectId> performed_;
  std::set<EffectId> interrupted_;
  std::map<EffectId, Event> results_;
  std::set<std::string> passed_;
  double spent_ = 0;
};

TEST(Simulation, PassesSeedsThatOnceFailed) {
  for (const auto seed : {1704U, 5255U}) EXPECT_NO_THROW(Simulated(seed).run()) << seed;
}

TEST(Simulation, KeepsItsInvariants) {
  const auto first = parse_integer(value_of(own_environment(), "AFK_FIRST_SEED")).value_or(1);
  const auto count = parse_integer(value_of(own_environment(), "AFK_SEEDS")).value_or(300);
  int failures = 0;
  for (auto seed = first; seed < first + count && failures < 10; ++seed) {
    const auto result = capture([&] { Simulated(static_cast<std::uint64_t>(seed)).run(); });
    failures += result ? 0 : 1;
    EXPECT_TRUE(result) << "seed " << seed << ": " << result.error().what();
  }
}

}  // namespace
}  // namespace afk
