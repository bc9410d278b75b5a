#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/parserInternals.h>

#include <memory>
#include <optional>
#include <span>

#include "common/error.hpp"
#include "intake/data_files.hpp"
#include "intake/xml_mending.hpp"

namespace afk {
namespace {

std::string_view xml_text(const xmlChar* text) { return reinterpret_cast<const char*>(text); }
std::string_view xml_text(const xmlChar* begin, const xmlChar* end) {
  return {reinterpret_cast<const char*>(begin), static_cast<std::size_t>(end - begin)};
}

class XmlEvents {
 public:
  XmlEvents(const std::string& path, const std::string& text)
      : path_(path), builder_(path), parser_(new_parser(text), xmlFreeParserCtxt) {}

  Datum parse() && {
    if (!parser_) refuse(path_, ":1: the file holds no XML element.");
    xmlCtxtUseOptions(parser_.get(), XML_PARSE_NONET | XML_PARSE_NOENT);
    parser_->userData = this;
    auto& sax = *parser_->sax;
    sax = {};
    sax.initialized = XML_SAX2_MAGIC;
    sax.startElementNs = on_start;
    sax.endElementNs = on_end;
    sax.characters = sax.ignorableWhitespace = sax.cdataBlock = on_text;
    // Whether the error is const depends on the library's version.
    sax.serror = [](void* self, auto* error) {
      if (error->level == XML_ERR_FATAL) guarded(self, [&](XmlEvents& events) { events.reject(*error); });
    };
    xmlParseDocument(parser_.get());
    if (problem_) throw Error(*problem_);
    if (parser_->wellFormed == 0) refuse(path_, ':', line(), ": this is not well-formed XML.");
    return std::move(std::move(builder_).finish().items.front());
  }

 private:
  static xmlParserCtxt* new_parser(const std::string& text) {
    [[maybe_unused]] static const bool is_ready = (xmlInitParser(), true);
    return xmlCreateMemoryParserCtxt(text.data(), static_cast<int>(text.size()));
  }

  /// No exception may pass through the C library.
  template <class Work>
  static void guarded(void* self, Work work) {
    auto& events = *static_cast<XmlEvents*>(self);
    if (events.problem_) return;
    if (auto result = capture([&] { work(events); }); !result) events.problem_ = std::move(result.error());
  }

  static void on_start(void* self, const xmlChar* name, const xmlChar* /*prefix*/, const xmlChar* /*uri*/,
                       int /*namespace_count*/, const xmlChar** /*namespaces*/, int count, int /*defaulted*/,
                       const xmlChar** attributes) {
    guarded(self, [&](XmlEvents& events) {
      auto& builder = events.builder_;
      builder.key(xml_text(name), events.line());
      builder.open(Datum::Kind::map, events.line());
      // Each has five entries: name, prefix, URI, and its value's start and end.
      for (std::span rest(attributes, 5 * static_cast<std::size_t>(count)); !rest.empty(); rest = rest.subspan(5)) {
        builder.key(xml_text(rest[0]), events.line());
        builder.text(xml_text(rest[3], rest[4]), events.line());
      }
    });
    if (auto& events = *static_cast<XmlEvents*>(self); events.problem_) xmlStopParser(events.parser_.get());
  }

  static void on_end(void* self, const xmlChar* /*name*/, const xmlChar* /*prefix*/, const xmlChar* /*uri*/) {
    guarded(self, [](XmlEvents& events) {
      const auto& element = events.builder_.close();
      // In "use <code>x</code> here", the inner text is part of the sentence.
      if (auto& outer = events.builder_.innermost().text; !outer.empty() && !outer.ends_with('\n')) {
        outer += element.text;
      }
    });
  }

  static void on_text(void* self, const xmlChar* text, int length) {
    guarded(self, [&](XmlEvents& events) {
      auto& whole = events.builder_.innermost().text;
      for (const char letter : xml_text(text, text + length)) {
        const bool only_indents = (letter == ' ' || letter == '\t') && whole.ends_with('\n');
        if (!only_indents && !(whole.empty() && (letter == ' ' || letter == '\t' || letter == '\n'))) whole += letter;
      }
    });
  }

  [[noreturn]] void reject(const xmlError& error) const {
    refuse(path_, ':', error.line, ": this is not well-formed XML (",
           one_line(error.message == nullptr ? "" : error.message),
           "). Close each tag, and write \"<\" in text as &lt;.");
  }

  [[nodiscard]] std::size_t line() const { return static_cast<std::size_t>(xmlSAX2GetLineNumber(parser_.get())); }

  const std::string& path_;
  DatumBuilder builder_;
  std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> parser_;
  std::optional<Error> problem_;
};

}  // namespace

Datum xml_datum(const std::string& path, std::string_view text, Strings& notices) {
  const auto mended = mended_xml(path, text, notices);
  return XmlEvents(path, mended).parse();
}

}  // namespace afk
