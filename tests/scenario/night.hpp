#pragma once

#include <optional>

#include "engine/engine.hpp"
#include "model/precedent.hpp"
#include "support/scratch.hpp"

namespace afk {

struct Spec : TaskSpec {
  Spec& after(Strings ids) {
    blocked_by = std::move(ids);
    return *this;
  }
  Spec& verified_by(std::string command) {
    verify = std::move(command);
    return *this;
  }
  Spec& ticked() {
    done = true;
    return *this;
  }
};

Spec task(const std::string& id);
inline void PrintTo(TaskState state, std::ostream* out) { *out << name_of(state); }  // NOLINT(*-naming)

/// An engine, a clock that moves only when told to, and a make-believe git. Agents and gates end when the test says so.
///
/// A commit's name lists the edits that it holds, such as "base+parser1+cli1", and is also its tree.
class Night : public Test {
 protected:
  Night();

  /// Opens the session, and lets the base pass its gate.
  void start(const std::vector<Spec>& specs);
  void open(const std::vector<Spec>& specs);
  void feed(const Event& event);
  void pass(Duration time);
  /// As a new daemon would, from a copy of the state.
  void restart();

  void agent_commits(const std::string& id, const std::string& message = "Done.");
  void agent_says(const std::string& id, const std::string& message);
  void agent_ends(const std::string& id, Observation seen, bool with_a_change = false);
  void gate_passes(const std::string& id, RunnerSigns signs = {});
  void gate_fails(const std::string& id, const std::string& output = "error");
  void delivers(const std::string& id);

  [[nodiscard]] const State& state() const { return engine_->state(); }
  [[nodiscard]] Outlook outlook() const { return engine_->outlook(); }
  [[nodiscard]] const Task& the(const std::string& id) const;
  [[nodiscard]] TaskState state(const std::string& id) const { return the(id).state; }
  [[nodiscard]] const Attempt& attempt(const std::string& id) const;
  [[nodiscard]] std::string prompt(const std::string& id) const;
  /// "parser:implement cli:gate", in the order in which they started.
  [[nodiscard]] std::string running() const;

  /// The pending effects of that kind, oldest first.
  template <class Kind>
  [[nodiscard]] std::vector<std::pair<EffectId, Kind>> pending() const {
    std::vector<std::pair<EffectId, Kind>> found;
    for (const auto& [id, effect] : state().pending) {
      if (const auto* one = std::get_if<Kind>(&effect)) found.emplace_back(id, *one);
    }
    return found;
  }
  [[nodiscard]] std::size_t index_of(const std::string& id) const {
    return static_cast<std::size_t>(&the(id) - state().tasks.data());
  }
  /// As a new daemon would, from a record that has been damaged.
  void restart_with(const std::function<void(State&)>& damage);

  Charter charter;
  Settings& settings = charter.settings;
  Duration budget = 8h;
  Time now{1'800'000'000s};
  std::map<std::string, Precedent> precedents;
  /// In place of a built-in one.
  std::string own_pipeline;
  /// What the next change turns out to call for.
  Inspection next_inspection;
  /// Two tasks, of which the second does not merge onto the first.
  Strings conflicting;
  std::optional<std::string> export_failure;
  std::vector<EffectId> interrupted;

 private:
  Combination combine(const Combine& effect);
  Graftage graft(const Graft& effect);

  std::optional<Engine> engine_;
  std::map<std::string, int> edits_;
};

}  // namespace afk
