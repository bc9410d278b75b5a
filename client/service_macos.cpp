// Compiled by the lint step, and never yet run.

#include <unistd.h>

#include "client/service_manager.hpp"

namespace afk {
namespace {

constexpr std::string_view property_list =
#include "afkd.plist.in.inc"
    ;

}  // namespace

ServiceManager service_manager(const Variables& environment, Variables values) {
  for (auto& [name, value] : values)
    value = replace_all(replace_all(replace_all(value, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  const auto file = Path(environment.at("HOME")) / "Library/LaunchAgents/afkd.plist";
  const auto domain = cat("gui/", getuid());
  return {.files = {{file, fill_in(property_list, values)}},
          .probe = {"launchctl", "print", domain},
          .start = {{"launchctl", "bootstrap", domain, file}},
          .stop = {{"launchctl", "bootout", domain + "/afkd"}},
          .advice = "It runs while you are logged in."};
}

}  // namespace afk
