#include "app/opening/stack_source.hpp"

#include <ranges>
#include <set>

#include "engine/opening.hpp"
#include "engine/publishing.hpp"
#include "engine/stages.hpp"
#include "git/digest.hpp"

namespace afk {
namespace {

/// One of afkd's pull requests, as it stands now.
struct Standpoint {
  const Task* old = nullptr;
  std::string head;
  /// The open pull requests that it should stand on.
  std::set<Number> parents;
  /// When a parent was first merged.
  std::optional<Time> first_merge;
  bool has_shifted = false;
  /// The forge closed it when its target was deleted.
  bool is_orphaned = false;
  /// A parent whose work will not arrive, so that only a person can say what becomes of this one.
  std::string stranded_by;
  std::vector<Comment> comments;
  std::string digest;
  bool is_due = false;

  [[nodiscard]] bool has_moved() const { return head != old->publication.pushed; }
  /// Whether its own latest work can be gone on with, which may be ahead of what it shows.
  [[nodiscard]] bool keeps_its_work() const { return !has_moved() && old->state != TaskState::failed; }
  [[nodiscard]] const Strings& comments_had() const {
    return keeps_its_work() ? old->publication.comments_given : old->publication.comments_answered;
  }
};

class StackSource {
 public:
  StackSource(ForgeView& view, const Request& request, Charter& charter)
      : view_(view), request_(request), charter_(charter) {}

  StackWork read(const std::vector<Task>& published) && {
    choose_the_open(published);
    Strings branches;
    for (const auto& [number, pull] : pulls_) {
      branches.push_back(pull.old->publication.branch);
      if (pull.is_orphaned) branches.push_back(pull.old->publication.target);
    }
    for (auto& [number, pull] : pulls_) find_parents(number, pull, branches);
    view_.fetch(branches);
    std::erase_if(pulls_, [&](const auto& entry) { return is_gone(entry.first, entry.second); });
    auto comments = view_.forge().review_comments(std::ranges::to<std::vector>(std::views::keys(pulls_)));
    for (auto& [number, pull] : pulls_) weigh(number, pull, std::move(comments.at(number)));
    pass_changes_up();
    make_tasks();
    return std::move(work_);
  }

 private:
  void choose_the_open(const std::vector<Task>& published) {
    Variables latest;
    std::vector<Number> numbers;
    for (const auto& task : published)
      latest[task.publication.branch] = cat(numbers.emplace_back(task.publication.number));
    view_.look_up_pulls(std::move(numbers));
    for (const auto& task : published) {
      const auto& known = task.publication;
      const auto& now = view_.pull(known.number);
      const bool may_be_orphaned = now.state == PullState::closed && known.target != known.base_branch &&
                                   latest[known.branch] == cat(known.number);
      if (now.state == PullState::open || may_be_orphaned) {
        pulls_[known.number] = {.old = &task, .is_orphaned = may_be_orphaned};
      } else {
        work_.finished.push_back(known.number);
      }
    }
  }

  /// The open pull request that now holds a footing's commits, or 0 for the base branch.
  Number holder_of(const Footing& footing, Standpoint& pull) {
    const auto& parent = view_.pull(footing.number);
    if (parent.state == PullState::open) return footing.number;
    const bool is_merged = parent.state == PullState::merged;
    if (is_merged) pull.first_merge = std::min(pull.first_merge.value_or(parent.ended), parent.ended);
    for (const auto& [number, other] : view_.open_pulls()) {
      if (other.head == (is_merged ? parent.base : parent.head) && !other.is_from_a_fork) return number;
    }
    if (!is_merged && pulls_.contains(footing.number)) return footing.number;
    const auto& base = pull.old->publication.base_branch;
    if (!is_merged) {
      pull.stranded_by = cat('#', footing.number, ", which was closed unmerged");
    } else if (!view_.has_reached(parent, footing.commit, base)) {
      pull.stranded_by =
          cat('#', footing.number, ", which was merged into ", one_line(parent.base), " and has not reached ", base);
    }
    return 0;
  }

