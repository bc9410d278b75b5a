#include "intake/shared_context.hpp"

#include <algorithm>
#include <utility>

namespace afk {
namespace {

constexpr std::size_t context_for_all_tasks = 32 * largest_brief;
constexpr std::size_t context_for_one_task = largest_brief / 4;

}  // namespace

SharedContext::SharedContext(DraftList& list, std::size_t tasks)
    : list_(list), budget_(std::min(context_for_one_task, context_for_all_tasks / std::max<std::size_t>(tasks, 1))) {}

void SharedContext::append_to(std::string& brief, std::vector<std::string_view> parts) {
  static constexpr std::string_view lead = "\n\n---\n\nFor context, from the list that this task is part of:\n\n";
  std::ranges::transform(parts, parts.begin(), trim);
  std::erase(parts, "");
  if (parts.empty()) return;
  bool is_shortened = false;
  Strings kept;
  for (const auto part : parts) {
    is_shortened = is_shortened || part.size() > budget_ / parts.size();
    kept.push_back(shorten(part, budget_ / parts.size()));
  }
  const auto text = join(kept, "\n\n");
  const auto room = largest_brief - std::min(largest_brief, brief.size() + lead.size());
  if (room > lead.size()) brief.append(lead).append(shorten(text, room));
  if ((is_shortened || text.size() > room) && !std::exchange(was_shortened_, true)) {
    list_.notices.push_back(
        cat(list_.source, ":1: the text around the tasks is long, so their briefs get only its start."));
  }
}

}  // namespace afk
