#include "worker/bin.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "common/error.hpp"
#include "common/folder.hpp"
#include "common/text.hpp"

namespace afk {

Bin::~Bin() {
  gives_up_ = true;
  if (emptying_.joinable()) emptying_.join();
}

void Bin::take(int parent, const std::string& name) {
  if (unlinkat(parent, name.c_str(), 0) == 0) return;
  fs::create_directory(folder_);
  // It stays if it is not writable, or the last job's is still in that place, which keeps the bin from growing.
  if (renameat(parent, name.c_str(), AT_FDCWD, (folder_ / cat(++taken_)).c_str()) != 0) remove_entry(parent, name);
}

void Bin::start_emptying() {
  if (!fs::exists(folder_)) return;
  emptying_ = std::thread(
      [this] { std::ignore = capture([&] { remove_entry(AT_FDCWD, folder_, [&] { return gives_up_.load(); }); }); });
}

}  // namespace afk
