#include "intake/question.hpp"
#include "night.hpp"

namespace afk {
namespace {

class Questions : public Night {
 protected:
  void asks(const std::string& id, const std::string& fallback = "") {
    auto decision =
        read_question({.title = "Which store?", .options = "A:SQLite;B:files", .pick = "A", .fallback = fallback});
    decision.task = attempt(id).task;
    feed(Asked{decision});
    agent_says(id, "I have asked.");
  }

  [[nodiscard]] std::size_t messages() const {
    return static_cast<std::size_t>(std::ranges::count_if(
        state().pending, [](const auto& entry) { return std::holds_alternative<Notify>(entry.second); }));
  }
};

TEST_F(Questions, SilenceMeansTheDeclaredDefaultAndOtherwiseNeverThePick) {
  start({task("a"), task("b"), task("after").after({"a"})});
  feed(ReachChanged{{.telegram = true}});
  asks("a");
  asks("b", "B");
  restart();
  pass(120min - 1ms);
  EXPECT_EQ(running(), "");
  pass(1ms);
  EXPECT_EQ(state("a"), TaskState::deferred);
  EXPECT_EQ(state("after"), TaskState::blocked);
  EXPECT_THAT(prompt("b"), HasSubstr("Answer: B (files)"));
  EXPECT_EQ(state().journal.back().rationale, "No answer came, so its declared default applies.");
}

TEST_F(Questions, ALateAnswerReopensTheTaskAndWhatItAloneBlocked) {
  settings.max_attempts = 1;
  start({task("a"), task("lost"), task("b").after({"a"}), task("c").after({"b", "lost"}), task("long")});
  asks("a");
  agent_says("lost", "");
  feed(Answered{0, "A"});
  EXPECT_EQ(state("b"), TaskState::pending);
  EXPECT_EQ(state("c"), TaskState::blocked);
  delivers("long");
  delivers("a");
  delivers("b");
  gate_passes("_integration");
  EXPECT_EQ(state().session.status, SessionStatus::completed);
}

TEST_F(Questions, PastTheCapOrRefusedByTelegramTheyAreDeferred) {
  start({task("a"), task("b"), task("c")});
  feed(ReachChanged{{.telegram = true, .most_questions = 1}});
  asks("a");
  asks("b");
  EXPECT_THAT(the("b").reason, HasSubstr("1 question had been asked"));
  const auto message = std::ranges::find_if(
      state().pending, [](const auto& entry) { return std::holds_alternative<Notify>(entry.second); });
  feed(Notified{message->first, std::unexpected(Error(Exit::not_sent, "blocked"))});
  EXPECT_EQ(state("a"), TaskState::deferred);
}

TEST_F(Questions, TheDeadlineDefersWhatIsStillOpen) {
  budget = 1h;
  start({task("a")});
  feed(ReachChanged{{.telegram = true}});
  asks("a");
  pass(1h);
  EXPECT_EQ(state("a"), TaskState::deferred);
  EXPECT_EQ(state().session.status, SessionStatus::expired);
}

TEST_F(Questions, APauseStartsNoAgentAndAnExtensionMovesTheDeadline) {
  start({task("a"), task("b")});
  feed(PauseSet{true});
  delivers("a");
  feed(Extended{1h});
  pass(8h + 30min);
  EXPECT_EQ(running(), "");
  feed(PauseSet{false});
  EXPECT_EQ(running(), "b:implement");
}

TEST_F(Questions, AnAgentsSessionGetsCheckpointsAndItsOwnerHearsOnceOfSilence) {
  charter.driver = Driver::agent;
  charter.checkpoint_every = 30min;
  budget = 2h;
  start({});
  feed(ReachChanged{{.telegram = true}});
  pass(119min);
  EXPECT_THAT(state().journal, AllOf(SizeIs(3), Each(Field(&JournalEntry::kind, DecisionClass::checkpoint))));
  EXPECT_EQ(messages(), 1);
  pass(1min);
  EXPECT_EQ(state().session.status, SessionStatus::expired);
  EXPECT_EQ(messages(), 2);
}

TEST_F(Questions, AShareOfTheWeekIsCountedAcrossItsReset) {
  settings.max_weekly = 10;
  charter.driver = Driver::agent;
  charter.checkpoint_every = 1h;
  start({});
  for (const double percent : {93.0, 99.0, 97.0}) feed(AllowanceRead{{percent, now + 1h}});
  feed(AllowanceRead{{3, now + 169h}});
  feed(AllowanceRead{{100, now + 1h}});
  EXPECT_EQ(state().session.allowance.used, 9);
  feed(AllowanceRead{{4, now + 169h}});
  EXPECT_EQ(state().session.ending, SessionStatus::expired);
}

}  // namespace
}  // namespace afk
