#include "app/users_file.hpp"

namespace afk {

void rewrite_users_file(const Path& path, std::string_view text) {
  const auto real = fs::weakly_canonical(path);
  const auto before = fs::status(real);
  fs::create_directories(real.parent_path());
  replace_file(real, text);
  if (fs::exists(before)) fs::permissions(real, before.permissions());
}

void remove_with_its_folder(const Path& path) {
  fs::remove(path);
  if (!fs::is_symlink(path.parent_path()) && fs::is_empty(path.parent_path())) fs::remove(path.parent_path());
}

}  // namespace afk
