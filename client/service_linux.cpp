#include <sys/un.h>

#include "client/service_manager.hpp"
#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::string_view service_unit =
#include "afkd.service.in.inc"
    ;
constexpr std::string_view socket_unit =
#include "afkd.socket.in.inc"
    ;

}  // namespace

ServiceManager service_manager(const Variables& environment, Variables values) {
  const auto socket = values.at("SOCKET");
  if (socket.size() >= sizeof(sockaddr_un::sun_path))
    refuse(socket, " is too long a name for a socket of systemd's. Set AFKD_SOCKET to a shorter path.");
  for (auto& [name, value] : values)
    value = replace_all(replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""), "%", "%%");
  // ListenStream takes the rest of its line as it is, with no quoting.
  values["SOCKET_ADDRESS"] = replace_all(socket, "%", "%%");

  const Path settings = value_of(environment, "XDG_CONFIG_HOME");
  const auto folder = (settings.is_absolute() ? settings : Path(environment.at("HOME")) / ".config") / "systemd/user";
  return {.files = {{folder / "afkd.service", fill_in(service_unit, values)},
                    {folder / "afkd.socket", fill_in(socket_unit, values)}},
          .probe = {"systemctl", "--user", "show", "--property=Version"},
          .start = {{"systemctl", "--user", "daemon-reload"},
                    {"systemctl", "--user", "enable", "--now", "afkd.socket", "afkd.service"}},
          .stop = {{"systemctl", "--user", "disable", "--now", "afkd.socket", "afkd.service"}},
          .advice = "To keep it running after you log out:\n  loginctl enable-linger"};
}

}  // namespace afk
