#include "intake/task_graph.hpp"

#include <algorithm>
#include <cstdint>

#include "common/error.hpp"
#include "intake/blockers.hpp"
#include "intake/ids.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

struct Edge {
  std::size_t blocker = 0;
  /// Null when only the order of the list implies the edge.
  const Mention* mention = nullptr;
};
using Graph = std::vector<std::vector<Edge>>;

/// A task on the path being walked, and how many of its edges have been followed.
struct Step {
  std::size_t task = 0;
  std::size_t followed = 0;
};

[[noreturn]] void refuse_unknown(const DraftList& list, const Mention& mention, const std::string& name) {
  Strings ids;
  for (const auto& draft : list.drafts) ids.push_back(draft.spec.id);
  const auto meant = leading_digits(name).empty() && !name.starts_with('#') ? closest(name, ids) : std::nullopt;
  refuse(mention.origin, ": blocked by ", in_quotes(name), ", which is not in ", list.source,
         ". Known ids: ", list_some(ids), '.', meant ? cat(" Did you mean ", in_quotes(*meant), '?') : "");
}

/// Nothing when the task says nothing about its blockers.
std::optional<std::vector<Edge>> named_edges(DraftList& list, const Draft& draft, const TaskIndex& index) {
  std::optional<std::vector<Edge>> edges;
  for (const auto& mention : draft.mentions) {
    const auto blockers = read_blockers(mention, index);
    if (!blockers.unknown.empty()) refuse_unknown(list, mention, blockers.unknown.front());
    if (!blockers.prose.empty()) {
      list.notices.push_back(
          cat(mention.origin, ": ", in_quotes(blockers.prose.front()), " names no task, so it is read as prose."));
    }
    if (!edges && (blockers.none || !blockers.tasks.empty())) edges.emplace();
    for (const auto task : blockers.tasks) {
      const auto& blocker = list.drafts[task];
      if (blocker.left_out.empty()) {
        edges->push_back({task, &mention});
      } else if (!draft.spec.done) {
        refuse(mention.origin, ": blocked by ", in_quotes(blocker.spec.id), ", which is left out because ",
               blocker.left_out, ". Bring it back, or remove the blocker.");
      }
    }
  }
  return edges;
}

Graph graph_of(DraftList& list) {
  const TaskIndex index(list.drafts);
  Graph graph(list.drafts.size());
  std::optional<std::size_t> previous;
  for (std::size_t at = 0; at < graph.size(); ++at) {
    if (!list.drafts[at].left_out.empty()) continue;
    if (auto edges = named_edges(list, list.drafts[at], index)) {
      std::ranges::stable_sort(*edges, {}, &Edge::blocker);
      edges->erase(std::ranges::unique(*edges, {}, &Edge::blocker).begin(), edges->end());
      graph[at] = std::move(*edges);
    } else if (list.ordered && previous) {
      graph[at].push_back({*previous});
    }
    previous = at;
  }
  return graph;
}

[[noreturn]] void refuse_cycle(const DraftList& list, const Graph& graph, std::vector<Step> cycle) {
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
void check_no_cycle(const DraftList& list, const Graph& graph) {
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

void check_task_count(std::size_t count, const std::string& origin) {
  if (count > most_tasks) refuse(origin, ": the list has over 100,000 tasks. Split it.");
}

TaskList link_tasks(DraftList list) {
  const auto graph = graph_of(list);
  check_no_cycle(list, graph);
  for (std::size_t at = 0; at < graph.size(); ++at) {
    for (const auto& edge : graph[at]) list.drafts[at].spec.blocked_by.push_back(list.drafts[edge.blocker].spec.id);
  }

  TaskList linked{.form = std::move(list.form), .notices = std::move(list.notices)};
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
