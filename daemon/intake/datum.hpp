#pragma once

// One tree for JSON, YAML and XML, in which every value knows its line.

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace afk {

struct Datum {
  enum class Kind : std::uint8_t { text, list, map };

  /// Its name in the map that holds it. An XML element is a map of its attributes and children.
  std::string key;
  /// Numbers and booleans as they were written, and null as "". Of an XML element, the text directly inside it.
  std::string text;
  std::vector<Datum> items;
  std::uint32_t line = 0;
  Kind kind = Kind::text;

  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  [[nodiscard]] bool is_empty() const { return text.empty() && items.empty(); }
  /// `name` is spelled as plain_key gives it.
  [[nodiscard]] bool is_named(std::string_view name) const;
  /// The member with the earliest of these names, or null.
  [[nodiscard]] const Datum* find(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] std::string text_at(std::initializer_list<std::string_view> names) const;
};

/// A list's items, or else the value itself.
std::span<const Datum> each_value(const Datum& datum);
/// "dependsOn", "depends_on" and "Depends On" all give "dependson".
std::string plain_key(std::string_view key);

/// A value and all under it as a nested Markdown list, without the members that `skips` names.
std::string as_outline(const Datum& datum, bool (*skips)(const Datum&) = nullptr);

/// Assembles a parser's events, and refuses a document as soon as it is too deep or too large.
class DatumBuilder {
 public:
  explicit DatumBuilder(std::string path);

  /// Names the next value.
  void key(std::string_view name, std::size_t line);
  void text(std::string_view value, std::size_t line);
  void open(Datum::Kind kind, std::size_t line);
  /// Returns the value that is now complete.
  const Datum& close();
  /// For a YAML alias. A copy counts against the limits like the original.
  void copy(const Datum& datum, std::size_t line);
  /// Counts a copy that is kept elsewhere.
  void charge(const Datum& datum, std::size_t line);

  [[nodiscard]] Datum& innermost() { return open_.back(); }
  [[nodiscard]] bool awaits_key() const { return open_.back().is_map() && key_line_ == 0; }
  /// A list of the top-level values.
  Datum finish() && { return std::move(open_.front()); }

 private:
  Datum start(Datum::Kind kind, std::size_t line);
  void count(std::size_t bytes, std::size_t depth, std::size_t line);
  void count_all(const Datum& datum, std::size_t depth, std::size_t line);

  std::string path_;
  std::vector<Datum> open_;
  std::string key_;
  std::size_t key_line_ = 0;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace afk
