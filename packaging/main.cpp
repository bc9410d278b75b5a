#include <unistd.h>

#include "common/error.hpp"
#include "common/file.hpp"
#include "documents.hpp"

namespace afk {
namespace {

void write_documents(const Path& folder) {
  write_file(folder / "afkctl.bash", bash_completion());
  write_file(folder / "_afkctl", zsh_completion());
  write_file(folder / "afkctl.fish", fish_completion());
  write_file(folder / "commands.md", commands_markdown());
  write_file(folder / "man1/afkctl.1", manual_of_afkctl());
  write_file(folder / "man1/afkd.1", manual_of_afkd());
  for (const auto& method : methods()) write_file(folder / cat("man1/afkctl-", method.name, ".1"), manual_of(method));
}

}  // namespace
}  // namespace afk

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only running out of memory escapes
  const auto written = afk::capture([&] {
    if (argc != 2) afk::refuse("usage: afk-manual FOLDER");
    afk::write_documents(argv[1]);
  });
  if (!written) std::ignore = afk::write_all(STDERR_FILENO, afk::cat(written.error().what(), '\n'));
  return written ? 0 : 1;
}
