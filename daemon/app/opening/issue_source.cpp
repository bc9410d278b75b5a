#include "app/opening/issue_source.hpp"

#include <functional>
#include <set>

#include "git/digest.hpp"
#include "intake/issues.hpp"

namespace afk {
namespace {

/// Why an issue is not to run; else empty.
using Objector = std::function<std::string(const IssueOrigin&, const std::string& fingerprint)>;

class IssueSource {
 public:
  IssueSource(ForgeView& view, const std::vector<Issue>& issues, Charter& charter) : view_(view), charter_(charter) {
    for (const auto& issue : issues) states_[{"", issue.number}] = issue;
    for (auto& reading : read_issues(issues, view.remote(), charter.settings.label, charter.notices)) {
      const auto number = reading.spec.issue.number;
      candidates_[number].reading = std::move(reading);
    }
    if (issues.empty()) return;
    for (const auto& [number, pull] : view.open_pulls()) {
      // Anybody can open one from a fork, and so could hold an issue up or slip code under its dependants.
      if (pull.is_from_a_fork) continue;
      for (const auto issue : issues_closed_by(pull)) pulls_for_[issue].insert(number);
    }
  }

  std::vector<Task> read(const Objector& objection) && {
    for (auto& [number, candidate] : candidates_) {
      auto& spec = candidate.reading.spec;
      candidate.fingerprint = sha256(std::exchange(spec.identity, {}));
      if (candidate.is_in()) candidate.reading.left_out = objection(spec.issue, candidate.fingerprint);
      if (candidate.is_in() && pulls_for_.contains(number)) {
        candidate.reading.left_out = cat("it has the open pull request #", *pulls_for_[number].begin(),
                                         ". Review comments there become a further attempt, with afkctl sync");
      }
    }
    std::set<Number> runnable;
    for (const auto& [number, candidate] : candidates_) {
      if (candidate.is_in()) runnable.insert(number);
    }
    for (const auto number : runnable) resolve(candidates_.at(number), runnable);
    leave_out_the_stuck();
    return tasks();
  }

 private:
  struct Candidate {
    IssueReading reading;
    std::string fingerprint;
    /// Its blockers among the candidates; and the others, with their pull requests.
    std::set<Number> inside;
    std::map<Number, Number> outside;
    bool needs_the_base = false;

    [[nodiscard]] bool is_in() const { return reading.left_out.empty(); }
  };

  const std::optional<IssueState>& state_of(const IssueLink& link) {
    const std::pair key(link.repository, link.number);
    if (!states_.contains(key)) states_[key] = view_.forge().look_at(link);
    return states_.at(key);
  }

  /// The one pull request to stand on. Sets `why` when there is none.
  Number pull_for(const IssueState& blocker, std::string& why) {
    const auto& pulls = pulls_for_[blocker.number];
    if (has_label(blocker.labels, charter_.settings.label_ko)) {
      why = "waits for a person";
    } else if (blocker.is_pull_request) {
      if (!view_.pull(blocker.number).is_from_a_fork) return blocker.number;
      why = "is a pull request from a fork";
    } else if (pulls.size() == 1) {
      return *pulls.begin();
    } else {
      why = pulls.empty() ? "is open, and has no pull request" : "has several open pull requests";
    }
    return 0;
  }

  void resolve(Candidate& candidate, const std::set<Number>& runnable) {
    for (const auto& link : candidate.reading.blockers) {
      const bool is_here = link.repository.empty();
      if (is_here && runnable.contains(link.number)) {
        candidate.inside.insert(link.number);
        continue;
      }
      const auto state = link.is_open ? state_of(link) : IssueState{.is_open = false};
      if (state && !state->is_open) {
        candidate.needs_the_base = candidate.needs_the_base || is_here;
        continue;
      }
      std::string why = state ? "is open" : "does not exist, or cannot be seen with this token";
      if (const auto pull = state && is_here ? pull_for(*state, why) : 0; pull != 0) {
        candidate.outside[link.number] = pull;
      } else {
        candidate.reading.left_out =
            cat("it is blocked by ", one_line(link.repository), '#', link.number, ", which ", why);
        return;
      }
    }
  }

