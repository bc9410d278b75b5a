#pragma once

#include <string>
#include <string_view>

#include "intake/task_list.hpp"

namespace afk {

/// The file's text, normalised. Refuses a file that is empty, huge or not UTF-8.
std::string text_of(const SourceFile& file);
bool is_utf8(std::string_view bytes);
void check_brief_size(std::size_t bytes, std::string_view origin);
/// A user's words, quoted and fit for a message.
std::string in_quotes(std::string_view text);

}  // namespace afk
