#include "intake/task_graph.hpp"

#include <algorithm>
#include <cstdint>

#include "common/error.hpp"
#include "intake/blockers.hpp"
#include "intake/ids.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

constexpr std::size_t most_edges = 1'000'000;

struct Edge {
  std::size_t blocker = 0;
  /// Null when only the order of the list implies the edge.
  const Mention* mention = nullptr;

  [[nodiscard]] Tie tie() const { return mention == nullptr ? Tie::order : mention->tie; }
};
using Edges = std::vector<std::vector<Edge>>;

/// A task on the path being walked, and how many of its edges have been followed.
struct Step {
  std::size_t task = 0;
  std::size_t followed = 0;
};

[[noreturn]] void refuse_unknown(const DraftList& list, const Mention& mention, std::string_view verb,
                                 const std::string& name) {
  Strings ids;
  for (const auto& draft : list.drafts) ids.push_back(draft.spec.id);
  const auto meant = leading_digits(name).empty() && !name.starts_with('#') ? closest(name, ids) : std::nullopt;
  refuse(mention.origin, ": ", verb, ' ', in_quotes(name), ", which is not in ", list.source,
         ". Known ids: ", list_some(ids), '.', meant ? cat(" Did you mean ", in_quotes(*meant), '?') : "");
}

void check_edge_count(std::size_t count, const std::string& origin) {
  if (count > most_edges) refuse(origin, ": tasks wait for one another in over 1,000,000 pairs. Split the list.");
}

class EdgeFinder {
 public:
  explicit EdgeFinder(DraftList& list)
      : list_(list), index_(list.drafts), graph_(list.drafts.size()), names_its_own_(list.drafts.size()) {}

  Edges find() && {
    for (std::size_t at = 0; at < graph_.size(); ++at) add_named(at);
    if (list_.leaves_out_dependants) leave_out_dependants();
    std::optional<std::size_t> previous;
    for (std::size_t at = 0; at < graph_.size(); ++at) {
      auto& edges = graph_[at];
      if (is_left_out(at)) {
        edges.clear();
        continue;
      }
      drop_left_out_blockers(at);
      if (list_.ordered && previous && !names_its_own_[at]) edges.push_back({*previous});
      std::ranges::stable_sort(edges, {}, [](const Edge& edge) { return std::pair(edge.blocker, edge.tie()); });
      edges.erase(std::ranges::unique(edges, {}, &Edge::blocker).begin(), edges.end());
      previous = at;
    }
    return std::move(graph_);
  }

 private:
  [[nodiscard]] bool is_left_out(std::size_t at) const { return !list_.drafts[at].left_out.empty(); }

  Blockers resolve(std::size_t at, const Mention& mention, std::string_view verb) {
    auto named = read_blockers(mention, index_);
    if (!named.unknown.empty()) refuse_unknown(list_, mention, verb, named.unknown.front());
    if (!named.prose.empty()) {
      list_.notices.push_back(
          cat(mention.origin, ": ", in_quotes(named.prose.front()), " names no task, so it is read as prose."));
    }
    std::erase(named.remarked, at);
    if (!named.remarked.empty()) {
      list_.notices.push_back(cat(mention.origin, ": ", in_quotes(list_.drafts[named.remarked.front()].spec.id),
                                  " is read as part of a remark. If it should count, ",
                                  named.none ? "write it in place of the \"none\"." : "put a comma before it."));
    }
    check_edge_count(edge_count_ += named.tasks.size(), mention.origin);
    return named;
  }

  void add_named(std::size_t at) {
    for (const auto& mention : list_.drafts[at].blocks) {
      for (const auto task : resolve(at, mention, "blocks").tasks) graph_[task].push_back({at, &mention});
    }
    if (is_left_out(at)) return;
    for (const auto& suspicion : list_.drafts[at].suspicions) {
      if (std::ranges::any_of(suspicion.names, [&](const auto& name) { return index_.find(name).has_value(); }))
        list_.notices.push_back(suspicion.notice);
    }
    for (const auto& mention : list_.drafts[at].mentions) {
      const auto named = resolve(at, mention, "blocked by");
      if (named.none || !named.tasks.empty()) names_its_own_[at] = true;
      for (const auto task : named.tasks) graph_[at].push_back({task, &mention});
    }
  }

  void leave_out_dependants() {
    std::vector<std::vector<std::size_t>> dependants(graph_.size());
    std::vector<std::size_t> gone;
    for (std::size_t at = 0; at < graph_.size(); ++at) {
      if (is_left_out(at)) gone.push_back(at);
      for (const auto& edge : graph_[at]) dependants[edge.blocker].push_back(at);
    }
    for (std::size_t next = 0; next < gone.size(); ++next) {
      const auto& blocker = list_.drafts[gone[next]].spec;
      for (const auto at : dependants[gone[next]]) {
        if (is_left_out(at) || list_.drafts[at].spec.done) continue;
        list_.drafts[at].left_out = cat("it is blocked by ", in_quotes(blocker.id), ", which is left out");
        gone.push_back(at);
      }
    }
  }

