#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "intake/draft.hpp"
#include "intake/labels.hpp"

// What sets nothing, though its author probably meant it to: "Blocked on: 01", "| Status | done |", "verfy".
namespace afk {

/// The label that a name is, or is a slip or another word for.
std::optional<Label> label_like(std::string_view name);
/// Whether the value would make a difference under that label, and hardly fits another.
bool is_telling_value(Label label, std::string_view value);
/// A name and a telling value at the start of the line, or in a later cell or clause.
std::optional<Label> near_label_in(std::string_view line, bool skips_start);
/// Blockers that are named in the course of a title or a sentence: "Cart, blocked by 2".
bool has_buried_blockers(std::string_view text);
/// Gives the notice if the text has some. Not for "blocked by 3 proxies", and for a name such as "US-3" only once it
/// proves to be a task's.
void notice_buried_blockers(std::string_view text, std::string notice, Draft& draft, Strings& notices);
/// "metadata" and the like.
bool is_key_for_extras(std::string_view key);
/// Whether a key under one of those would have made a difference a level up. `value` is its first, or
/// "{" where that is nested.
bool is_misplaced_key(std::string_view key, std::string_view value);

constexpr std::string_view advice_for_buried_blockers =
    "blockers count only after \"Blocked by:\" at the start of a line, so these do not.";
std::string advice_for_misplaced_key(std::string_view key, std::string_view parent);
/// The end of a notice about a line of Markdown, or about a key.
std::string advice_for_line(Label label);
std::string advice_for_key(std::string_view key, Label label);

}  // namespace afk
