#include "common/json.hpp"

#include "common/error.hpp"

namespace afk {
namespace {

/// The library parses any depth, then overflows the stack when such a value is copied.
bool nests_too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= deepest_json; ++at) {
    const char letter = text[at];
    if (letter == '"') in_string = !in_string;
    if (in_string && letter == '\\') ++at;
    if (!in_string && (letter == '[' || letter == '{')) ++depth;
    if (!in_string && (letter == ']' || letter == '}')) --depth;
  }
  return depth > deepest_json;
}

}  // namespace

std::optional<Json> parse_json(std::string_view text) {
  if (nests_too_deep(text)) return std::nullopt;
  auto value = Json::parse(text, nullptr, false);
  if (value.is_discarded()) return std::nullopt;
  return std::make_optional(std::move(value));
}

Json parse_json_object(const std::string& file, std::string_view text) {
  if (text.contains('\0')) refuse(file, " is not UTF-8 text. Save it as UTF-8.");
  if (nests_too_deep(text)) refuse(file, " nests more than ", deepest_json, " deep.");
  try {
    auto value = trim(text).empty() ? Json::object() : Json::parse(text, nullptr, true, true);
    if (!value.is_object()) refuse(file, " must hold a JSON object.");
    return value;
  } catch (const Json::parse_error& error) {
    const auto line = 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n');
    refuse(file, ':', line, ": this is not JSON. Look for a stray comma, or quotes that are missing or curly.");
  } catch (const Json::out_of_range&) {
    refuse(file, " holds a number that is too large.");
  }
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string text_at(const Json& object, std::string_view key) {
  const auto& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

double number_at(const Json& object, std::string_view key) {
  const auto& value = member(object, key);
  return value.is_number() ? value.get<double>() : 0;
}

bool is_true(const Json& object, std::string_view key) { return member(object, key) == true; }

}  // namespace afk
