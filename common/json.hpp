#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace afk {

using Json = nlohmann::json;

constexpr int deepest_json = 128;

/// Nothing when the text is not JSON, or nests deeper than `deepest_json`.
std::optional<Json> parse_json(std::string_view text);
/// For a file that a person wrote: comments are allowed, and a refusal gives the line without repeating it.
Json parse_json_object(const std::string& file, std::string_view text);
/// Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& value, int indent = -1);

/// For documents from other programs: a member that is missing, or of another type, reads as null, "" or 0.
const Json& member(const Json& object, std::string_view key);
std::string text_at(const Json& object, std::string_view key);
double number_at(const Json& object, std::string_view key);
bool is_true(const Json& object, std::string_view key);

}  // namespace afk
