#include "app/opening/forge_base.hpp"

#include "app/opening/issue_source.hpp"
#include "app/opening/stack_source.hpp"
#include "common/error.hpp"
#include "git/inspect.hpp"

namespace afk {

Writes locate_on_the_forge(ForgeView& view, const Git& checkout, Store& store, const Request& request, Charter& charter,
                           std::vector<Task>& tasks) {
  const auto& mission = request.mission;
  charter.forge = view.remote();
  view.published = store.published_tasks(charter.project);
  auto branch = charter.settings.base_branch;
  if (branch.starts_with("origin/")) branch.erase(0, branch.find('/') + 1);
  Writes forgotten;
  if (mission.source == Mission::Source::issues) tasks = read_issue_source(view, store, mission.numbers, charter);
  if (mission.source == Mission::Source::stacks) {
    auto work = read_stack_source(view, request, charter);
    tasks = std::move(work.tasks);
    branch = work.base_branch;
    for (const auto number : work.finished) forgotten.push_back(write_to_forget_pull(charter.project, number));
  }
  const auto local = mission.reads_the_forge() ? Repository{} : locate_base(checkout, branch);
  if (branch.empty()) branch = local.base_branch.empty() ? view.default_branch() : local.base_branch;
  charter.repository = locate_base(checkout, view.tip_of(branch));
  charter.repository.base_branch = branch;
  if (!local.base.empty() && !checkout.descends_from(charter.repository.base, local.base))
    refuse("origin's ", branch,
           " lacks commits of yours, and every pull request would bring them along. Push them first.");
  return forgotten;
}

}  // namespace afk
