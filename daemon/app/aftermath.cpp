#include "app/aftermath.hpp"

#include "git/git.hpp"
#include "proof/runners.hpp"
#include "proof/secrets.hpp"

namespace afk {

Aftermath::Aftermath(std::optional<Standards> standards, const Attempt& attempt, Path folder, std::string ref,
                     JobResult result)
    : ended_{attempt.id, std::move(result.seen)},
      folder_(std::move(folder)),
      commands_(attempt.commands),
      standards_(std::move(standards)) {
  if (!result.shipment || !standards_) return;
  crop_ = {.lfs_folder = folder_ / attempt_file::lfs,
           .head = result.shipment->head,
           .asides = result.shipment->asides,
           .submodule_heads = result.shipment->submodule_heads,
           .base = standards_->base,
           .start = attempt.start_commit,
           .keeps_start = !attempt.makes_change,
           .ref = std::move(ref)};
  for (const auto& pack : result.shipment->packs) crop_->packs.push_back(folder_ / pack);
}

AttemptEnded Aftermath::settle(const Repository& repository, const Variables& caller) && {
  auto& seen = ended_.seen;
  const auto done = capture([&] {
    if (!commands_.empty() && seen.ending == Ending::normal) read_gate_log();
    if (!crop_) return;
    auto taken = harvest(repository, caller, *crop_);
    inspect(repository, *standards_, caller, taken);
    ended_.harvest = std::move(taken);
  });
  if (!done) {
    seen.ending = Ending::broken;
    seen.detail = cat("its result was not accepted (", done.error().what(), "); see ", folder_.string());
  }
  for (auto* text : {&seen.detail, &seen.final_message, &seen.excerpt}) *text = without_secrets(*text);
  return std::move(ended_);
}

void Aftermath::read_gate_log() {
  const auto log = read_file(folder_ / attempt_file::log);
  // What the set-up took from a cache is not the gate's.
  const auto start = log.find(cat("$ ", commands_.front(), '\n'));
  const auto output =
      std::string_view(log).substr(start == std::string::npos ? 0 : start + commands_.front().size() + 2);
  ended_.seen.signs = read_runner_output(output);
}

std::string with_diff(std::string_view prompt, const Repository& repository, const Variables& caller,
                      const std::string& base, const std::string& commit) {
  // About a quarter of a small model's context.
  constexpr std::size_t longest = 200'000;
  const auto git = Git::in_vault(repository.vault, caller);
  auto diff = git.run(
      {"diff", "--no-ext-diff", "--no-textconv", "--text", "--find-renames", "--stat=200", "--patch", base, commit});
  if (diff.contains('\0'))
    diff = git.run({"diff", "--no-ext-diff", "--no-textconv", "--find-renames", "--stat=200", "--patch", base, commit});
  const auto rest =
      diff.size() > longest ? cat("\n\nThat is only its start. Read all the rest with `git diff ", base, "`.") : "";
  // Indented, so that nothing in it can close its block and speak as the prompt.
  return replace_all(prompt, nul, cat("    ", replace_all(printable(shorten(diff, longest)), "\n", "\n    "), rest));
}

}  // namespace afk
