#include "app/opening/checkout_paths.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "launch/environment.hpp"

namespace afk {

CheckoutPaths::CheckoutPaths(Path project, const Settings& settings, const Variables& caller)
    : project_(std::move(project)), is_hidden_(settings.sandbox), variables_(attempt_environment(caller, settings)) {
  const auto home = value_of(caller, "HOME");
  for (const auto& folders : {settings.sandbox_readable, settings.sandbox_writable, split(variables_["PATH"], ":")}) {
    for (const auto& folder : folders) {
      const auto path = (project_ / (folder.starts_with("~/") ? home + folder.substr(1) : folder)).lexically_normal();
      if (!is_within(project_, path)) opened_.push_back(path);
    }
  }
}

std::string CheckoutPaths::spelled_out(std::string_view command) const {
  static const RE2 piece(R"((?s)["'\\]|\$\{?(\w+)\}?|(~)|(.[^"'\\$~]*))", RE2::Latin1);
  std::string text;
  re2::StringPiece rest(command);
  for (std::string name, tilde, plain; RE2::Consume(&rest, piece, &name, &tilde, &plain);) {
    if (!tilde.empty()) name = "HOME";
    text += name.empty() ? plain : variables_.contains(name) ? variables_.at(name) : "unknown";
  }
  return text;
}

std::optional<Path> CheckoutPaths::first_in(std::string_view command) const {
  static const RE2 before_a_path(R"((?:^|[\s=:;,(<>@]|\s-\w)/)", RE2::Latin1);
  constexpr std::string_view ends = " \t\n:;,&|)<>";
  const auto text = spelled_out(command);
  const auto& project = project_.native();
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, before_a_path);) {
    const auto start = std::string_view(text).substr(text.size() - rest.size() - 1);
    // The checkout's own name may have spaces.
    const auto path = Path(start.substr(0, start.find_first_of(ends, start.starts_with(project) ? project.size() : 0)));
    // Not to its end: a link in the checkout, such as a virtual environment's python, may lead out of it again.
    Path above;
    const auto normal = path.lexically_normal();
    std::error_code unreadable;
    const auto reaches_checkout = [&](const Path& name) { return fs::equivalent(above /= name, project_, unreadable); };
    if (!std::ranges::any_of(normal, reaches_checkout)) continue;
    const auto inside = (project_ / normal.lexically_relative(above)).lexically_normal();
    if (std::ranges::none_of(opened_, [&](const Path& folder) { return is_within(inside, folder); })) return path;
  }
  return std::nullopt;
}

void CheckoutPaths::check_gate(std::string_view subject, std::string_view command, Strings& notices) const {
  const auto path = first_in(command);
  if (!path) return;
  const auto message =
      cat(subject, " names ", one_line(path->string()),
          is_hidden_ ? ", in your checkout, which the sandbox hides"
                     : ", so it would judge your checkout and not an agent's work",
          ". A gate starts in the worktree: use a relative path. Name a folder of tools in SANDBOX_READABLE.");
  if (!is_hidden_) refuse(message);
  notices.push_back(message);
}

}  // namespace afk
