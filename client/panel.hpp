#pragma once

#include "common/json.hpp"
#include "common/text.hpp"

namespace afk {

struct Canvas {
  std::size_t columns = 80;
  std::size_t rows = 24;
  bool has_colour = false;
};

/// Lays out the daemon's `view` notification. The lines fit the canvas.
Strings draw_panel(const Json& view, const Canvas& canvas);

}  // namespace afk
