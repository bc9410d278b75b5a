#pragma once

#include <string_view>
#include <vector>

// HTML at the start of a line of Markdown.
namespace afk {

/// With a tag other than those whose content is no Markdown, such as <pre>.
bool starts_with_tag(std::string_view text);
/// With <pre>, <script>, <?php and the like.
bool starts_verbatim_html(std::string_view text);
bool leaves_comment_open(std::string_view text);
/// "<p><b>Status:</b> done</p>" gives "Status:</b> done". Text that starts with no tag or comment stays as it is, and
/// so does text that its tags strike out or quote.
std::string_view without_outer_html(std::string_view text);
/// For each line, whether it starts inside such a tag from a line above.
std::vector<bool> lines_quoted_by_html(const std::vector<std::string_view>& lines);

}  // namespace afk
