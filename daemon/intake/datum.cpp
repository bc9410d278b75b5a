#include "intake/datum.hpp"

#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "intake/draft.hpp"
#include "intake/task_graph.hpp"

namespace afk {
namespace {

constexpr std::size_t deepest_datum = 64;
constexpr std::size_t most_data = 2'000'000;

bool only_separates(char letter) { return letter == '_' || letter == '-' || letter == ' '; }
char lower_letter(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter; }

/// Escapes can spell what the file itself was cleaned of.
std::string cleaned_value(std::string_view value) {
  const bool is_plain = std::ranges::none_of(value, [](unsigned char byte) { return byte < 0x20 || byte >= 0x7F; });
  return std::string(is_plain ? trim(value) : trim(printable(normalise_text(value))));
}

void append_outline(std::string& out, const Datum& datum, bool (*skips)(const Datum&), std::size_t depth) {
  const std::string indent(2 * depth, ' ');
  for (const auto& item : datum.items) {
    if (skips != nullptr && skips(item)) continue;
    // An empty XML element says something by its name.
    if (item.is_empty() && (!item.is_map() || item.key.empty())) continue;
    out.append(indent).append("-");
    if (!item.key.empty()) out.append(" ").append(item.key).append(item.is_empty() ? "" : ":");
    if (!item.text.empty()) out.append(" ").append(replace_all(item.text, "\n", cat('\n', indent, "  ")));
    out += '\n';
    // No brief may be longer, and indenting multiplies the size.
    if (out.size() > largest_brief) return;
    append_outline(out, item, skips, depth + 1);
  }
}

}  // namespace

bool Datum::is_named(std::string_view name) const {
  for (const char letter : key) {
    if (only_separates(letter)) continue;
    if (!name.starts_with(lower_letter(letter))) return false;
    name.remove_prefix(1);
  }
  return name.empty();
}

const Datum* Datum::find(std::initializer_list<std::string_view> names) const {
  for (const auto name : names) {
    for (const auto& item : items) {
      if (item.is_named(name)) return &item;
    }
  }
  return nullptr;
}

std::string Datum::text_at(std::initializer_list<std::string_view> names) const {
  for (const auto name : names) {
    if (const auto* found = find({name}); found != nullptr && !found->text.empty()) return found->text;
  }
  return "";
}

std::span<const Datum> each_value(const Datum& datum) {
  return datum.is_list() ? std::span(datum.items) : std::span(&datum, datum.is_empty() ? 0 : 1);
}

std::string plain_key(std::string_view key) {
  std::string plain;
  for (const char letter : key) {
    if (!only_separates(letter)) plain += lower_letter(letter);
  }
  return plain;
}

std::string as_outline(const Datum& datum, bool (*skips)(const Datum&)) {
  auto out = datum.text.empty() ? "" : datum.text + '\n';
  append_outline(out, datum, skips, 0);
  if (!out.empty()) out.pop_back();
  return out;
}

DatumBuilder::DatumBuilder(std::string path) : path_(std::move(path)) {
  open_.push_back({.line = 1, .kind = Datum::Kind::list});
}

void DatumBuilder::key(std::string_view name, std::size_t line) {
  key_ = cleaned_value(name);
  key_line_ = std::max<std::size_t>(line, 1);
}

void DatumBuilder::text(std::string_view value, std::size_t line) {
  auto datum = start(Datum::Kind::text, line);
  datum.text = cleaned_value(value);
  bytes_ += datum.text.size();
  innermost().items.push_back(std::move(datum));
}

void DatumBuilder::open(Datum::Kind kind, std::size_t line) { open_.push_back(start(kind, line)); }

const Datum& DatumBuilder::close() {
  auto datum = std::move(open_.back());
  open_.pop_back();
  datum.text = cleaned_value(datum.text);
  datum.items.shrink_to_fit();
  return innermost().items.emplace_back(std::move(datum));
}

void DatumBuilder::copy(const Datum& datum, std::size_t line) {
  charge(datum, line);
  auto twin = start(datum.kind, line);
  twin.text = datum.text;
  twin.items = datum.items;
  innermost().items.push_back(std::move(twin));
}

void DatumBuilder::charge(const Datum& datum, std::size_t line) { count_all(datum, open_.size(), line); }

Datum DatumBuilder::start(Datum::Kind kind, std::size_t line) {
  count(key_.size(), open_.size(), line);
  if (const auto siblings = innermost().items.size(); innermost().is_list() && siblings >= most_tasks) {
    check_task_count(siblings + 1, cat(path_, ':', line));
  }
  const auto first_line = key_line_ == 0 ? line : std::exchange(key_line_, 0);
  return {.key = std::exchange(key_, {}), .line = static_cast<std::uint32_t>(first_line), .kind = kind};
}

void DatumBuilder::count(std::size_t bytes, std::size_t depth, std::size_t line) {
  if (depth > deepest_datum) refuse(path_, ':', line, ": values nest over ", deepest_datum, " deep. Flatten them.");
  bytes_ += bytes;
  if (++values_ > most_data || bytes_ > largest_source_file) {
    refuse(path_, ':', line,
           ": the file holds over 2,000,000 values or 50 MB, with any aliases written out. Split it.");
  }
}

void DatumBuilder::count_all(const Datum& datum, std::size_t depth, std::size_t line) {
  count(datum.key.size() + datum.text.size(), depth, line);
  for (const auto& item : datum.items) count_all(item, depth + 1, line);
}

}  // namespace afk
