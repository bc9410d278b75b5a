// Random nights on the real engine and store, with faults of every kind and a crash possible around every commit.
//
//   AFK_SEEDS=100000 afk-scenario-tests --gtest_filter='*Simulated*'       more seeds
//   AFK_FIRST_SEED=4711 AFK_SEEDS=1 ...                                    replays one

#include <random>

#include "builtin/builtin.hpp"
#include "common/codec.hpp"
#include "common/process.hpp"
#include "engine/engine.hpp"
#include "engine/opening.hpp"
#include "intake/pipeline_file.hpp"
#include "model/state_copy.hpp"
#include "model/yield.hpp"
#include "store/store.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

constexpr double dearest_response = 0.25;
constexpr int most_steps = 20000;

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
      const auto& session = state().session;
      const auto is_open = [](const Decision& decision) { return decision.status == DecisionStatus::pending; };
      const bool has_an_excuse = session.paused || !session.hold.empty() || !session.outages.empty() ||
                                 session.ending || std::ranges::any_of(state().decisions, is_open);
      require(!pending.empty() || has_an_excuse || *wake < session.deadline || now_ > session.deadline - 1h,
              "no session idles until its deadline");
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
    static const std::vector pipelines{read("pipelines/quick.yaml"),
                                       read("pipelines/reviewed.yaml"),
                                       read("errands/resolve.yaml"),
                                       read("errands/repair.yaml"),
                                       read_pipeline("", "",
                                                     "stages: [{name: implement, prompt: implement}, {name: gate, "
                                                     "kind: gate, findings: implement, on_red: ask}]"),
                                       read("pipelines/loop.yaml"),
                                       read("pipelines/autocomplete.yaml")};
    Charter charter{.id = "night",
                    .created = now_,
                    .repository = {.base = "base", .base_branch = "main"},
                    .base_tree = "base",
                    .pipeline = pipelines[one_in(2) ? 4 + below(3) : below(2)],
                    .slice_pipeline = pipelines[0],
                    .resolve = pipelines[2],
                    .repair = pipelines[3]};
    for (const auto& file : builtin_files()) charter.prompts[Path(file.first).stem()] = "{{brief}}{{findings}}";
    if (one_in(3)) charter.forge.emplace();
    charter.expects_ci = one_in(2);
    charter.asks_to_ship = !charter.forge && one_in(2);
    charter.settings = {.verify_cmd = "gate",
                        .advisory_cmd = one_in(4) ? "lint" : "",
                        .allow_red_base = one_in(2),
                        .fallback_agent_cmd = one_in(4) ? "other" : "",
                        .jobs = 1 + static_cast<int>(below(3)),
                        .max_attempts = 1 + static_cast<int>(below(3)),
                        .max_cost = one_in(3) ? 1.0 + static_cast<double>(below(4)) : 0,
                        .max_task_cost = one_in(5) ? 1.0 : 0,
                        .verify_lock = one_in(2),
                        .eager = one_in(2),
                        .max_parallel = 1 + static_cast<int>(below(3)),
                        .continue_sequence = one_in(2),
                        .max_workspaces = 2};
    charter.queues_gates = one_in(2);
    std::vector<Task> tasks(1 + below(charter.pipeline.seals ? 2 : 5));
    for (std::size_t index = 0; index < tasks.size(); ++index) {
      tasks[index].spec = {.id = cat('t', index), .scope = one_in(3) ? Strings{"src"} : Strings{}};
      tasks[index].spec.issue.number = static_cast<Number>(below(2));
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
    copy_ = {};
    feed(Opened{});
  }

  void feed(const Event& event) {
    const auto step = engine_->step(event, now_);
    go_on_copying(step.changes);
    if (one_in(60)) return restart();
    store_.apply(writes_for(state(), step.changes));
    if (one_in(60)) {
      const auto in_memory = rows_of(state());
      require(rows_of(store_.load("night")) == in_memory, "the record holds all that a step has changed");
      return restart();
    }
    interrupted_.insert_range(step.interrupt);
    for (const auto id : step.changes.effects_started) {
      if (state().attempts.contains(id)) check_dispatch(state().attempts.at(id));
    }
    for (const auto id : step.perform) performed_.insert(id);
  }

  static std::string rows_of(const State& some) {
    auto text = to_text(some.session) + to_text(some.decisions) + to_text(some.journal);
    for (const Progress& task : some.tasks) text += to_text(task);
    for (const auto& [id, attempt] : some.attempts) text += to_text(attempt);
    for (const auto& [id, effect] : some.pending) text += cat(id, ' ');
    return text;
  }

  void go_on_copying(const Changes& changes) {
    copy_.keep_up(state(), changes);
    if (const auto copy = copy_.advance(state(), 1))
      require(rows_of(*copy) == rows_of(state()), "a copy that was made in pieces is the state of its last moment");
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
      feed(Answered{below(decisions.size()), Strings{"A", "B", "DEFER", "GO"}[below(4)]});
    if (choice == 6 && has_an_agent)
      feed(Asked{{.task = index,
                  .options = {{"A", "one"}, {"B", "two"}},
                  .pick = one_in(2) ? "A" : "",
                  .fallback = one_in(2) ? "A" : "",
                  .gate = static_cast<Gate>(below(4))}});
    if (choice == 7 && has_an_agent) feed(FindingFiled{index, {.title = "wrong"}});
    if (choice == 8 && state().tasks.size() < 8)
      feed(TaskAdded{{.id = cat('n', state().tasks.size()), .blocked_by = one_in(2) ? Strings{"t0"} : Strings{}}});
  }

  /// An effect has one result, however often it is performed.
  void answer(EffectId id) {
    require(performed_.contains(id), "every pending effect is performed");
    if (state().attempts.contains(id) && !results_.contains(id)) add_slices(id);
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

  Event result_of(EffectId id, const Graft& effect) {
    auto edits = split(effect.onto, "+");
    for (const auto& edit : split(effect.commit, "+")) {
      if (!holds(edits, edit)) edits.push_back(edit);
    }
    const auto commit = join(edits, "+");
    return Grafted{id, or_a_fault(Graftage{{commit, commit, {1, {"file"}}, {}, {.is_owed = effect.puts_off_inspection}},
                                           one_in(8) ? Strings{"file"} : Strings{}})};
  }

  std::optional<ForgeTrouble> perhaps_trouble() {
    return one_in(5) ? std::optional(ForgeTrouble{static_cast<ForgeTrouble::Kind>(below(3)), "trouble"}) : std::nullopt;
  }
  Event result_of(EffectId id, const Publish& effect) {
    require(effect.commit.empty() || passed_.contains(effect.commit), "only what has passed is pushed");
    return Published{id, !effect.commit.empty(), static_cast<Number>(effect.task) + 1, "url", perhaps_trouble()};
  }
  Event result_of(EffectId id, const AskCi& effect) {
    const auto found = one_in(2) ? CiState::green : static_cast<CiState>(below(4));
    CiRead read{id, {found}, perhaps_trouble()};
    if (!read.trouble) last_ci_[effect.commit] = found;
    return read;
  }
  Event result_of(EffectId id, const Ship& effect) {
    const auto is_a_go = [](const Decision& decision) {
      return decision.topic == Topic::ship && decision.verb == "GO";
    };
    require(std::ranges::any_of(state().decisions, is_a_go) && passed_.contains(effect.commit),
            "only a GO ships, and only what has passed");
    return Shipped{id, or_a_fault<std::string>("shipped")};
  }

  /// What a planner does before it ends.
  void add_slices(EffectId id) {
    const auto attempt = state().attempts.at(id);
    if (attempt.stage != "define" || !state().tasks[attempt.task].plan.proposed_slices.empty()) return;
    for (std::size_t slice = 0, count = below(4); slice < count; ++slice) {
      TaskSpec spec{
          .id = cat('s', id, '_', slice), .scope = {cat("part", below(3))}, .criteria = {one_in(6) ? "other" : "same"}};
      if (slice > 0 && one_in(2)) spec.blocked_by = {cat('s', id, '_', slice - 1)};
      // A crash may have lost the last one, and then its agent would have been told.
      if (state().tasks[attempt.task].plan.proposed_slices.size() == slice) feed(SliceProposed{attempt.task, spec});
    }
    if (one_in(3)) feed(SliceProposed{attempt.task, {.id = cat('c', id)}, true});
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
      edits.insert_range(own);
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
    if (attempt.stage == "clarify" && !one_in(6)) seen.final_message = "Decision coverage: CLEAR";
    if (attempt.stage == "vet" && !one_in(6)) seen.final_message = "<review>OK</review>";
    if (attempt.makes_change && one_in(4)) seen.final_message = "<promise>NO MORE TASKS</promise>";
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
    require(!state().tasks[attempt.task].work.inspection.is_owed,
            "no stage runs while its task's work is yet to be inspected");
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
    require(to_text(session.yield) == to_text(yield_of(record)), "its yield is that of its tasks");
    require(std::abs(session.cost_usd - spent_) < 1e-9, "each run is charged once");
    require(session.caps.cost_usd == 0 || spent_ <= session.caps.cost_usd + session.jobs * dearest_response + 1e-9,
            "overshoot is at most a response an agent");
    for (const auto& task : record.tasks) {
      require(!is_in_flight(task.state), "every task has ended");
      if (!task.is_listed()) continue;
      require(record.charter.pipeline.corrections > 0 ||
                  task.attempts - task.attempts_forgiven <=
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
      if (verdict == Verdict::green && task.is_whole() && is_delivered(task.state))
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
    require(task.plan.slices_left() == 0 && task.spec.position <= 2,
            "every slice is built, and a sequence keeps its cap");
    if (task.state != TaskState::proven || task.is_slice()) return;
    require(!last_ci_.contains(task.work.commit) || last_ci_.at(task.work.commit) != CiState::red,
            "red CI is never proven");
    require(task.unvalidated.empty(), "a GO leaves no validating question open");
    const auto says_it_is_done = [](const auto& entry) {
      return entry.second.seen.final_message.contains("NO MORE TASKS");
    };
    require(!record.charter.pipeline.repeats() || task.rounds.is_last ||
                (task.publication.number != 0 && std::ranges::any_of(record.attempts, says_it_is_done)),
            "a loop is proven only when its agent has said that it is done");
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
  Store store_{"file:/night?vfs=memdb"};
  std::optional<Engine> engine_;
  StateCopy copy_;
  std::set<EffectId> performed_;
  std::set<EffectId> interrupted_;
  std::map<EffectId, Event> results_;
  std::set<std::string> passed_;
  std::map<std::string, CiState> last_ci_;
  double spent_ = 0;
};

TEST(Simulation, PassesSeedsThatOnceFailed) {
  for (const auto seed : {1704U, 5255U, 81923U}) EXPECT_NO_THROW(Simulated(seed).run()) << seed;
}

constexpr int simulation_parts = 6;

/// Each takes a part of the seeds, so that they run side by side.
using SimulatedNights = TestWithParam<int>;

INSTANTIATE_TEST_SUITE_P(Part, SimulatedNights, Range(0, simulation_parts));

TEST_P(SimulatedNights, KeepTheirInvariants) {
  const auto first = parse_integer(value_of(own_environment(), "AFK_FIRST_SEED")).value_or(1);
  const auto count = parse_integer(value_of(own_environment(), "AFK_SEEDS")).value_or(300);
  int failures = 0;
  for (auto seed = first + GetParam(); seed < first + count && failures < 10; seed += simulation_parts) {
    const auto result = capture([&] { Simulated(static_cast<std::uint64_t>(seed)).run(); });
    failures += result ? 0 : 1;
    EXPECT_TRUE(result) << "seed " << seed << ": " << result.error().what();
  }
}

}  // namespace
}  // namespace afk
