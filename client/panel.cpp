#include "client/panel.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>

#include "client/columns.hpp"

namespace afk {
namespace {

constexpr std::string_view faint = "2";
constexpr std::string_view bold = "1";
constexpr std::size_t widest = 120;
constexpr std::size_t time_width = 8;
constexpr std::size_t cost_width = 8;

/// The mark and the bar's fill differ too, so that nothing is told by colour alone.
struct Tone {
  std::string_view name;
  std::string_view colour;
  std::string_view mark;
  std::string_view fill;
};

constexpr std::array tones{Tone{"good", "32", "✓", "█"}, Tone{"doubt", "33", "!", "▓"}, Tone{"bad", "31", "✗", "▓"},
                           Tone{"busy", "36", "▸", "▒"}, Tone{"held", "35", "?", "░"},  Tone{"idle", faint, "·", "░"}};

const Tone& tone_of(const Json& item) {
  const auto* found = std::ranges::find(tones, text_at(item, "tone"), &Tone::name);
  return found == tones.end() ? tones.back() : *found;
}

std::size_t count_at(const Json& object, std::string_view key) {
  return static_cast<std::size_t>(number_at(object, key));
}
std::size_t less(std::size_t amount, std::size_t taken) { return amount - std::min(amount, taken); }

class Panel {
 public:
  Panel(const Json& view, const Canvas& canvas)
      : view_(view), canvas_(canvas), width_(std::min(less(canvas.columns, 1), widest)) {
    for (const auto& row : member(view, "rows")) id_width_ = std::max(id_width_, columns_of(text_at(row, "id")));
    id_width_ = std::min(id_width_, width_ / 6);
  }

  Strings draw() && {
    Strings foot{""};
    for (const auto& alert : member(view_, "alerts"))
      foot.push_back(paint("33", clip(alert.get<std::string>(), width_)));
    std::ranges::move(progress(), std::back_inserter(foot));
    foot.push_back(paint(bold, clip(text_at(view_, "budget"), width_)));
    foot.push_back(paint(faint, clip("Ctrl-C detaches; afkctl stop ends the session", width_)));
    auto lines = task_lines(less(canvas_.rows, foot.size()));
    lines.append_range(foot);
    lines.resize(std::min(lines.size(), canvas_.rows));
    return lines;
  }

 private:
  [[nodiscard]] std::string paint(std::string_view colour, const std::string& text) const {
    return canvas_.has_colour && !text.empty() ? cat("\x1b[", colour, 'm', text, "\x1b[0m") : text;
  }

  [[nodiscard]] Strings progress() const {
    const auto cells = std::min<std::size_t>(width_ / 4, 30);
    const auto total = std::max<std::size_t>(count_at(view_, "total"), 1);
    std::string bar;
    std::size_t counted = 0;
    std::size_t filled = 0;
    for (const auto& part : member(view_, "bar")) {
      counted += count_at(part, "count");
      std::string run;
      for (; filled < std::min(cells, (counted * cells + total / 2) / total); ++filled) run += tone_of(part).fill;
      bar += paint(tone_of(part).colour, run);
    }
    const auto words = clip(text_at(view_, "progress"), width_);
    if (filled == 0) return {words};
    return filled + 1 + columns_of(words) <= width_ ? Strings{cat(bar, ' ', words)} : Strings{bar, words};
  }

  /// In the list's order. When they do not all fit, those that come first by rank.
  [[nodiscard]] Strings task_lines(std::size_t room) const {
    const auto& rows = member(view_, "rows");
    std::vector<Strings> drawn;
    std::size_t needed = 0;
    for (const auto& row : rows) needed += drawn.emplace_back(lines_for(row)).size();
    auto hidden = count_at(view_, "more");
    if (needed > room || hidden > 0) room = less(room, 1);
    std::vector<std::size_t> by_rank(rows.size());
    std::ranges::iota(by_rank, 0);
    std::ranges::stable_sort(by_rank, {}, [&](std::size_t index) { return count_at(rows[index], "rank"); });
    for (const auto index : by_rank) {
      drawn[index].resize(std::min(drawn[index].size(), room));
      room -= drawn[index].size();
      if (drawn[index].empty()) ++hidden;
    }
    Strings lines;
    for (const auto& own : drawn) lines.append_range(own);
    if (hidden > 0) lines.push_back(paint(faint, clip(cat("… and ", hidden, " more: afkctl status"), width_)));
    return lines;
  }

  [[nodiscard]] Strings lines_for(const Json& row) const {
    if (width_ < 20) return {clip(cat(text_at(row, "id"), ' ', text_at(row, "stage")), width_)};
    const auto& tone = tone_of(row);
    const auto margin = id_width_ + 4;
    const auto room = width_ - margin;
    const auto title_width = room * 9 / 20;
    const auto rest = room - title_width - 2;
    const auto start =
        cat(paint(tone.colour, cat(tone.mark)), ' ', paint(bold, align_left(text_at(row, "id"), id_width_)), "  ",
            align_left(text_at(row, "title"), title_width), "  ");
    const auto detail = text_at(row, "detail");
    if (tone.name == "idle") return {start + paint(faint, clip(detail, rest))};

    std::string figures;
    if (rest >= 10 + time_width) figures += align_right(text_at(row, "elapsed"), time_width);
    if (rest >= 10 + time_width + cost_width && is_true(view_, "metered"))
      figures += align_right(text_at(row, "cost"), cost_width);
    Strings lines{
        cat(start, paint(tone.colour, align_left(text_at(row, "stage"), rest - columns_of(figures))), figures)};
    if (!detail.empty()) lines.push_back(std::string(margin, ' ') + paint(faint, "└ " + clip(detail, room - 2)));
    return lines;
  }

  const Json& view_;
  Canvas canvas_;
  /// One short of the terminal's, since some wrap as soon as the last column is written.
  std::size_t width_;
  std::size_t id_width_ = 0;
};

}  // namespace

Strings draw_panel(const Json& view, const Canvas& canvas) { return Panel(view, canvas).draw(); }

}  // namespace afk
