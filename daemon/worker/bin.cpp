#include "worker/bin.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "common/error.hpp"
#include "common/folder.hpp"

namespace afk {

Bin::~Bin() {
  gives_up_ = !leash_.called_off().empty();
  if (emptying_.joinable()) emptying_.join();
}

void Bin::take(int parent, const std::string& name) {
  if (unlinkat(parent, name.c_str(), 0) == 0) return;
  fs::create_directory(folder_);
  // A folder that is not writable cannot be moved.
  if (renameat(parent, name.c_str(), AT_FDCWD, (folder_ / cat(++taken_)).c_str()) != 0) remove_entry(parent, name);
}

void Bin::start_emptying() {
  if (!fs::exists(folder_)) return;
  emptying_ = std::thread(
      [this] { std::ignore = capture([&] { remove_entry(AT_FDCWD, folder_, [&] { return gives_up_.load(); }); }); });
}

}  // namespace afk
