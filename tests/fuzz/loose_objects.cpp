// What an agent may leave in its worktree's .git, which is read outside the sandbox.
#include <unistd.h>
#include <zlib.h>

#include <cstdlib>

#include "common/file.hpp"
#include "worker/plain_work.hpp"
#include "worker/slot.hpp"

namespace {

using namespace afk;

std::string deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string out(size, '\0');
  compress(reinterpret_cast<Bytef*>(out.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return out.substr(0, size);
}

/// The reader does not check hashes, so object N has the id NNN...
std::string id_of(int number) { return std::string(40, static_cast<char>('0' + number)); }

/// No fuzzer would guess an id, so single bytes stand for links to the objects.
std::string loose_object(std::string_view kind, std::string content) {
  for (int number = 0; number <= 6; ++number) {
    const auto link = kind == "tree" ? cat("100644 f", '\0', std::string(20, static_cast<char>(number * 0x11)))
                                     : cat("parent ", id_of(number), '\n');
    content = replace_all(content, std::string(1, static_cast<char>(0xF0 + number)), link);
  }
  return deflated(cat(kind, ' ', content.size(), '\0', content));
}

void put_file(const Path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path());
  write_file(path, bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const Slot slot{fs::temp_directory_path() / cat("afk-fuzz-", getpid())};
  const auto git = slot.tree() / ".git";
  auto parts = split({data, size}, "\xFF");
  parts.resize(6);
  put_file(git / "HEAD", "ref: refs/heads/work\n");
  put_file(git / "packed-refs", id_of(0) + " refs/heads/work\n");
  put_file(git / "refs/heads/work", id_of(size % 8 == 0 ? 0 : 1));
  put_file(slot.index(), std::string("DIRC\0\0\0\2\0\0\0", 11) + (parts[5].empty() ? std::string(1, '\0') : parts[5]));
  int number = 0;
  for (const auto& bytes :
       {loose_object("commit", cat("tree ", id_of(2), '\n', parts[1])), loose_object("tree", parts[0]),
        loose_object("commit", parts[2]), deflated(parts[3]), parts[4]}) {
    const auto id = id_of(++number);
    put_file(git / "objects" / id.substr(0, 2) / id.substr(2), bytes);
  }
  const auto work = read_plain_work({.slot = slot.root, .commit = id_of(0), .branch = "work"});
  fs::remove_all(slot.root);
  if (work && work->head != id_of(0) && (work->tree != id_of(2) || !work->pack.starts_with("PACK"))) std::abort();
  return 0;
}
