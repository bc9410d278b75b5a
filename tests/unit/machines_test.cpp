#include "common/codec.hpp"
#include "intake/user_settings.hpp"
#include "remote/consignment.hpp"
#include "remote/customs.hpp"
#include "remote/wire.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

std::vector<Machine> launchers_in(const std::string& members) {
  Strings notices;
  return read_user_settings("f", cat(R"({"launchers": {)", members, "}}"), notices).launchers;
}

TEST(Launchers, AreReadAsPeopleWriteThem) {
  const auto read = launchers_in(R"("a": " ssh a ", "local": {"slots": 2}, "b": {"Command": "srun", "slots": "8",
      "runs": "Gates", "pool": true, "queue_timeout": "2m", "sendEnv": "X Y"})");
  ASSERT_THAT(read, SizeIs(3));
  EXPECT_EQ(read[0].command, "ssh a");
  EXPECT_EQ(std::tuple(read[1].slots, read[1].runs_agents, read[1].is_pool), std::tuple(8, false, true));
  EXPECT_EQ(read[1].queue_timeout, 2min);
  EXPECT_THAT(read[1].send_env, ElementsAre("X", "Y"));
  EXPECT_TRUE(read[2].is_local());
}

TEST(Launchers, SlipsAreRefusedByName) {
  for (const auto& slip : Variables{{R"("a": {"command": "x", "slot": 1})", "Did you mean slots?"},
                                    {R"("a": {"command": "x", "slots": 0})", "from 1 to 1000"},
                                    {R"("a": {"command": "x", "isolated": "no"})", "true or false"},
                                    {R"("a": {"command": "x", "folder": "here"})", "absolute"},
                                    {R"("a": {"command": ["ssh", "x"]})", "one line"},
                                    {R"("a": {"slots": 1})", "needs a command"},
                                    {R"("local": "ssh x")", "is this machine"}}) {
    EXPECT_THAT(refusal_of([&] { launchers_in(slip.first); }), HasSubstr(slip.second));
  }
}

TEST(Customs, OnlyTheFilesOfAnAttemptAreTakenAndWithNoGaps) {
  const Scratch root;
  const Job gate{.folder = root / "attempt"};
  const auto is_taken = [&](const std::string& name, int offset) {
    return capture([&] { admit_piece({{"name", name}, {"offset", offset}, {"data", to_base64("ab")}}, gate); })
        .has_value();
  };
  for (const auto* name : {"../output.log", "result.json", "ticket", "lfs/../x", cargo_file::work})
    EXPECT_FALSE(is_taken(name, 0)) << name;
  EXPECT_TRUE(is_taken(attempt_file::log, 0));
  EXPECT_FALSE(is_taken(attempt_file::log, 3));
  EXPECT_TRUE(is_taken(attempt_file::log, 2));
  EXPECT_EQ(read_file(root / "attempt" / attempt_file::log), "abab");
}

TEST(Customs, AResultCannotNameOtherFilesOrGiveMoneyBack) {
  const Job job{.agent = AgentJob{}};
  const std::string commit(40, 'a');
  const auto admit = [&](const JobResult& result) {
    return capture([&] { return admit_result(encode(result), job, "far"); });
  };
  EXPECT_EQ(admit({{.reopen = "anything"}, Shipment{commit, {}, {cargo_file::work}}}).value().seen.reopen, "");
  EXPECT_FALSE(admit({{}, Shipment{commit, {}, {"../../afkd.db"}}}));
  EXPECT_FALSE(admit({{}, Shipment{"HEAD"}}));
  EXPECT_FALSE(admit({{.usage = {.cost_usd = -1}}}));
}

TEST(Customs, ALostAgentIsChargedItsShareOrWhatWasSeenIfThatIsMore) {
  const AgentJob agent{.options = {.max_cost = 2}, .most_tokens = 100};
  const auto little = with_whole_share({.cost_usd = 1, .input_tokens = 10, .output_tokens = 5}, agent);
  EXPECT_EQ(little.cost_usd, 2);
  EXPECT_EQ(little.input_tokens + little.output_tokens, 100);
  const auto much = with_whole_share({.cost_usd = 3, .input_tokens = 200}, agent);
  EXPECT_EQ(much.cost_usd, 3);
  EXPECT_EQ(much.input_tokens, 200);
}

}  // namespace
}  // namespace afk
