#include "report/page/diff.hpp"

#include <algorithm>
#include <ranges>

#include "proof/secrets.hpp"

namespace afk {
namespace {

constexpr std::size_t lines_of_context = 3;
constexpr std::size_t most_files_shown = 100;
constexpr std::size_t largest_file_shown = std::size_t{1} << 20U;
constexpr std::size_t longest_line_shown = 1000;

class FileDiff {
 public:
  FileDiff(std::string_view before, std::string_view after, std::size_t room)
      : before_(lines_of(before)), after_(lines_of(after)), room_(room) {}

  Html draw(const std::vector<Hunk>& hunks) && {
    std::size_t shown_to = 0;
    for (std::size_t at = 0; at < hunks.size() && !is_full(); ++at) {
      const auto& hunk = hunks[at];
      const auto start = std::max(shown_to, hunk.old_start - std::min(hunk.old_start, lines_of_context));
      if (start > shown_to)
        html_ += Html(R"(<span class="gap">line {}</span>)", hunk.new_start - (hunk.old_start - start) + 1);
      const auto end = hunk.old_start + hunk.old_count;
      shown_to = std::min(end + lines_of_context, at + 1 < hunks.size() ? hunks[at + 1].old_start : before_.size());
      add("<span> {}</span>", before_, start, hunk.old_start);
      add("<del>-{}</del>", before_, hunk.old_start, end);
      add("<ins>+{}</ins>", after_, hunk.new_start, hunk.new_start + hunk.new_count);
      add("<span> {}</span>", before_, end, shown_to);
    }
    if (is_full()) html_ += Html(R"(<span class="gap">The page has no room for more of it.</span>)");
    return std::move(html_);
  }

 private:
  using Lines = std::vector<std::string_view>;

  [[nodiscard]] bool is_full() const { return html_.markup().size() >= room_; }

  void add(Html::Literal form, const Lines& lines, std::size_t from, std::size_t to) {
    for (; from < std::min(to, lines.size()) && !is_full(); ++from)
      html_ += Html(form, shorten(lines[from], longest_line_shown));
  }

  Lines before_;
  Lines after_;
  std::size_t room_;
  Html html_;
};

Html file_heading(const FileChange& change, const std::string& note) {
  const auto* what = !change.before                            ? "new, "
                     : !change.after                           ? "removed, "
                     : change.before.mode != change.after.mode ? "mode changed, "
                                                               : "";
  return Html(R"(<h5><code>{}</code> <span class="soft">{}{}</span></h5>)", one_line(change.path, 500), what, note);
}

Html file_html(const Diff& diff, const FileChange& change, std::size_t room) {
  if (room == 0) return file_heading(change, "not shown, for lack of room");
  if ((change.before && !change.before.is_plain_file()) || (change.after && !change.after.is_plain_file()))
    return file_heading(change, "a link or a submodule");
  auto before = diff.text_of(change.before);
  auto after = diff.text_of(change.after);
  if (before.contains('\0') || after.contains('\0')) return file_heading(change, "binary");
  if (std::max(before.size(), after.size()) > largest_file_shown) return file_heading(change, "too large to show");
  before = without(before, find_secrets(change.path, before));
  after = without(after, find_secrets(change.path, after));
  const auto hunks = diff.compare(before, after);
  std::size_t added = 0;
  std::size_t removed = 0;
  for (const auto& hunk : hunks) {
    added += hunk.new_count;
    removed += hunk.old_count;
  }
  auto html = file_heading(change, cat('+', added, " −", removed));
  return html += when(!hunks.empty(), Html(R"(<pre class="diff">{}</pre>)", FileDiff(before, after, room).draw(hunks)));
}

}  // namespace

Html diff_html(const Diff& diff, std::size_t bytes) {
  Html html;
  for (const auto& change : diff.changes | std::views::take(most_files_shown)) {
    // A third at most, so that a lock file cannot crowd the code out.
    const auto room =
        std::min(bytes - std::min(bytes, html.markup().size()), diff.changes.size() > 1 ? bytes / 3 : bytes);
    html += Html(R"(<div class="file">{}</div>)", file_html(diff, change, room));
  }
  if (diff.changes.size() > most_files_shown)
    html += Html(R"(<p class="soft">And {}.</p>)", count_of(diff.changes.size() - most_files_shown, "more file"));
  return html;
}

}  // namespace afk
