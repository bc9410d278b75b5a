#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/describe.hpp"
#include "common/text.hpp"
#include "common/time.hpp"

namespace afk {

enum class DecisionClass : std::uint8_t {
  reversible_act,
  uncertain_deferred,
  one_way_door_escalated,
  one_way_door_deferred,
  scope_creep_deferred,
  threshold_yellow_rollback,
  threshold_red_escalated,
  checkpoint,
};
AFK_VALUES(DecisionClass, reversible_act, uncertain_deferred, one_way_door_escalated, one_way_door_deferred,
           scope_creep_deferred, threshold_yellow_rollback, threshold_red_escalated, checkpoint)

/// "reversible-act".
inline std::string spelling_of(DecisionClass kind) { return replace_all(name_of(kind), "_", "-"); }

/// A line of the journal. It never changes once written.
struct JournalEntry {
  Time at;
  DecisionClass kind = DecisionClass::reversible_act;
  /// False when afkd wrote it.
  bool by_agent = false;
  std::string task;
  std::string title;
  std::string context;
  std::string options;
  std::string chosen;
  std::string rationale;
  std::string outcome;
};
AFK_FIELDS(JournalEntry, at, kind, by_agent, task, title, context, options, chosen, rationale, outcome)

struct Option {
  std::string letter;
  std::string text;
  /// Pros, cons, opportunities and risks, as far as they were given.
  Strings details;
};
AFK_FIELDS(Option, letter, text, details)

/// What may be answered besides an option's letter.
namespace verb {
constexpr std::string_view proceed = "PROCEED";
constexpr std::string_view stop = "STOP";
constexpr std::string_view evolve = "EVOLVE";
constexpr std::string_view defer = "DEFER";
constexpr std::string_view go = "GO";
}  // namespace verb

enum class DecisionStatus : std::uint8_t {
  pending,
  answered,
  expired,
  /// It was never sent, and waits for its owner's return.
  deferred,
  /// Telegram refused it.
  withdrawn,
};
AFK_VALUES(DecisionStatus, pending, answered, expired, deferred, withdrawn)

enum class Via : std::uint8_t { cli, button, text, recommendation };
AFK_VALUES(Via, cli, button, text, recommendation)

/// What a question holds up. The first two let their task go on; a validating one holds up its seal.
enum class Gate : std::uint8_t { advisory, validating, blocking, escalating };
AFK_VALUES(Gate, advisory, validating, blocking, escalating)

/// Who asks. For afkd's own questions, it acts on the answer itself.
enum class Topic : std::uint8_t { agents, scope, red_gate, spent_stage, ship };
AFK_VALUES(Topic, agents, scope, red_gate, spent_stage, ship)

constexpr Duration usual_expiry = 120min;

/// A question for the session's owner.
struct Decision {
  /// Short enough to type, and not to be guessed from an earlier session's.
  std::string id;
  DecisionClass kind = DecisionClass::one_way_door_escalated;
  Topic topic = Topic::agents;
  /// The task that waits for it.
  std::optional<std::size_t> task;
  std::string title;
  std::string context;
  std::vector<Option> options;
  /// A letter; for a deferred question, any suggestion.
  std::string pick;
  std::optional<int> confidence;
  /// The letter that silence means.
  std::string fallback;
  Time asked;
  Time expires;

  DecisionStatus status = DecisionStatus::pending;
  std::int64_t message_id = 0;
  /// Why it was deferred or withdrawn.
  std::string why;
  std::string verb;
  /// The owner's last words about it, also when they answered nothing.
  std::string raw;
  Via via = Via::cli;
  /// Whether tick has printed the answer.
  bool reported = false;
  /// Whether the answer has let a command through a one-way door.
  bool spent = false;
  Gate gate = Gate::escalating;

  [[nodiscard]] bool parks() const { return gate == Gate::blocking || gate == Gate::escalating; }
  /// The option that the verb stands for.
  [[nodiscard]] const Option* chosen() const {
    const auto found = std::ranges::find(options, verb == verb::proceed ? pick : verb, &Option::letter);
    return found == options.end() ? nullptr : &*found;
  }
  /// "A (drop the table)".
  [[nodiscard]] std::string answer() const {
    if (options.empty() && verb == verb::proceed) return cat(verb, " (", pick, ')');
    return chosen() == nullptr ? verb : cat(verb, " (", chosen()->text, ')');
  }
  /// Nobody has decided it, and somebody still has to.
  [[nodiscard]] bool is_left_open() const {
    return status == DecisionStatus::deferred || (status == DecisionStatus::expired && verb.empty()) ||
           (status == DecisionStatus::answered && (verb == verb::defer || (task && verb == verb::stop)));
  }
  [[nodiscard]] bool takes_an_answer() const { return status == DecisionStatus::pending || is_left_open(); }
};
AFK_FIELDS(Decision, id, kind, topic, task, title, context, options, pick, confidence, fallback, asked, expires, status,
           message_id, why, verb, raw, via, reported, spent, gate)

}  // namespace afk
