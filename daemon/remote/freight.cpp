#include "remote/freight.hpp"

#include <fcntl.h>

namespace afk {
namespace {

// Every lookup pays for each pack that a repository has.
constexpr std::uintmax_t smallest_pack_kept_whole = std::uintmax_t{256} << 10U;

std::string output_of(const Command& command) {
  auto output = run(command);
  if (output.status != 0) fail(command.argv[0], ' ', command.argv[1], " failed: ", one_line(output.err, 400));
  return std::move(output.out);
}

}  // namespace

Depot::Depot(Path folder, const Variables& environment)
    : folder_(std::move(folder)), search_path_(value_of(environment, "PATH")) {}

Command Depot::command(Strings argv, std::string input) const {
  return {.argv = std::move(argv),
          .environment = {{"PATH", search_path_},
                          {"GIT_DIR", folder_},
                          {"GIT_CONFIG_GLOBAL", "/dev/null"},
                          {"GIT_CONFIG_NOSYSTEM", "1"},
                          {"GIT_NO_REPLACE_OBJECTS", "1"}},
          .folder = folder_,
          .input = std::move(input)};
}

Strings Depot::those_here(const Strings& commits) const {
  if (commits.empty()) return {};
  return split(
      output_of(command({"git", "rev-list", "--no-walk", "--ignore-missing", "--stdin"}, join(commits, "\n") + '\n')),
      "\n");
}

Strings Depot::with_submodules(Strings commits) const {
  for (std::size_t next = 0; next < commits.size(); ++next) {
    if (run(command({"git", "cat-file", "-e", commits[next] + ":.gitmodules"})).status != 0) continue;
    Strings inner;
    const auto listing = output_of(command({"git", "ls-tree", "-r", commits[next]}));
    for (const auto entry : lines_of(listing)) {
      if (entry.starts_with("160000 ")) inner.push_back(split(entry, " \t").at(2));
    }
    for (auto& commit : those_here(inner)) {
      if (!holds(commits, commit)) commits.push_back(std::move(commit));
    }
  }
  return commits;
}

void Depot::pack(const Strings& tips, const Strings& known, const Path& file) const {
  auto revisions = join(tips, "\n") + '\n';
  for (const auto& commit : those_here(known)) revisions += cat('^', commit, '\n');
  // The vault of a partial clone lacks old files, at which pack-objects' own walk would stop.
  auto objects = output_of(command({"git", "rev-list", "--objects", "--missing=allow-any", "--stdin"}, revisions));
  auto packing = command({"git", "pack-objects", "--stdout", "--quiet", "--delta-base-offset"}, std::move(objects));
  const auto output = open_file(file, O_WRONLY | O_CREAT | O_TRUNC);
  packing.output_fd = output.get();
  output_of(packing);
}

void Depot::unpack(const Path& file, bool strict) const {
  auto unpacking = command(fs::file_size(file) < smallest_pack_kept_whole ? Strings{"git", "unpack-objects", "-q"}
                                                                          : Strings{"git", "index-pack", "--stdin"});
  if (strict) unpacking.argv.emplace_back("--strict");
  const auto input = open_file(file, O_RDONLY);
  unpacking.input_fd = input.get();
  output_of(unpacking);
}

Strings Depot::lfs_objects() const {
  const auto store = folder_ / "lfs/objects";
  Strings names;
  std::error_code none;
  for (const auto& entry : fs::recursive_directory_iterator(store, none)) {
    if (entry.is_regular_file() && !entry.path().has_extension())
      names.push_back(entry.path().lexically_relative(store));
  }
  return names;
}

void Depot::archive(const Path& folder, const Strings& names, const Path& file) const {
  output_of(command({"tar", "-cf", file, "-C", folder, "-T", "-"}, join(names, "\n") + '\n'));
}

void Depot::extract(const Path& file, const Path& folder) const {
  fs::create_directories(folder);
  output_of(command({"tar", "-xof", file, "-C", folder}));
}

}  // namespace afk
