#include "app/session_files.hpp"

#include "common/codec.hpp"
#include "launch/crew.hpp"

namespace afk {
namespace {

constexpr const char* provisions_file = "environment.json";
constexpr const char* contact_file = "contact.json";

void erase(const Path& file) {
  std::error_code already_gone;
  fs::remove(file, already_gone);
}

}  // namespace

std::string claim_session_id(const Places& places, Time now, Duration utc_offset) {
  fs::create_directories(places.session(""));
  const auto stamp = format_time(now, "%Y%m%d-%H%M%S", utc_offset);
  auto id = stamp;
  for (int twin = 2; !fs::create_directory(places.session(id)); ++twin) id = cat(stamp, twin < 10 ? "-0" : "-", twin);
  return id;
}

void save_provisions(const Places& places, const std::string& session, const Provisions& provisions) {
  replace_file(places.session(session) / provisions_file, to_text(provisions));
}

Provisions load_provisions(const Places& places, const std::string& session) {
  return from_text<Provisions>(read_file(places.session(session) / provisions_file));
}

void save_contact(const Places& places, const std::string& session, const Contact& contact) {
  if (!contact.user.has_telegram() && contact.environment.empty()) return;
  replace_file(places.session(session) / contact_file, to_text(contact));
}

Contact load_contact(const Places& places, const std::string& session) {
  return decode<Contact>(
      parse_json(read_file_if_any(places.session(session) / contact_file).value_or("")).value_or(Json::object()));
}

void erase_provisions(const Places& places, const std::string& session) {
  erase(places.session(session) / provisions_file);
}
void erase_contact(const Places& places, const std::string& session) { erase(places.session(session) / contact_file); }

void remove_worktrees(const Places& places, const std::string& session) {
  remove_tree(seed_folder(places, session));
  remove_slots(worktrees_folder(places, session));
}

Strings untidy_sessions(const Places& places) {
  Strings ids;
  std::error_code none_yet;
  for (const auto& folder : fs::directory_iterator(places.session(""), none_yet)) {
    const auto id = folder.path().filename().string();
    const auto has = [&](const Path& name) { return fs::exists(folder.path() / name); };
    if (has(provisions_file) || has(contact_file) || has(worktrees_folder(places, id))) ids.push_back(id);
  }
  return ids;
}

Path worktrees_folder(const Places& places, const std::string& session) {
  return places.session(session) / "worktrees";
}

}  // namespace afk
