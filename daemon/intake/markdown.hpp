#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "intake/front_matter.hpp"
#include "intake/task_list.hpp"

namespace afk {

enum class Block : std::uint8_t { other, prose, heading, code };
/// `unclear` is a mark that tools disagree on, such as [-] or [~].
enum class Box : std::uint8_t { none, open, ticked, unclear };

/// A line of source, and what the parser made of it.
struct Line {
  std::string_view source;
  /// Of prose and headings: the source without markers, box, comments and the tags around it.
  std::string_view text;
  Block block = Block::other;
  Box box = Box::none;
  bool starts_block = false;
  bool quoted = false;
  /// It holds only tags and comments.
  bool is_markup = false;
  /// It is code or HTML, perhaps unawares: by its indentation, in <pre>, or after a fence or comment that is left open.
  bool may_be_hidden = false;
  int heading_level = 0;
  /// How many list items it is inside.
  int depth = 0;
  /// Where a list item's text starts: the position of the line after the item, and the width of its marker.
  std::size_t item_end = 0;
  std::size_t item_indent = 0;

  [[nodiscard]] bool starts_item() const { return item_end != 0; }
  [[nodiscard]] bool is_blank() const { return trim(source).empty(); }
};

/// It starts like a list item with a box, whatever stands around it.
bool is_written_as_box(std::string_view line);
/// Without so many columns of its indentation.
std::string_view dedented(std::string_view line, std::size_t indent);

/// A Markdown file, line by line. The lines point into it, so it stays where it is.
class Markdown {
 public:
  explicit Markdown(const SourceFile& file);
  Markdown(const Markdown&) = delete;
  Markdown& operator=(const Markdown&) = delete;
  Markdown(Markdown&&) = delete;
  Markdown& operator=(Markdown&&) = delete;
  ~Markdown() = default;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] const FrontMatter& front_matter() const { return front_matter_; }
  /// "tasks/03-cli.md:4" for position 3.
  [[nodiscard]] std::string origin(std::size_t line) const { return cat(path_, ':', line + 1); }

 private:
  class Marker;

  std::string path_;
  std::string source_;
  /// The source with comments blanked out, byte for byte.
  std::string visible_;
  FrontMatter front_matter_;
  std::vector<Line> lines_;
};

}  // namespace afk
