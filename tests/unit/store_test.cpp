#include "store/store.hpp"

#include "common/codec.hpp"
#include "store/schema.hpp"
#include "store/terse.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

class Record : public Test {
 protected:
  static State sample(const std::string& id, const std::string& project) {
    State state{.charter = {.id = id, .project = project, .repository = {.base = "base of " + id}}};
    auto& task = state.tasks.emplace_back();
    task.spec = {.id = "01", .brief = std::string("café \0 'quoted'", 16), .timeout = 90s};
    task.fingerprint = "print";
    task.work.commit = "work";
    return state;
  }

  Scratch scratch;
  Path file = scratch / "afkd.db";
};

TEST_F(Record, OneOfTheFirstFormatKeepsItsQuestionsAndFindsThemByAnIndex) {
  {
    Database old(file);
    migrate(old, file, {migrations().front()});
    old.execute(R"(INSERT INTO decisions VALUES ('one', 0, '{"id":"q1"}'))");
  }
  EXPECT_EQ(Store(file).session_that_asked("q1"), "one");
  const auto plan =
      Database(file).query("EXPLAIN QUERY PLAN SELECT session FROM decisions WHERE json_extract(body, '$.id') = 'q1'");
  EXPECT_THAT(plan.at(0).back(), HasSubstr("decisions_by_id"));
}

TEST_F(Record, OneThatKeptSlicesInTheirTasksRowStillHasThem) {
  auto state = sample("one", "/project");
  auto& task = state.tasks[0];
  for (int place = 0; place < 12; ++place) task.plan.slices.push_back({task.spec, cat("task", place), place < 3});
  task.plan.proposed_slices = {{.id = "later"}, task.spec};
  task.plan.documents = {{"spec", task.spec.brief}};
  {
    Database old(file);
    migrate(old, file, {migrations().begin(), migrations().begin() + 2});
    old.query("INSERT INTO charters VALUES ('one', '/project', '', ?)", {to_text(state.charter)});
    old.query("INSERT INTO sessions VALUES ('one', 'active', ?)", {to_text(state.session)});
    old.query("INSERT INTO briefs VALUES ('one', 0, '/project', 'print', ?)", {to_terse_text(task.spec)});
    old.query("INSERT INTO tasks VALUES ('one', 0, ?)", {to_terse_text<Progress>(task)});
  }
  EXPECT_EQ(to_text<Progress>(Store(file).load("one").tasks.at(0)), to_text<Progress>(task));
  EXPECT_EQ(to_text(Store(file).precedents("/project", "print").at(0).progress), to_text<Progress>(task));
}

TEST_F(Record, ASliceThatChangesIsTheOnlyOneWritten) {
  auto state = sample("one", "/project");
  auto& plan = state.tasks[0].plan;
  plan.slices = {{{.id = "a", .brief = "The first"}}, {{.id = "b", .brief = "The second"}}};
  Store store(file);
  store.apply(writes_for_new(state));
  plan.slices[0].spec.brief = "Not marked";
  plan.slices[1].is_built = true;
  store.apply(writes_for(state, {.tasks = {0}, .slices = {{0, 1}}}));
  const auto stored = store.load("one").tasks.at(0).plan.slices;
  ASSERT_THAT(stored, ElementsAre(Field(&Slice::is_built, false), Field(&Slice::is_built, true)));
  EXPECT_EQ(stored[0].spec.brief, "The first");

  plan.slices.pop_back();
  store.apply(writes_for(state, {.tasks = {0}, .plans = {0}, .slices = {{0, 1}}}));
  EXPECT_EQ(to_text(store.load("one").tasks.at(0).plan), to_text(plan));
}

TEST_F(Record, GivesOneTaskWithItsOwnAttempts) {
  auto state = sample("one", "/project");
  state.tasks.emplace_back().spec.id = "02";
  Store store(file);
  store.apply(writes_for_new(state));
  for (const auto id : {1, 2, 3}) state.attempts[id] = {.id = id, .task = id == 2 ? 1U : 0U};
  store.apply(writes_for(state, {.attempts = {1, 2, 3}}));

  EXPECT_THAT(store.task_ids("one"), ElementsAre("01", "02"));
  EXPECT_THAT(store.load_task("one", 0).attempts, ElementsAre(Key(1), Key(3)));
  const auto second = store.load_task("one", 1);
  EXPECT_THAT(second.tasks, ElementsAre(Field(&Task::spec, Field(&TaskSpec::id, "02"))));
  EXPECT_THAT(second.attempts, ElementsAre(Pair(2, Field(&Attempt::task, 0))));
}

