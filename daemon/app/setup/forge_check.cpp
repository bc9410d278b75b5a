#include "app/opening/forge_view.hpp"
#include "app/setup/checks.hpp"

namespace afk {

Diagnosis check_forge(Patient& patient) {
  auto caller = patient.caller;
  const auto checkout = Git::in_checkout(patient.charter.project, caller);
  const auto remote = patient.has_repository() ? forge_of(checkout, caller) : std::nullopt;
  if (!remote) return {Health::skipped, "origin is on no forge that afkd knows; for Gitea, set GITEA_URL"};
  const auto reached = capture([&] {
    ForgeView view(checkout, caller);
    view.check_access(patient.charter.repository);
    if (patient.charter.settings.ci_timeout > 0s) view.forge().checks(view.tip_of(view.default_branch()));
  });
  // A night of task files needs none.
  if (!reached) return {Health::warning, cat("--issues and --publish would be refused: ", reached.error().what())};
  return {Health::ok, "it can push to " + remote->path()};
}

}  // namespace afk