  /// What builds on an issue that is left out, and what is in or behind a cycle.
  void leave_out_the_stuck() {
    std::map<Number, std::vector<Number>> dependants;
    std::map<Number, std::set<Number>> unmet;
    std::vector<Number> settled;
    for (const auto& [number, candidate] : candidates_) {
      if (!candidate.is_in() || candidate.inside.empty()) {
        settled.push_back(number);
        continue;
      }
      unmet[number] = candidate.inside;
      for (const auto blocker : candidate.inside) dependants[blocker].push_back(number);
    }
    for (std::size_t next = 0; next < settled.size(); ++next) {
      const auto blocker = settled[next];
      for (const auto number : dependants[blocker]) {
        if (!candidates_.at(blocker).is_in())
          candidates_.at(number).reading.left_out = cat("it is blocked by #", blocker, ", which is left out");
        unmet[number].erase(blocker);
        if (unmet[number].empty()) settled.push_back(number);
      }
    }
    for (const auto& [number, blockers] : unmet) {
      if (!blockers.empty())
        candidates_.at(number).reading.left_out =
            cat("it is blocked by #", *blockers.begin(), ", and its blockers form a cycle");
    }
  }

  std::vector<Task> tasks() {
    std::vector<Task> found;
    std::map<Number, Number> under;
    for (auto& [number, candidate] : candidates_) {
      if (!candidate.is_in()) {
        charter_.notices.push_back(cat('#', number, " is left out: ", candidate.reading.left_out,
                                       candidate.reading.left_out.ends_with('.') ? "" : "."));
        continue;
      }
      auto& spec = candidate.reading.spec;
      for (const auto blocker : candidate.inside) spec.blocked_by.push_back(cat(blocker));
      for (const auto& [blocker, pull] : candidate.outside) spec.blocked_by.push_back(cat(blocker));
      under.insert_range(candidate.outside);
      found.push_back({{.needs_the_base = candidate.needs_the_base}, std::move(spec), candidate.fingerprint});
    }

    Strings branches;
    for (const auto& [blocker, pull] : under) branches.push_back(view_.pull(pull).head);
    view_.fetch(branches);
    for (const auto& [blocker, pull] : under) found.push_back(view_.as_footing(cat(blocker), pull));
    return found;
  }

  ForgeView& view_;
  Charter& charter_;
  std::map<Number, Candidate> candidates_;
  std::map<std::pair<std::string, Number>, std::optional<IssueState>> states_;
  std::map<Number, std::set<Number>> pulls_for_;
};

}  // namespace

std::vector<Task> read_issue_source(ForgeView& view, Store& store, const std::vector<Number>& numbers,
                                    Charter& charter) {
  const auto& label = charter.settings.label;
  charter.source = numbers.empty() ? cat("the issues of ", view.remote().path(), " labelled ", label)
                                   : cat("issues of ", view.remote().path());
  charter.command = "afkctl run --issues";
  for (const auto number : numbers) charter.command += cat(' ', number);
  const auto was_taken_over = [&](const IssueOrigin& issue, const std::string& fingerprint) -> std::string {
    if (!numbers.empty() || issue.assignees.empty()) return "";
    const auto earlier = store.precedents(charter.project, fingerprint);
    for (const auto& person : issue.assignees) {
      if (!earlier.empty() && earlier.front().progress.publication.problem == taken_over_by(person))
        return cat(one_line(person), " took it over. To publish afkd's work all the same: afkctl run --issues ",
                   issue.number);
    }
    return "";
  };
  return IssueSource(view, numbers.empty() ? view.forge().labelled_issues(label) : view.forge().issues(numbers, label),
                     charter)
      .read(was_taken_over);
}

}  // namespace afk
