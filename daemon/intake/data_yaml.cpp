#include <re2/re2.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <istream>
#include <map>
#include <set>
#include <streambuf>
#include <utility>

#include "common/error.hpp"
#include "intake/data_files.hpp"
#include "intake/front_matter.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

/// Builds from events, since yaml-cpp's own tree has no limits. It is also the parser's input: the scanner holds on
/// to everything between two brackets, at a hundred times the size, so it may read only so far without an event.
class YamlEvents : public YAML::EventHandler, public std::streambuf {
 public:
  YamlEvents(const std::string& path, std::string text) : path_(path), text_(std::move(text)), builder_(path) {}

  Datum finish() && { return std::move(builder_).finish(); }

  /// At a stray comma, the parser would find empty documents without end.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(document_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "stray punctuation");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { OnScalar(mark, "", anchor, ""); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    reach(mark);
    refuse_yaml_tag(text_, mark);
    if (anchor != YAML::NullAnchor) remember(anchor, {.text = std::string(trim(printable(value)))});
    builder_.awaits_key() ? builder_.key(value, line_) : builder_.text(value, line_);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    reach(mark);
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) refuse(path_, ':', line_, ": this alias is inside what it names. Write it out.");
    require_value();
    builder_.copy(found->second, line_);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Datum::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Datum::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    merge_defaults(builder_.innermost());
    close();
  }

 protected:
  int_type underflow() override {
    constexpr std::size_t piece = 4096;
    if (served_ == text_.size()) return traits_type::eof();
    if (served_ - served_at_event_ > largest_brief + 4 * piece) {
      refuse(path_, ':', line_, ": the value or bracket that starts here is over 1 MB. Shorten it, or use JSON.");
    }
    auto* begin = text_.data() + served_;
    served_ = std::min(served_ + piece, text_.size());
    setg(begin, begin, text_.data() + served_);
    return traits_type::to_int_type(*begin);
  }

 private:
  void reach(const YAML::Mark& mark) {
    line_ = static_cast<std::size_t>(std::max(mark.line, 0)) + 1;
    served_at_event_ = served_;
  }

  void require_value() const {
    if (builder_.awaits_key()) refuse(path_, ':', line_, ": a key must be plain text. Put this in quotes.");
  }

  void remember(YAML::anchor_t anchor, const Datum& datum) {
    builder_.charge(datum, line_);
    anchored_[anchor] = datum;
  }

  void open(Datum::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    reach(mark);
    require_value();
    builder_.open(kind, line_);
    anchors_.push_back(anchor);
  }

  void close() {
    const auto& datum = builder_.close();
    if (anchors_.back() != YAML::NullAnchor) remember(anchors_.back(), datum);
    anchors_.pop_back();
  }

  /// "<<: *defaults" adds the members that the map does not have itself.
  static void merge_defaults(Datum& map) {
    const auto merge = std::ranges::find(map.items, "<<", &Datum::key);
    if (merge == map.items.end()) return;
    auto sources = merge->is_list() ? std::move(merge->items) : std::vector{*merge};
    map.items.erase(merge);
    std::set<std::string> taken;
    for (const auto& item : map.items) taken.insert(item.key);
    for (auto& source : sources) {
      for (auto& item : source.items) {
        if (taken.insert(item.key).second) map.items.push_back(std::move(item));
      }
    }
  }

  const std::string& path_;
  std::string text_;
  DatumBuilder builder_;
  std::map<YAML::anchor_t, Datum> anchored_;
  /// Of the lists and maps that are open.
  std::vector<YAML::anchor_t> anchors_;
  int document_start_ = -1;
  std::size_t line_ = 1;
  std::size_t served_ = 0;
  std::size_t served_at_event_ = 0;
};

}  // namespace

Datum yaml_datum(const std::string& path, std::string_view text, Strings& notices) {
  static const RE2 cut_short(R"((?i)^[ -]*(?:title|description): +[^"'|>#\s][^#]* #\d)");
  static const RE2 unspaced(R"((?i)^[ -]*(?:id|completed?|done|passes|status|priority|verify|scope|timeout|)"
                            R"(depends_?on|blocked_?by|dependencies|parallel_?group):\S)");
  const auto lines = lines_of(text);
  static const RE2 starts_text(R"(^([ -]*)(?:[^\s#-][^#]*:|-) +[|>][-+\d]*\s*(?:#.*)?$)");
  // Under "description: |", what is indented further than its key is only text.
  auto text_after = std::string_view::npos;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (trim(lines[at]).empty() || lines[at].find_first_not_of(' ') > text_after) continue;
    std::string indent;
    const bool is_start =
        lines[at].find_first_of("|>") != std::string_view::npos && RE2::PartialMatch(lines[at], starts_text, &indent);
    text_after = is_start ? indent.size() : std::string_view::npos;
    if (RE2::PartialMatch(lines[at], unspaced))
      notices.push_back(cat(path, ':', at + 1, ": this sets nothing, because YAML needs a space after the colon."));
    if (!lines[at].contains(" #") || !RE2::PartialMatch(lines[at], cut_short)) continue;
    notices.push_back(
        cat(path, ':', at + 1, ": YAML drops the rest of the line from \"#\" on. To keep it, use quotes."));
  }
  YamlEvents events(path, yaml_between(lines, 0, lines.size()));
  try {
    std::istream input(&events);
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(events)) continue;
  } catch (const YAML::Exception& error) {
    refuse(path, ':', std::min(static_cast<std::size_t>(std::max(error.mark.line, 0)) + 1, lines.size()),
           ": this is not valid YAML (", one_line(error.msg),
           "). Indent with spaces, and put values that hold punctuation in quotes.");
  }
  auto documents = std::move(events).finish().items;
  std::erase_if(documents, [](const Datum& document) { return document.is_empty(); });
  if (documents.size() > 1) refuse(path, ':', documents[1].line, ": a second YAML document starts here. Keep one.");
  return documents.empty() ? Datum{.line = 1} : std::move(documents.front());
}

}  // namespace afk
