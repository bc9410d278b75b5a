#pragma once

#include "common/json.hpp"

namespace afk {

/// Keeps a panel below what has been printed to the terminal.
///
/// The cursor rests above the panel, so one erase removes it however a resize has rewrapped its lines. No terminal mode
/// stays changed, and so nothing needs restoring when the program is killed.
class Screen {
 public:
  /// Whether standard output is a terminal that can move its cursor.
  static bool is_available();

  void set_view(Json view);
  /// Draws the latest view, if there is one, at the terminal's present size.
  void draw();
  /// Must come before anything else is printed.
  static void erase();
  /// Each line, cut to the terminal's width.
  static std::string fitted(std::string_view lines);
  /// From now on Ctrl-C says that the session goes on.
  static void explain_interrupts();

 private:
  Json view_ = Json::object();
};

}  // namespace afk
