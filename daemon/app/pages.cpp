#include "app/pages.hpp"

#include <openssl/rand.h>

#include <array>

#include "app/activities.hpp"
#include "common/error.hpp"
#include "git/digest.hpp"
#include "git/trees.hpp"
#include "git/work_branch.hpp"
#include "report/page/diff.hpp"

namespace afk {
namespace {

constexpr std::size_t room_for_one_diff = 400'000;
/// So that a saved page still opens at once, and fits a mail.
constexpr std::size_t room_for_all_diffs = 4'000'000;

/// Opens the vault once, and only if a diff is wanted.
class DiffDrawer {
 public:
  explicit DiffDrawer(Path vault) : vault_(std::move(vault)) {}

  Html draw(const Task& task, std::size_t room) {
    const auto drawn = capture([&] {
      if (!trees_ && !fs::exists(vault_)) fail(vault_.string(), " is gone");
      if (!trees_) trees_.emplace(vault_);
      return diff_html(trees_->diff(task.base, task.work.shown()), room);
    });
    return drawn ? *drawn : Html("<p>The diff cannot be read: {}</p>", drawn.error().what());
  }

 private:
  Path vault_;
  std::optional<Trees> trees_;
};

}  // namespace

std::string draw_page(const State& state, Time now, const Variables& caller, bool is_live) {
  PageFacts facts{state, now, is_live, read_activities(running_logs(state))};
  if (state.charter.driver == Driver::agent) {
    if (auto read = capture([&] { return read_branch_facts(state.charter, caller); })) facts.branch = std::move(*read);
  }
  const auto has_diff = [&](const Task& task) { return !is_live && task.is_listed() && task.has_change(); };
  auto left = static_cast<std::size_t>(std::ranges::count_if(state.tasks, has_diff));
  auto room = room_for_all_diffs;
  DiffDrawer drawer(state.charter.repository.vault);
  for (std::size_t index = 0; index < state.tasks.size(); ++index) {
    if (!has_diff(state.tasks[index])) continue;
    const auto& drawn = facts.diffs[index] =
        drawer.draw(state.tasks[index], std::min(room / left--, room_for_one_diff));
    room -= std::min(room, drawn.markup().size());
  }
  return page_html(facts, unguessable_word());
}

std::string draw_diff(const Repository& repository, const Task& task) {
  return DiffDrawer(repository.vault).draw(task, room_for_one_diff).markup();
}

std::string unguessable_word() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) fail("the system gave no random bytes");
  return sha256(std::string(bytes.begin(), bytes.end())).substr(0, 32);
}

}  // namespace afk