  void drop_left_out_blockers(std::size_t at) {
    std::erase_if(graph_[at], [&](const Edge& edge) {
      const auto& blocker = list_.drafts[edge.blocker];
      if (blocker.left_out.empty() || list_.drafts[at].spec.done) return !blocker.left_out.empty();
      refuse(edge.mention->origin, ": blocked by ", in_quotes(blocker.spec.id), ", which is left out because ",
             blocker.left_out, ". Bring it back, or remove the blocker.");
    });
  }

  DraftList& list_;
  TaskIndex index_;
  Edges graph_;
  std::vector<bool> names_its_own_;
  std::size_t edge_count_ = 0;
};

[[noreturn]] void refuse_cycle(const DraftList& list, const Edges& graph, std::vector<Step> cycle) {
  constexpr std::size_t most_shown = 12;
  const auto mention_of = [&](const Step& step) { return graph[step.task][step.followed - 1].mention; };
  // The order of a list makes no cycle by itself, so some line is to blame.
  std::ranges::rotate(cycle, std::ranges::find_if(cycle, mention_of));
  Strings path;
  for (const auto& step : cycle) {
    if (path.size() < most_shown) path.push_back(list.drafts[step.task].spec.id);
  }
  if (cycle.size() > most_shown) path.push_back(cat('(', cycle.size() - most_shown, " more)"));
  path.push_back(path.front());
  refuse(mention_of(cycle.front())->origin, ": the blockers form a cycle: ", join(path, " -> "),
         ". Remove one of them.",
         std::ranges::all_of(cycle, mention_of)
             ? ""
             : " A task that names no blockers waits for the one before it, unless it says \"Blocked by: none\".");
}

/// Depth first, on a stack of its own, since one chain may hold every task.
void check_no_cycle(const DraftList& list, const Edges& graph) {
  enum class Visit : std::uint8_t { not_yet, on_path, cleared };
  std::vector<Visit> visits(graph.size(), Visit::not_yet);
  std::vector<Step> path;
  const auto enter = [&](std::size_t task) {
    if (visits[task] == Visit::on_path) {
      refuse_cycle(list, graph, {std::ranges::find(path, task, &Step::task), path.end()});
    }
    if (visits[task] == Visit::cleared) return;
    visits[task] = Visit::on_path;
    path.push_back({task});
  };
  for (std::size_t start = 0; start < graph.size(); ++start) {
    for (enter(start); !path.empty();) {
      auto& step = path.back();
      if (step.followed < graph[step.task].size()) {
        enter(graph[step.task][step.followed++].blocker);
      } else {
        visits[step.task] = Visit::cleared;
        path.pop_back();
      }
    }
  }
}

}  // namespace

void DraftList::add_blocker(std::size_t task, std::size_t blocker, Tie tie) {
  const auto& where = drafts[task].spec.origin;
  check_edge_count(++blockers_added, where);
  drafts[task].mentions.push_back({drafts[blocker].spec.id, where, true, tie});
}

void check_task_count(std::size_t count, const std::string& origin) {
  if (count > most_tasks) refuse(origin, ": the list has over 100,000 tasks. Split it.");
}

TaskList link_tasks(DraftList list) {
  const auto graph = EdgeFinder(list).find();
  check_no_cycle(list, graph);
  for (std::size_t at = 0; at < graph.size(); ++at) {
    auto& spec = list.drafts[at].spec;
    for (const auto& edge : graph[at]) {
      spec.blocked_by.push_back(list.drafts[edge.blocker].spec.id);
      if (edge.tie() == Tie::order) spec.follows.push_back(spec.blocked_by.back());
    }
  }

  TaskList linked{.form = std::move(list.form),
                  .notices = std::move(list.notices),
                  .is_prose = list.is_prose,
                  .is_stepwise = list.is_stepwise};
  linked.tasks.reserve(list.drafts.size());
  for (auto& draft : list.drafts) {
    if (draft.left_out.empty()) {
      linked.tasks.push_back(std::move(draft.spec));
    } else {
      linked.notices.push_back(
          cat(draft.spec.origin, ": ", in_quotes(draft.spec.title), " is left out because ", draft.left_out, '.'));
    }
  }
  if (linked.tasks.empty()) {
    refuse(list.source, " holds no tasks. ",
           linked.notices.empty() ? "Write one Markdown file (*.md) for each." : linked.notices.back());
  }
  return linked;
}

}  // namespace afk