  void find_parents(Number number, Standpoint& pull, Strings& branches) {
    for (const auto& footing : pull.old->publication.footings) {
      const auto holder = holder_of(footing, pull);
      pull.has_shifted = pull.has_shifted || holder != footing.number;
      if (holder == 0 || holder == number) continue;
      pull.parents.insert(holder);
      branches.push_back(view_.pull(holder).head);
    }
  }

  bool is_gone(Number number, const Standpoint& pull) {
    const auto& known = pull.old->publication;
    const bool was_closed_by_a_person =
        pull.is_orphaned &&
        (!pull.first_merge || view_.pull(number).ended < *pull.first_merge || !view_.head_of(known.target).empty());
    if (!was_closed_by_a_person && !view_.head_of(known.branch).empty()) return false;
    work_.finished.push_back(number);
    return true;
  }

  void weigh(Number number, Standpoint& pull, std::vector<Comment> comments) {
    const auto& old = *pull.old;
    const auto& known = old.publication;
    pull.head = view_.head_of(known.branch);
    auto facts = pull.head;
    for (const auto parent : pull.parents) {
      const auto head = view_.head_of(view_.pull(parent).head);
      facts += cat(' ', parent, '@', head);
      pull.has_shifted = pull.has_shifted || !std::ranges::contains(known.footings, Footing{parent, head});
      if (head.empty() || (view_.pull(parent).state != PullState::open && !pulls_.contains(parent)))
        pull.stranded_by = cat("#", parent, ", which was closed unmerged");
    }
    if (!pull.stranded_by.empty()) {
      charter_.notices.push_back(cat('#', number, " is left as it is: it builds on ", pull.stranded_by, '.'));
      return;
    }
    bool has_news = pull.has_shifted || (old.state == TaskState::failed && pull.has_moved());
    for (auto& comment : comments) {
      facts += ' ' + comment.id;
      has_news = has_news || !holds(known.comments_given, comment.id);
      if (!holds(pull.comments_had(), comment.id)) pull.comments.push_back(std::move(comment));
    }
    pull.digest = sha256(facts);

    const auto is_about_ci = [](const std::string& doubt) { return doubt.starts_with(about_ci); };
    const bool was_handed_back = old.state == TaskState::failed;
    const bool is_unfinished = !was_handed_back && (!is_delivered(old.state) || !known.problem.empty() ||
                                                    std::ranges::any_of(old.doubts, is_about_ci));
    const bool is_untried = known.tried != pull.digest;
    pull.is_due = (has_news && is_untried) || (is_unfinished && (is_untried || !request_.mission.is_watched)) ||
                  (was_handed_back && request_.fresh);
    if (was_handed_back && !pull.is_due)
      charter_.notices.push_back(
          cat('#', number, " was handed back, and nothing has changed since. To try again: afkctl sync --fresh"));
  }

  void pass_changes_up() {
    const auto is_due = [&](Number parent) { return pulls_.contains(parent) && pulls_.at(parent).is_due; };
    for (bool has_spread = true; std::exchange(has_spread, false);) {
      for (auto& [number, pull] : pulls_) {
        if (!pull.is_due && pull.stranded_by.empty() && std::ranges::any_of(pull.parents, is_due))
          has_spread = pull.is_due = true;
      }
    }
  }

  /// Lists of different nights may have used the same id.
  const std::string& id_of(Number number) {
    if (!ids_.contains(number)) {
      const auto own = pulls_.contains(number) ? pulls_.at(number).old->spec.id : "";
      ids_[number] = !own.empty() && taken_.insert(lower(own)).second ? own : cat("pull-", number);
    }
    return ids_.at(number);
  }