TEST_F(Record, GivesBackWhatWasStoredAfterReopening) {
  auto state = sample("one", "/project");
  Store(file).apply(writes_for_new(state));
  state.tasks[0].state = TaskState::running;
  state.attempts[1] = {.id = 1, .stage = "implement"};
  state.pending[1] = RunAttempt{.prompt = "Do it"};
  state.pending[2] = Combine{};
  Store(file).apply(
      writes_for(state, {.tasks = {0}, .attempts = {1}, .effects_started = {1, 2}, .effects_answered = {2}}));

  const auto loaded = Store(file).load("one");
  EXPECT_EQ(to_text(loaded.charter), to_text(state.charter));
  EXPECT_EQ(to_text(loaded.tasks.at(0).spec), to_text(state.tasks[0].spec));
  EXPECT_EQ(loaded.tasks[0].state, TaskState::running);
  EXPECT_EQ(loaded.attempts.at(1).stage, "implement");
  ASSERT_THAT(loaded.pending, ElementsAre(Key(1)));
  EXPECT_EQ(std::get<RunAttempt>(loaded.pending.at(1)).prompt, "Do it");
  EXPECT_EQ(Database(file).query("PRAGMA journal_mode")[0][0], "wal");
}

TEST_F(Record, AReaderNeitherHoldsUpAWriterNorSeesHalfOfItsWork) {
  Store store(file);
  Database reader(file);
  auto one_moment = reader.hold_still();
  EXPECT_THAT(reader.query("SELECT 1 FROM charters"), IsEmpty());
  store.apply(writes_for_new(sample("one", "/project")));
  EXPECT_THAT(reader.query("SELECT 1 FROM tasks"), IsEmpty());
  one_moment.reset();
  EXPECT_THAT(reader.query("SELECT 1 FROM tasks"), SizeIs(1));
}

TEST_F(Record, KeepsProjectsApartAndListsTheNewestFirst) {
  Store store(file);
  for (const auto& state : {sample("z", "/ours"), sample("m", "/theirs"), sample("a", "/ours")})
    store.apply(writes_for_new(state));
  EXPECT_THAT(store.sessions_of("/ours"), ElementsAre("a", "z"));
  EXPECT_THAT(store.recent_sessions("/ours", 5), ElementsAre("a", "z"));
  EXPECT_THAT(store.recent_sessions("", 2), ElementsAre("a", "m"));
  EXPECT_THAT(store.latest_of_each_project(), ElementsAre("a", "m"));
  EXPECT_THAT(store.precedents("/ours", "print"),
              ElementsAre(Field(&Precedent::session_base, "base of a"), Field(&Precedent::session, "z")));
}

TEST_F(Record, GivesOnlyTheLatestPrecedentsAndCountsNoneThatLeftNoWork) {
  Store store(file);
  Writes writes;
  for (int night = 0; night < 3 * Store::most_precedents; ++night) {
    auto state = sample(cat(night), "/ours");
    if (night >= 2 * Store::most_precedents - 1) state.tasks[0].work = {};
    if (night == 2 * Store::most_precedents - 1) state.tasks[0].saved_work = Work{"saved"};
    std::ranges::move(writes_for_new(state), std::back_inserter(writes));
  }
  store.apply(writes);
  const auto found = store.precedents("/ours", "print");
  ASSERT_THAT(found, SizeIs(Store::most_precedents));
  EXPECT_EQ(found.front().session, cat(2 * Store::most_precedents - 1));
  EXPECT_EQ(found.back().session, cat(Store::most_precedents));
}

TEST_F(Record, LeavesOutBlankFieldsButNotThoseWhoseDefaultIsAnother) {
  Progress progress;
  progress.weight = 0;
  progress.branches.clear();
  progress.evidence = {{}, {.stage = "gate", .passed = true}};
  progress.busy_with = 0;
  progress.last_green = Work{};
  progress.runs["gate"] = 0;
  progress.work.files.paths = {""};
  const auto terse = to_terse_text(progress);
  EXPECT_EQ(to_text(from_text<Progress>(terse)), to_text(progress));
  EXPECT_THAT(terse, AllOf(HasSubstr(R"("state":"pending")"), Not(HasSubstr("reason")), Not(HasSubstr("assembly"))));
}

TEST_F(Record, AppliesAllOfAStepOrNone) {
  Store store(file);
  auto writes = writes_for_new(sample("one", "/project"));
  writes.push_back({"INSERT INTO sessions VALUES ('one', '', '')"});
  EXPECT_THROW(store.apply(writes), Error);
  EXPECT_THAT(store.unsettled_sessions({}), IsEmpty());
}

TEST_F(Record, MigratesStepByStepAndNeverHalfWay) {
  Database database(file);
  Strings steps{"CREATE TABLE t (a); INSERT INTO t VALUES ('kept')"};
  migrate(database, file, steps);
  steps.insert(steps.end(), {"ALTER TABLE t ADD b DEFAULT 'new'", "NONSENSE"});
  EXPECT_THROW(migrate(database, file, steps), Error);
  steps.pop_back();
  migrate(database, file, steps);
  EXPECT_THAT(database.query("SELECT * FROM t"), ElementsAre(ElementsAre("kept", "new")));
}

TEST_F(Record, LeavesANewerOrForeignFileAsItIs) {
  for (const auto* making : {"PRAGMA user_version = 999", "CREATE TABLE theirs (a)"}) {
    fs::remove(file);
    Database(file).execute(making);
    const auto before = read_file(file);
    EXPECT_THAT([&] { Store{file}; }, ThrowsMessage<Error>(HasSubstr("was left as it is")));
    EXPECT_EQ(read_file(file), before);
  }
}

}  // namespace
}  // namespace afk
