#include "intake/xml_mending.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "common/error.hpp"

namespace afk {
namespace {

/// libxml2 compares each attribute with all the others.
constexpr int most_attributes = 200;
constexpr std::ptrdiff_t most_tags = 2'000'000;
constexpr std::size_t most_tag_names = 500'000;

/// The name at the front of the text, or nothing.
std::string_view tag_name(std::string_view text) {
  const auto starts_name = [](unsigned char byte) { return std::isalpha(byte) != 0 || byte == '_' || byte >= 0x80; };
  if (text.empty() || !starts_name(static_cast<unsigned char>(text[0]))) return {};
  const auto* end = std::ranges::find_if_not(text, [&](unsigned char byte) {
    return starts_name(byte) || std::isdigit(byte) != 0 || byte == '-' || byte == '.' || byte == ':';
  });
  return {text.begin(), end};
}

class XmlMender {
 public:
  XmlMender(const std::string& path, std::string_view text) : path_(path), text_(text), rest_(text) {
    if (std::ranges::count(text, '<') > most_tags) refuse(origin(0), ": the file has over 2,000,000 tags. Split it.");
    for (auto at = text.find("</"); at != std::string_view::npos; at = text.find("</", at + 2)) {
      closed_.insert(tag_name(text.substr(at + 2)));
      if (closed_.size() > most_tag_names) refuse(origin(at), ": the file has over 500,000 tag names. Split it.");
    }
  }

  std::string mend(Strings& notices) && {
    while (!rest_.empty()) {
      keep(rest_.find_first_of("<&"));
      if (rest_.starts_with('&')) {
        take_ampersand();
      } else if (!rest_.empty()) {
        take_markup();
      }
    }
    if (escaped_ > 0) {
      notices.push_back(cat(origin(first_escaped_), ": a bare \"", text_[first_escaped_], "\" is read as text",
                            escaped_ > 1 ? cat(", and so are ", escaped_ - 1, " more.") : "."));
    }
    return std::move(out_);
  }

 private:
  [[nodiscard]] std::size_t position() const { return text_.size() - rest_.size(); }
  [[nodiscard]] std::string origin(std::size_t at) const {
    return cat(path_, ':', std::ranges::count(text_.substr(0, at), '\n') + 1);
  }

  void keep(std::size_t bytes) {
    out_ += rest_.substr(0, bytes);
    rest_.remove_prefix(std::min(bytes, rest_.size()));
  }

  [[nodiscard]] std::size_t length_through(std::string_view end) const {
    const auto at = rest_.find(end);
    if (at == std::string_view::npos) refuse(origin(position()), ": what starts here is never closed with ", end, '.');
    return at + end.size();
  }

  void drop_through(std::string_view end) {
    const auto length = length_through(end);
    out_.append(static_cast<std::size_t>(std::ranges::count(rest_.substr(0, length), '\n')), '\n');
    rest_.remove_prefix(length);
  }

  void escape() {
    if (escaped_++ == 0) first_escaped_ = position();
    if (escaped_ > 100'000) refuse(origin(position()), ": over 100,000 \"<\" and \"&\" are bare, so this is not XML.");
    out_ += rest_[0] == '&' ? "&amp;" : "&lt;";
    rest_.remove_prefix(1);
  }

  void take_ampersand() {
    static const RE2 reference(R"(^&(?:amp|lt|gt|quot|apos|#\d+|#x[[:xdigit:]]+);)");
    RE2::PartialMatch(rest_.substr(0, 12), reference) ? keep(1) : escape();
  }

  void take_markup() {
    if (rest_.starts_with("<!--")) return drop_through("-->");
    if (rest_.starts_with("<?")) return drop_through("?>");
    if (rest_.starts_with("<![CDATA[")) return keep(length_through("]]>"));
    if (rest_.starts_with("<!") && lower(rest_.substr(0, 9)) == "<!doctype") {
      if (rest_.substr(0, length_through(">")).contains('[')) {
        refuse(origin(position()), ": a DOCTYPE's own entities are never expanded. Remove it, and write them out.");
      }
      return drop_through(">");
    }
    if (rest_.starts_with("</")) return keep(2);
    const auto name = tag_name(rest_.substr(1));
    name.empty() || is_in_a_sentence(name) ? escape() : take_tag(name);
  }

  /// "List<Item>" or "run <path>": it follows text, has no attributes, and nothing ever closes it.
  [[nodiscard]] bool is_in_a_sentence(std::string_view name) const {
    static const RE2 surely_a_tag(R"(^(?:\s*/>|\s+[\w:.-]+\s*=))");
    const auto last = out_.find_last_not_of(" \t");
    const bool follows_text = last != std::string::npos && out_[last] != '>' && out_[last] != '\n';
    return follows_text && !closed_.contains(name) && !RE2::PartialMatch(rest_.substr(1 + name.size()), surely_a_tag);
  }

  void take_tag(std::string_view name) {
    const auto start = position();
    keep(1);
    for (int attributes = 0; attributes <= most_attributes; ++attributes) {
      keep(rest_.find_first_of("\"'<>"));
      if (!rest_.starts_with('"') && !rest_.starts_with('\'')) return;
      const auto stops = cat(rest_[0], "<&");
      keep(1);
      for (keep(rest_.find_first_of(stops)); !rest_.empty() && rest_[0] != stops[0]; keep(rest_.find_first_of(stops))) {
        // Its own end tag here means that the quote was never closed, which is for the parser to refuse.
        if (rest_.starts_with("</") && tag_name(rest_.substr(2)) == name) return;
        rest_[0] == '&' ? take_ampersand() : escape();
      }
      keep(1);
    }
    refuse(origin(start), ": this element has over ", most_attributes, " attributes.");
  }

  const std::string& path_;
  std::string_view text_;
  std::string_view rest_;
  std::unordered_set<std::string_view> closed_;
  std::string out_;
  std::size_t escaped_ = 0;
  std::size_t first_escaped_ = 0;
};

}  // namespace

std::string mended_xml(const std::string& path, std::string_view text, Strings& notices) {
  return XmlMender(path, text).mend(notices);
}

}  // namespace afk
