#include "intake/grace_order.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace afk {
namespace {

using StepPositions = std::vector<std::size_t>;

class GraceLinker {
 public:
  GraceLinker(const std::vector<GraceStep>& steps, DraftList& list) : steps_(steps), list_(list) {}

  void link() {
    leave_out_what_needs_deferred_modules();
    std::map<std::size_t, StepPositions> phases;
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      if (!is_scheduled(at)) continue;
      phases[steps_[at].phase].push_back(at);
      for (const auto& module : steps_[at].modules) steps_of_[module].push_back(at);
    }
    for (const auto& [phase, members] : phases) link_phase(members);
  }

 private:
  [[nodiscard]] bool is_scheduled(std::size_t at) const { return list_.drafts[at].left_out.empty(); }
  [[nodiscard]] bool is_done(std::size_t at) const { return list_.drafts[at].spec.done; }

  void leave_out_what_needs_deferred_modules() {
    std::map<std::string, std::size_t> scheduled;
    std::map<std::string, StepPositions> users;
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      for (const auto& module : steps_[at].modules) scheduled[module] += is_scheduled(at) ? 1U : 0U;
      for (const auto& module : steps_[at].depends) users[module].push_back(at);
    }
    Strings missing;
    for (const auto& step : steps_) {
      for (const auto& module : step.modules) {
        if (step.is_deferred && scheduled[module] == 0) missing.push_back(module);
      }
    }
    for (std::size_t next = 0; next < missing.size(); ++next) {
      for (const auto at : std::exchange(users[missing[next]], {})) {
        if (!is_scheduled(at) || is_done(at)) continue;
        list_.drafts[at].left_out = cat("it depends on ", missing[next], ", whose steps are left out");
        for (const auto& module : steps_[at].modules) {
          if (--scheduled[module] == 0) missing.push_back(module);
        }
      }
    }
  }

  /// For each module that it needs: the latest step on it above this one, or else the first in the same phase.
  std::set<std::size_t> needs_of(std::size_t at) {
    std::set<std::size_t> needs;
    const auto add_latest = [&](const StepPositions& on_module) {
      const auto here = std::ranges::lower_bound(on_module, at);
      if (here != on_module.begin()) needs.insert(*(here - 1));
      return here != on_module.begin();
    };
    for (const auto& module : steps_[at].modules) add_latest(steps_of_[module]);
    for (const auto& module : steps_[at].depends) {
      const auto& on_module = steps_of_[module];
      if (add_latest(on_module) || on_module.empty() || on_module.front() == at || is_done(at)) continue;
      if (steps_[on_module.front()].phase == steps_[at].phase) {
        needs.insert(on_module.front());
      } else if (!is_done(on_module.front())) {
        notice(at, cat("it depends on ", module, ", which a later phase builds. The order of the phases stands."));
      }
    }
    return needs;
  }

  /// Takes the first step whose needs are met, again and again. In a cycle there is none, and the first goes anyway.
  void link_phase(const StepPositions& members) {
    std::map<std::size_t, std::set<std::size_t>> needs;
    std::map<std::size_t, StepPositions> dependants;
    std::map<std::size_t, std::size_t> unmet;
    std::set<std::size_t> ready;
    for (const auto at : members) {
      unmet[at] = 0;
      for (const auto blocker : needs[at] = needs_of(at)) {
        if (blocker < members.front()) continue;
        dependants[blocker].push_back(at);
        ++unmet[at];
      }
      if (unmet[at] == 0) ready.insert(at);
    }
    const auto before = std::exchange(last_steps_, {});
    while (!unmet.empty()) {
      const auto at = ready.empty() ? unmet.begin()->first : ready.extract(ready.begin()).value();
      unmet.erase(at);
      if (std::erase_if(needs[at], [&](std::size_t blocker) { return unmet.contains(blocker); }) > 0) {
        notice(at, "its modules depend on one another in a circle, so the order of the steps stands.");
      }
      place(at, needs[at], before, members.front());
      for (const auto dependant : dependants[at]) {
        if (unmet.contains(dependant) && --unmet[dependant] == 0) ready.insert(dependant);
      }
    }
  }

  void place(std::size_t at, const std::set<std::size_t>& needs, const std::set<std::size_t>& phase_before,
             std::size_t phase_start) {
    bool waits_within_phase = !needs.empty() && *needs.rbegin() >= phase_start;
    for (const auto blocker : needs) {
      list_.add_blocker(at, blocker);
      last_steps_.erase(blocker);
    }
    if (steps_[at].may_need_anything && !last_steps_.empty()) {
      for (const auto blocker : std::exchange(last_steps_, {})) list_.add_blocker(at, blocker, Tie::order);
      waits_within_phase = true;
    }
    if (!waits_within_phase) {
      for (const auto blocker : phase_before) list_.add_blocker(at, blocker, Tie::order);
    }
    last_steps_.insert(at);
  }

  void notice(std::size_t at, std::string_view text) {
    list_.notices.push_back(cat(list_.drafts[at].spec.origin, ": ", text));
  }

  const std::vector<GraceStep>& steps_;
  DraftList& list_;
  std::map<std::string, StepPositions> steps_of_;
  /// The steps of the current phase for which no other in it waits.
  std::set<std::size_t> last_steps_;
};

}  // namespace

void link_grace_steps(const std::vector<GraceStep>& steps, DraftList& list) { GraceLinker(steps, list).link(); }

}  // namespace afk
