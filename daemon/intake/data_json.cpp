#include <algorithm>
#include <iterator>

#include "common/error.hpp"
#include "common/json.hpp"
#include "intake/data_files.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

/// The library tells no positions while it parses, so its input counts the lines.
struct LineCountingInput {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  std::string_view::const_iterator at;
  std::size_t* line;
  /// The parser reads one character past a number, so a line feed counts only once something follows it.
  bool after_line_feed = false;

  reference operator*() const { return *at; }
  LineCountingInput& operator++() {
    if (after_line_feed) ++*line;
    after_line_feed = *at++ == '\n';
    return *this;
  }
  bool operator==(const LineCountingInput& other) const { return at == other.at; }
};

class JsonEvents {
 public:
  JsonEvents(const std::string& path, DatumBuilder& builder) : path_(path), builder_(builder) {}

  void parse(std::string_view text, std::size_t first_line) {
    text_ = text;
    line_ = first_line;
    Json::sax_parse(LineCountingInput{text.begin(), &line_}, LineCountingInput{text.end(), &line_}, this,
                    Json::input_format_t::json, true, true);
  }

  bool null() { return string(""); }
  bool boolean(bool value) { return string(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return string(cat(value)); }
  bool number_unsigned(std::uint64_t value) { return string(cat(value)); }
  /// As written, so that the id 1.10 is not 1.1.
  bool number_float(double /*value*/, const std::string& spelling) { return string(spelling); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }
  bool string(const std::string& value) {
    builder_.text(value, line_);
    return true;
  }
  bool key(const std::string& name) {
    builder_.key(name, line_);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Datum::Kind::map); }
  bool start_array(std::size_t /*size*/) { return open(Datum::Kind::list); }
  bool end_object() { return end_array(); }
  bool end_array() {
    builder_.close();
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& /*error*/) {
    if (position > text_.size()) refuse(path_, ':', line_, ": the JSON ends too soon. Close its brackets and quotes.");
    const auto before = text_.substr(0, position - 1);
    const auto last = before.find_last_not_of(" \t\n");
    const char found = text_[position - 1];
    if ((found == ']' || found == '}') && last != std::string_view::npos && before[last] == ',') {
      refuse(path_, ':', line_ - static_cast<std::size_t>(std::ranges::count(before.substr(last), '\n')),
             ": JSON allows no comma before \"", found, "\". Remove it.");
    }
    if (found == '`') refuse(path_, ':', line_, ": a backtick is not JSON. Remove the ``` lines around the text.");
    const auto start = before.rfind('\n') + 1;
    const auto excerpt = keep_end(text_.substr(start, position - start), 40);
    refuse(path_, ':', line_, ": this is not JSON, at the end of ", in_quotes(excerpt),
           ". Look for a missing comma, a single backslash, or quotes that are missing, single or curly.");
  }

 private:
  bool open(Datum::Kind kind) {
    builder_.open(kind, line_);
    return true;
  }

  const std::string& path_;
  DatumBuilder& builder_;
  std::string_view text_;
  std::size_t line_ = 1;
};

}  // namespace

Datum json_datum(const std::string& path, std::string_view text) {
  DatumBuilder builder(path);
  JsonEvents(path, builder).parse(text, 1);
  return std::move(std::move(builder).finish().items.front());
}

Datum json_lines_datum(const std::string& path, std::string_view text) {
  if (trim(text).starts_with('[')) return json_datum(path, text);
  DatumBuilder builder(path);
  JsonEvents events(path, builder);
  std::size_t number = 0;
  for (const auto line : lines_of(text)) {
    ++number;
    if (!trim(line).empty() && !trim(line).starts_with("//")) events.parse(line, number);
  }
  return std::move(builder).finish();
}

}  // namespace afk
