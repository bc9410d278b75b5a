#include "app/opening/checkout_paths.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "launch/environment.hpp"

namespace afk {

CheckoutPaths::CheckoutPaths(Path project, const Settings& settings, const Variables& caller)
    : project_(std::move(project)),
      git_(Git::in_checkout(project_, caller)),
      is_hidden_(settings.sandbox),
      variables_(attempt_environment(caller, settings)),
      search_path_(value_of(variables_, "PATH")) {
  // To mention $PATH is not to name its folders.
  variables_.erase("PATH");
  const auto home = value_of(caller, "HOME");
  for (const auto& folders : {settings.sandbox_readable, settings.sandbox_writable, split(search_path_, ":")}) {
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
    auto path = Path(start.substr(0, start.find_first_of(ends, start.starts_with(project) ? project.size() : 0)));
    // Not to its end: a link in the checkout, such as a virtual environment's python, may lead out of it again.
    Path above;
    const auto normal = path.lexically_normal();
    std::error_code unreadable;
    const auto reaches_checkout = [&](const Path& name) { return fs::equivalent(above /= name, project_, unreadable); };
    if (!std::ranges::any_of(normal, reaches_checkout)) continue;
    if (!is_excused((project_ / normal.lexically_relative(above)).lexically_normal())) return path;
  }
  return std::nullopt;
}

bool CheckoutPaths::is_excused(const Path& inside) const {
  if (std::ranges::none_of(opened_, [&](const Path& folder) { return is_within(inside, folder); })) return false;
  return is_hidden_ || git_.ask({"ls-files", "--recurse-submodules", "--", inside.string()}).value_or("").empty();
}

std::optional<Path> CheckoutPaths::first_program_in(std::string_view command) const {
  static const RE2 program(R"([;&|(\n]\s*(?:\w+=\S* +)*([\w./=-]+))");
  if (is_hidden_ || command.contains("PATH=")) return std::nullopt;
  const auto text = cat(';', command);
  re2::StringPiece rest(text);
  for (std::string name; RE2::FindAndConsume(&rest, program, &name);) {
    // bash has a `test` of its own.
    const auto found = name == "test" || name.contains('/') ? std::nullopt : find_program(name, search_path_);
    if (found && first_in(found->string())) return found;
  }
  return std::nullopt;
}

void CheckoutPaths::check_gate(std::string_view subject, std::string_view command, Strings& notices) const {
  auto path = first_in(command);
  if (!path) path = first_program_in(command);
  if (!path) return;
  const auto message = cat(
      subject, " names ", one_line(path->string()),
      is_hidden_ ? ", in your checkout, which the sandbox hides"
                 : ", so it would judge your checkout and not an agent's work",
      ". A gate starts in the worktree: use a relative path. Name a folder of untracked tools in SANDBOX_READABLE.");
  if (!is_hidden_) refuse(message);
  notices.push_back(message);
}

}  // namespace afk