  void lend_work(const Standpoint& pull, Task& task) const {
    auto source = static_cast<const Progress&>(*pull.old);
    if (!pull.keeps_its_work()) {
      source.work = {.commit = pull.head};
      source.base = source.publication.stands_on;
    } else if (!source.has_change() && source.saved_work) {
      source.work = *source.saved_work;
      source.base = source.saved_base;
    }
    take_up_again(charter_.settings, task, source);
    task.lasting_doubts = source.lasting_doubts;
    if (!pull.keeps_its_work()) {
      // No later run would find again that an agent was cut off.
      task.lasting_doubts = task.carried.doubts;
    } else if (!is_delivered(source.state)) {
      task.carried = source.carried;
      task.carried.is_made = true;
      task.findings = source.findings;
    }
  }

  Task task_for(Number number, const Standpoint& pull) {
    Task task{{.needs_the_base = pull.old->needs_the_base || pull.first_merge.has_value()},
              pull.old->spec,
              pull.old->fingerprint};
    task.spec.id = id_of(number);
    task.spec.blocked_by.clear();
    for (const auto parent : pull.parents) task.spec.blocked_by.push_back(id_of(parent));
    lend_work(pull, task);
    task.carried.gated_tree.clear();

    auto& publication = task.publication = carried_on(*pull.old);
    publication.tried = pull.digest;
    publication.has_others_commits = publication.has_others_commits || pull.has_moved();
    publication.pushed = pull.head;
    publication.ci.is_final =
        publication.ci.is_final && (publication.ci.state == CiState::green || publication.ci.state == CiState::absent);
    if (pull.is_orphaned) publication.number = 0;

    publication.comments_given = pull.comments_had();
    std::string said;
    for (const auto& comment : pull.comments) {
      publication.comments_given.push_back(comment.id);
      said += cat(comment.author, comment.place.empty() ? "" : cat(", at ", comment.place), ":\n",
                  trim(normalise_text(comment.body)), "\n\n");
    }
    const auto& maker = *maker_of(charter_, task);
    if (const auto& claim = charter_.pipeline.repeats() ? charter_.pipeline.repeat_until : maker.claim;
        !said.empty() && !claim.empty())
      said.insert(0, cat("If they call for no change, say why, and end with the line ", claim, "\n\n"));
    if (!said.empty())
      add_finding(task, {maker.name,
                         cat("its pull request got ", count_of(pull.comments.size(), "review comment"), ", up to ",
                             pull.comments.back().id),
                         shorten(said, 200'000)});
    return task;
  }

  void make_tasks() {
    std::set<std::string> other_bases;
    std::set<Number> under;
    for (const auto& [number, pull] : pulls_) {
      if (!pull.is_due) continue;
      const auto& base = pull.old->publication.base_branch;
      if (work_.base_branch.empty()) work_.base_branch = base;
      if (base != work_.base_branch) {
        other_bases.insert(base);
        continue;
      }
      work_.tasks.push_back(task_for(number, pull));
      under.insert_range(pull.parents);
    }
    for (const auto number : under) {
      const bool is_a_task = pulls_.contains(number) && pulls_.at(number).is_due &&
                             pulls_.at(number).old->publication.base_branch == work_.base_branch;
      if (!is_a_task) work_.tasks.push_back(view_.as_footing(id_of(number), number));
    }
    for (const auto& base : other_bases)
      charter_.notices.push_back(cat("The pull requests into ", base, " wait for another afkctl sync."));
  }

  ForgeView& view_;
  const Request& request_;
  Charter& charter_;
  std::map<Number, Standpoint> pulls_;
  std::map<Number, std::string> ids_;
  std::set<std::string> taken_;
  StackWork work_;
};

}  // namespace

StackWork read_stack_source(ForgeView& view, const Request& request, Charter& charter) {
  charter.source = cat("afkd's pull requests in ", view.remote().path());
  charter.command = "afkctl sync";
  return StackSource(view, request, charter).read(view.published);
}

}  // namespace afk
