#pragma once

#include <cmark-gfm.h>

#include <memory>
#include <string_view>

namespace afk {

/// Owns a parsed CommonMark document.
class CmarkTree {
 public:
  explicit CmarkTree(std::string_view text)
      : root_(cmark_parse_document(text.data(), text.size(), CMARK_OPT_DEFAULT), cmark_node_free) {}

  /// Calls `visit(node, entering)` in document order, without recursion. Leaves are only entered.
  template <class Visit>
  void walk(Visit visit) const {
    const std::unique_ptr<cmark_iter, void (*)(cmark_iter*)> iterator(cmark_iter_new(root_.get()), cmark_iter_free);
    for (auto event = cmark_iter_next(iterator.get()); event != CMARK_EVENT_DONE;
         event = cmark_iter_next(iterator.get())) {
      visit(cmark_iter_get_node(iterator.get()), event == CMARK_EVENT_ENTER);
    }
  }

 private:
  std::unique_ptr<cmark_node, void (*)(cmark_node*)> root_;
};

}  // namespace afk
