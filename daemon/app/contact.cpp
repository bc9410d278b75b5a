#include "app/contact.hpp"

#include "common/error.hpp"
#include "git/origin.hpp"
#include "intake/user_settings.hpp"

namespace afk {

std::optional<Path> find_user_settings(const Path& project, const Variables& caller) {
  const Path home = value_of(caller, "HOME");
  const Path cwd = project / value_of(caller, "PWD");
  const auto named = [&](const char* variable) { return cwd / value_of(caller, variable); };
  for (const auto& file : {named("AFK_CONFIG"), named("GRACE_AFK_CONFIG"), project / ".grace-afk.json",
                           usual_user_settings(caller), home / ".grace/afk.json"}) {
    if (std::error_code unreadable; fs::is_regular_file(file, unreadable)) return file;
  }
  return std::nullopt;
}

Path usual_user_settings(const Variables& caller) {
  return Path(value_of(caller, "HOME")) / ".config/afkd/config.json";
}

Contact find_contact(const Charter& charter, const Variables& caller, Strings& notices) {
  Contact contact;
  contact.network = Network::from(caller);
  if (!charter.settings.notify_cmd.empty()) contact.environment = caller;
  contact.environment.erase(forge_token_variable);
  const auto file = find_user_settings(charter.project, caller);
  if (const Path named = value_of(caller, "AFK_CONFIG");
      !named.empty() && !fs::is_regular_file(Path(value_of(caller, "PWD")) / named))
    notices.push_back(cat("AFK_CONFIG names ", named.string(), ", which is not a file, and is passed over."));
  if (file && fs::file_size(*file) > std::size_t{1} << 20U) refuse(file->string(), " is larger than 1 MB.");
  if (file) contact.user = read_user_settings(*file, read_file(*file), notices);
  return contact;
}

}  // namespace afk
