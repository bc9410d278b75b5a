#include "app/publisher.hpp"

#include <ranges>

#include "app/shipping.hpp"
#include "forge/forge.hpp"
#include "git/origin.hpp"
#include "report/pull_request.hpp"

namespace afk {
namespace {

template <class Work>
std::optional<ForgeTrouble> trouble_with(Work work) {
  try {
    return work();
  } catch (const ForgeAway& away) {
    return ForgeTrouble{ForgeTrouble::Kind::away, away.what(), away.wait};
  } catch (const std::exception& error) {
    return ForgeTrouble{ForgeTrouble::Kind::refused, error.what()};
  }
}

std::optional<ForgeTrouble> withdrawn(std::string why) {
  return ForgeTrouble{ForgeTrouble::Kind::withdrawn, std::move(why)};
}

/// One Publish. It refers to nothing in the state, so it can go to another thread.
class Delivery {
 public:
  Delivery(const State& state, const Publish& effect, Variables caller)
      : effect_(effect),
        caller_(std::move(caller)),
        remote_(*state.charter.forge),
        repository_(state.charter.repository),
        settings_(state.charter.settings) {
    const auto& task = state.tasks[effect.task];
    issue_ = task.spec.issue;
    known_ = task.publication;
    const bool is_an_offer = !effect.commit.empty();
    is_for_review_ = is_up_for_review(task);
    // A push that was refused leaves the pull request as it was, and so what it says of itself.
    describes_the_pull_ = is_an_offer || known_.problem.empty();
    wish_ = {known_.branch, effect.target, pull_title(task),
             pull_body(state, task, is_an_offer ? effect.footings : known_.footings),
             !task.doubts.empty() || !(is_an_offer || is_for_review_)};
    if (!is_an_offer) comment_ = closing_comment(state, task);
  }

  Published run(Forge& forge, EffectId id) {
    Published done{id};
    done.trouble = trouble_with([&] { return effect_.commit.empty() ? say_the_last_word(forge) : offer(forge, done); });
    return done;
  }

 private:
  [[nodiscard]] std::optional<ForgeTrouble> objection(Forge& forge) const {
    const auto now = forge.look_at({.number = issue_.number});
    if (!now || !now->is_open) return withdrawn("its issue was closed meanwhile");
    for (const auto& assignee : now->assignees) {
      if (!holds(issue_.assignees, assignee)) return withdrawn(taken_over_by(assignee));
    }
    if (issue_.had_the_label && known_.offered.empty() && !has_label(now->labels, settings_.label))
      return withdrawn(cat("its issue lost the label ", settings_.label, " meanwhile"));
    return std::nullopt;
  }

  /// A person may have reworded it, and may have pointed it elsewhere.
  PullRequest update(Forge& forge, const PullRequest& pull) {
    auto wish = wish_;
    wish.title = pull.title;
    wish.body = with_part_replaced(pull.body, wish_.body);
    if (wish.base.empty() || wish.base == known_.target) wish.base = pull.base;
    return forge.update_pull(pull, wish);
  }

  std::optional<ForgeTrouble> offer(Forge& forge, Published& done) {
    const auto existing = known_.number == 0 ? std::nullopt : std::optional(forge.pull(known_.number));
    if (existing && existing->state != PullState::open)
      return withdrawn(
          cat("its pull request was ", existing->state == PullState::merged ? "merged" : "closed", " meanwhile"));
    if (auto reason = !existing && issue_.number != 0 ? objection(forge) : std::nullopt) return reason;
    if (known_.has_others_commits &&
        !Git::in_vault(repository_.vault, caller_).descends_from(effect_.commit, known_.pushed))
      fail("the push would drop commits that a person made on ", known_.branch);
    wish_.is_head_new =
        Origin(repository_.root, caller_, remote_).push(repository_, effect_.commit, known_.branch, known_.pushed);
    done.was_pushed = true;
    const auto pull = existing ? update(forge, *existing) : forge.open_pull(wish_);
    done.number = pull.number;
    done.url = pull.url;
    return std::nullopt;
  }

  std::optional<ForgeTrouble> say_the_last_word(Forge& forge) {
    if (known_.number != 0) {
      const auto pull = forge.pull(known_.number);
      if (pull.state != PullState::open) return std::nullopt;
      if (describes_the_pull_) update(forge, pull);
    }
    const auto issue =
        issue_.number == 0 || effect_.is_interim ? std::nullopt : forge.look_at({.number = issue_.number});
    if (!issue || !issue->is_open) return std::nullopt;
    // The comment first, so that a label never sends a person to an issue that does not yet say why.
    forge.set_comment(issue_.number, comment_, !is_for_review_);
    forge.move_labels(issue_.number, is_for_review_ ? settings_.label_review : settings_.label_ko,
                      {settings_.label, is_for_review_ ? settings_.label_ko : settings_.label_review});
    return std::nullopt;
  }

  Publish effect_;
  Variables caller_;
  Remote remote_;
  Repository repository_;
  Settings settings_;
  IssueOrigin issue_;
  Publication known_;
  bool is_for_review_ = false;
  bool describes_the_pull_ = false;
  PullWish wish_;
  std::string comment_;
};

}  // namespace

Publisher::Publisher(Loop& loop, const State& state, const Variables& caller, std::function<void(Event)> answer)
    : loop_(loop), state_(state), caller_(caller), answer_(std::move(answer)) {}

void Publisher::perform(EffectId id) {
  const auto is_a_poll = [&](EffectId one) { return std::holds_alternative<AskCi>(state_.pending.at(one)); };
  // Many pull requests may be waiting for CI, and a push should not wait for them all.
  const auto waiting = queue_ | std::views::drop(1);
  queue_.insert(is_a_poll(id) ? queue_.end() : std::ranges::find_if(waiting, is_a_poll), id);
  if (queue_.size() == 1) start_the_next();
}

std::function<Event()> Publisher::prepare(EffectId id) {
  const auto& effect = state_.pending.at(id);
  if (std::holds_alternative<Ship>(effect)) {
    return [id, voyage = Voyage(state_, caller_)] { return Shipped{id, capture([&] { return voyage.sail(); })}; };
  }
  if (!forge_)
    forge_ = connect_forge(*state_.charter.forge, value_of(caller_, forge_token_variable), Network::from(caller_));
  if (const auto* publish = std::get_if<Publish>(&effect)) {
    return [id, forge = forge_, delivery = Delivery(state_, *publish, caller_)]() mutable {
      return delivery.run(*forge, id);
    };
  }
  return [id, forge = forge_, commit = std::get<AskCi>(effect).commit] {
    CiRead read{id};
    read.trouble = trouble_with([&] {
      read.checks = forge->checks(commit);
      return std::nullopt;
    });
    return read;
  };
}

void Publisher::start_the_next() {
  loop_.offload(Lane::apart, prepare(queue_.front()), [this](const Result<Event>& event) {
    queue_.pop_front();
    if (!queue_.empty()) start_the_next();
    answer_(event.value());
  });
}

}  // namespace afk
