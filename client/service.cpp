#include "client/service.hpp"

#include <unistd.h>

#include "client/arguments.hpp"
#include "client/connect.hpp"
#include "client/conversation.hpp"
#include "client/service_manager.hpp"
#include "common/error.hpp"
#include "common/process.hpp"

namespace afk {
namespace {

void say(const std::string& line) { print_plainly(STDOUT_FILENO, printable(line) + '\n'); }

ServiceManager manager_for(const Variables& environment) {
  if (!Path(value_of(environment, "HOME")).is_absolute()) refuse("HOME is not set, so the service has no place to go.");
  const auto places = own_places();
  const Variables values{{"PROGRAM", own_folder() / "afkd"},
                         {"STATE", places.state},
                         {"SOCKET", places.socket},
                         {"SEARCH_PATH", value_of(environment, "PATH")}};
  for (const auto& [name, value] : values) {
    if (value != printable(value) || value.contains('\n'))
      refuse('"', one_line(value), "\" holds a control character, which a service file cannot.");
  }
  return service_manager(environment, values);
}

class Installer {
 public:
  explicit Installer(bool is_dry) : is_dry_(is_dry) {}

  void install() const {
    require_manager();
    // A daemon that is running holds the socket. Its sessions resume under the service.
    if (is_installed()) std::ignore = capture([&] { run_all(manager_.stop); });
    if (!is_dry_) {
      converse(method_named("shutdown"), Json::object());
      own_places().create();
    }
    for (const auto& [path, text] : manager_.files) {
      if (!is_dry_) write_file(path, text);
      say(is_dry_ ? cat("Would write ", path.string(), ":\n\n", text) : cat("Wrote ", path.string()));
    }
    run_all(manager_.start);
    if (!is_dry_) say(cat("afkd now runs as a service. ", manager_.advice));
  }

  void uninstall() const {
    if (!is_installed()) return say("The service is not installed.");
    if (const auto stopped = capture([&] { run_all(manager_.stop); }); !stopped) say(stopped.error().what());
    for (const auto& [path, text] : manager_.files) {
      if (!is_dry_) fs::remove(path);
      say(cat(is_dry_ ? "Would remove " : "Removed ", path.string()));
    }
    if (!is_dry_) say("afkctl now starts the daemon when it needs one, and active sessions then resume.");
  }

 private:
  [[nodiscard]] bool is_installed() const {
    return std::ranges::any_of(manager_.files, [](const auto& file) { return fs::exists(file.first); });
  }

  void require_manager() const {
    if (is_dry_) return;
    if (const auto reached = capture([&] { run_one(manager_.probe); }); !reached) {
      refuse("no service manager answers, so nothing was changed: ", reached.error().what(),
             "\nafkd needs none: afkctl starts the daemon by itself.");
    }
  }

  void run_one(const Strings& argv) const {
    const auto output = run({.argv = argv, .environment = environment_, .limit = 2min});
    if (output.status != 0) fail('`', join(argv, " "), "` failed: ", one_line(output.err, 400));
  }

  void run_all(const std::vector<Strings>& commands) const {
    for (const auto& argv : commands) {
      if (!is_dry_) run_one(argv);
      say(cat(is_dry_ ? "Would run " : "Ran ", join(argv, " ")));
    }
  }

  bool is_dry_;
  Variables environment_ = own_environment();
  ServiceManager manager_ = manager_for(environment_);
};

}  // namespace

std::string fill_in(std::string_view text, const Variables& values) {
  std::string filled;
  for (auto at = text.find('@'); at != std::string_view::npos; at = text.find('@')) {
    const auto value = values.find(cat(text.substr(at + 1, text.find('@', at + 1) - at - 1)));
    filled += cat(text.substr(0, at), value == values.end() ? "@" : value->second);
    text.remove_prefix(std::min(text.size(), at + (value == values.end() ? 1 : value->first.size() + 2)));
  }
  return cat(filled, text);
}

int manage_service(const Json& params) {
  const auto action = text_at(params, "action");
  if (action != "install" && action != "uninstall")
    refuse("service takes install or uninstall, and not \"", one_line(action, 40), "\".");
  const Installer installer(is_true(params, "dry-run"));
  action == "install" ? installer.install() : installer.uninstall();
  return 0;
}

}  // namespace afk
