#include "client/screen.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "client/columns.hpp"
#include "client/panel.hpp"
#include "common/file.hpp"

namespace afk {
namespace {

constexpr std::string_view erase_below = "\r\x1b[J";

volatile std::sig_atomic_t is_drawn = 0;

std::string_view variable(const char* name) {
  const auto* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): one thread
  return value == nullptr ? "" : value;
}

void leave(int signal) {
  constexpr std::string_view text = "\nThe session goes on. Follow it with: afkctl wait   End it with: afkctl stop\n";
  if (is_drawn != 0) std::ignore = write(STDOUT_FILENO, erase_below.data(), erase_below.size());
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
  _exit(128 + signal);
}

/// The signal interrupts the wait for the daemon, and that is followed by a draw.
void wake_on_resize() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(SIGWINCH, &action, nullptr);
}

Canvas measure_terminal() {
  Canvas canvas{.has_colour = variable("NO_COLOR").empty()};
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0) {
    canvas.columns = size.ws_col;
    canvas.rows = size.ws_row;
  }
  return canvas;
}

/// A job in the background would draw over the shell's prompt.
bool is_in_background() {
  const auto foreground = tcgetpgrp(STDOUT_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

bool Screen::is_available() {
  return isatty(STDOUT_FILENO) != 0 && !variable("TERM").empty() && variable("TERM") != "dumb";
}

void Screen::explain_interrupts() { std::ignore = std::signal(SIGINT, leave); }

std::string Screen::fitted(std::string_view lines) {
  const auto columns = measure_terminal().columns - 1;
  std::string text;
  for (const auto line : lines_of(lines)) text += clip(line, columns) + '\n';
  return text;
}

void Screen::set_view(Json view) {
  if (view_.empty()) wake_on_resize();
  view_ = std::move(view);
}

void Screen::draw() {
  if (view_.empty()) return;
  if (is_in_background()) {
    is_drawn = 0;
    return;
  }
  auto canvas = measure_terminal();
  // One row is the cursor's, and on a tall terminal some are left to what was printed.
  canvas.rows -= 1 + canvas.rows / 6;
  const auto lines = draw_panel(view_, canvas);
  if (lines.empty()) return erase();
  // With wrapping off, a character that this terminal draws wider than expected cannot add a line.
  std::string bytes = "\x1b[?7l\r\x1b[K";
  for (const auto& line : lines) bytes += cat("\r\n\x1b[K", line);
  is_drawn = 1;
  std::ignore = write_all(STDOUT_FILENO, cat(bytes, "\x1b[J\x1b[", lines.size(), "A\r\x1b[?7h"));
}

void Screen::erase() {
  if (is_drawn != 0) std::ignore = write_all(STDOUT_FILENO, erase_below);
  is_drawn = 0;
}

}  // namespace afk
