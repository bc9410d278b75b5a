#include <algorithm>
#include <set>
#include <unordered_map>

#include "common/error.hpp"
#include "intake/forms.hpp"
#include "intake/ids.hpp"
#include "intake/record.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

constexpr std::size_t most_relatives = 2'000'000;

struct Bead {
  Record record;
  Strings blockers;
  Strings parents;
  std::vector<std::size_t> children;
  bool is_epic = false;
  bool is_deleted = false;
};

/// Beads has many keys of its own, and adds more with each release.
Datum wording_of_bead(const Datum& datum) {
  Datum wording{.line = datum.line, .kind = Datum::Kind::map};
  for (const auto& member : datum.items) {
    static const Strings kept =
        split("id title description design acceptancecriteria notes status priority dependson blockedby verify", " ");
    if (holds(kept, plain_key(member.key))) wording.items.push_back(member);
  }
  return wording;
}

Bead read_bead(const Datum& datum, DraftList& list) {
  if (datum.text_at({"id"}).empty()) refuse(list.origin(datum.line), ": this record has no \"id\".");
  check_keys_differ(datum, list);
  const auto type = lower(datum.text_at({"issuetype"}));
  Bead bead{.record = read_record(wording_of_bead(datum), 0, list),
            .is_epic = type == "epic",
            .is_deleted = lower(datum.text_at({"status"})) == "tombstone"};
  auto& draft = bead.record.draft;
  if (draft.left_out.empty() && holds({"epic", "molecule", "gate", "message", "merge-request"}, type)) {
    draft.left_out = cat("its type is ", in_quotes(type));
  }
  const auto* dependencies = datum.find({"dependencies"});
  if (dependencies == nullptr) return bead;
  if (!dependencies->is_list() && !dependencies->is_empty())
    refuse(list.origin(dependencies->line), ": \"dependencies\" must be a list. Put it in [ ].");
  for (const auto& dependency : dependencies->items) {
    const auto kind = plain_key(dependency.text_at({"type", "dependencytype"}));
    auto id = dependency.is_map() ? dependency.text_at({"dependsonid", "id"}) : dependency.text;
    if (kind == "parentchild") {
      bead.parents.push_back(std::move(id));
    } else if (holds({"blocks", "block", "blockedby", "dependson", ""}, kind)) {
      bead.blockers.push_back(std::move(id));
    }
  }
  return bead;
}

class BeadLinker {
 public:
  BeadLinker(std::vector<Bead> beads, DraftList& list) : beads_(std::move(beads)), list_(list) {
    for (auto& bead : beads_) {
      positions_.emplace(bead.record.draft.spec.id, list_.drafts.size());
      list_.drafts.push_back(std::move(bead.record.draft));
    }
    for (std::size_t at = 0; at < beads_.size(); ++at) {
      for (const auto parent : parents_of(at)) beads_[parent].children.push_back(at);
    }
  }

  void link() {
    for (std::size_t at = 0; at < beads_.size(); ++at) {
      if (!list_.drafts[at].left_out.empty()) continue;
      if (list_.drafts[at].spec.done) {
        link_closed(at);
        continue;
      }
      for (const auto holder : reach(at, [&](std::size_t bead) { return parents_of(bead); })) {
        // What held up a closed parent holds up nothing any more.
        if (is_over(holder)) continue;
        for (const auto& id : beads_[holder].blockers) wait_for(at, id);
      }
    }
  }

 private:
  [[nodiscard]] bool is_over(std::size_t at) const { return list_.drafts[at].spec.done || beads_[at].is_deleted; }

  [[nodiscard]] std::vector<std::size_t> parents_of(std::size_t at) const {
    std::vector<std::size_t> parents;
    for (const auto& id : beads_[at].parents) {
      if (const auto found = positions_.find(id); found != positions_.end()) parents.push_back(found->second);
    }
    return parents;
  }

  void count_relative(std::size_t at) {
    if (++relatives_ <= most_relatives) return;
    refuse(list_.drafts[at].spec.origin, ": parents and children nest too deeply. Flatten them.");
  }

  /// The bead, and all that `next` leads to from it.
  template <class Next>
  std::set<std::size_t> reach(std::size_t start, Next next) {
    std::set<std::size_t> seen;
    for (std::vector open{start}; !open.empty();) {
      const auto at = open.back();
      open.pop_back();
      count_relative(start);
      if (seen.insert(at).second) open.append_range(next(at));
    }
    return seen;
  }

  /// An open blocker of a closed bead would be passed on to its dependants, which beads counts as ready.
  void link_closed(std::size_t at) {
    for (const auto& id : beads_[at].blockers) {
      const auto found = positions_.find(id);
      if (found != positions_.end() && list_.drafts[found->second].spec.done) list_.add_blocker(at, found->second);
    }
  }

  void wait_for(std::size_t at, const std::string& id) {
    count_relative(at);
    const auto found = positions_.find(id);
    if (found == positions_.end()) {
      list_.drafts[at].left_out = cat("it is blocked by ", in_quotes(id), ", which is not in the file");
      return;
    }
    const auto blocker = found->second;
    if (beads_[blocker].is_deleted || (beads_[blocker].is_epic && is_over(blocker))) return;
    if (!beads_[blocker].is_epic || beads_[blocker].children.empty()) return list_.add_blocker(at, blocker);
    // An epic stands for its children.
    const auto family = reach(blocker, [&](std::size_t bead) { return beads_[bead].children; });
    if (family.contains(at)) return;
    for (const auto child : family) {
      if (!beads_[child].is_epic && !beads_[child].is_deleted) list_.add_blocker(at, child);
    }
  }

  std::vector<Bead> beads_;
  DraftList& list_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::size_t relatives_ = 0;
};

}  // namespace

bool holds_beads(const Datum& root) {
  return root.is_list() && std::ranges::any_of(root.items, [](const Datum& record) {
           const auto* dependencies = record.find({"dependencies"});
           return record.find({"issuetype"}) != nullptr ||
                  (dependencies != nullptr && !dependencies->items.empty() &&
                   dependencies->items.front().find({"dependsonid"}) != nullptr);
         });
}

void read_beads(const Datum& root, DraftList& list) {
  list.form = "beads issues";
  list.leaves_out_dependants = true;
  std::vector<Bead> beads;
  beads.reserve(root.items.size());
  for (const auto& datum : root.items) {
    const auto* kind = datum.find({"type"});
    if (kind != nullptr && kind->key == "_type" && kind->text != "issue") {
      list.notices.push_back(cat(list.origin(datum.line), ": left out, because it is no issue."));
    } else {
      beads.push_back(read_bead(datum, list));
    }
  }
  // The file's order means nothing.
  std::ranges::stable_sort(beads, [](const Bead& a, const Bead& b) {
    constexpr double usual_priority = 2;
    const auto first = a.record.priority.value_or(usual_priority);
    const auto second = b.record.priority.value_or(usual_priority);
    return first != second ? first < second : naturally_before(a.record.draft.spec.id, b.record.draft.spec.id);
  });
  BeadLinker(std::move(beads), list).link();
}

}  // namespace afk
