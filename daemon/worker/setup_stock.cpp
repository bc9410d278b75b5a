#include "worker/setup_stock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "common/error.hpp"

namespace afk {
namespace {

constexpr const char* stock_archive = "files.tar";
constexpr const char* stock_inputs = "inputs";
constexpr const char* stock_names = "names";
/// Written last, so that it marks a stock that is whole.
constexpr const char* stock_place = "place";

/// Whether a tracked path is one that the set-up makes, or lies in one.
bool tracks_any_of(const CellGit& git, const std::string& names) {
  std::set<std::string> made;
  for (const auto& name : split(names, nul)) made.insert(name.substr(2, name.size() - (name.ends_with('/') ? 3 : 2)));
  for (auto path : split(git.run({"ls-files", "-z"}), nul)) {
    for (; !made.contains(path) && path.contains('/');) path.resize(path.rfind('/'));
    if (made.contains(path)) return true;
  }
  return false;
}

}  // namespace

SetupStock::SetupStock(const Job& job) : job_(job), slot_{job.slot} {
  if (job.sandbox && !job.setup_inputs.empty())
    place_ = read_file_if_any(slot_.setup_stock() / stock_place).value_or("");
}

void SetupStock::extend(std::vector<Mount>& mounts) const {
  if (!place_.empty() && place_ != slot_.tree()) mounts.push_back({place_, Access::writable, slot_.tree()});
}

std::string SetupStock::list_inputs(Cell& cell) const {
  auto git = CellGit::in(cell, job_, slot_.tree());
  git.environment.erase("GIT_LITERAL_PATHSPECS");
  Strings arguments{"ls-files", "--stage", "-z", "--"};
  for (auto glob : job_.setup_inputs) {
    while (glob.ends_with('/')) glob.pop_back();
    arguments.insert(arguments.end(), {":(glob)" + glob, cat(":(glob)", glob, "/**")});
  }
  return git.run(arguments);
}

bool SetupStock::restore(Cell& cell) const {
  if (place_.empty() || job_.stocks_setup || list_inputs(cell) != read_file(slot_.setup_stock() / stock_inputs))
    return false;
  // Only the command itself can say whether it would overwrite such a file.
  if (tracks_any_of(CellGit::in(cell, job_, slot_.tree()), read_file(slot_.setup_stock() / stock_names))) return false;
  const auto archive = open_file(slot_.setup_stock() / stock_archive, O_RDONLY);
  // Only tar, and no code from the commit, ever holds its descriptor.
  const auto unpacked = cell.run({.argv = {"tar", "-x", "-p", "-o", "-f", "-"},
                                  .environment = job_.environment,
                                  .folder = slot_.tree(),
                                  .input_fd = archive.get()},
                                 true);
  return unpacked.status == 0;
}

bool SetupStock::is_wanted(Cell& cell) {
  if (!job_.stocks_setup || job_.setup_inputs.empty() || !place_.empty()) return false;
  inputs_ = list_inputs(cell);
  return true;
}

void SetupStock::keep(Cell& cell) const {
  if (!job_.sandbox) fail("with no sandbox, an agent could write to what is kept");
  if (inputs_.empty()) fail("no committed file matches SETUP_INPUTS");
  const auto git = CellGit::in(cell, job_, slot_.tree());
  if (const auto changed = git.run({"diff", "--name-only", "--no-ext-diff", job_.commit}); !changed.empty())
    fail("it changed ", one_line(changed), ", which the commit has");
  if (fs::exists(slot_.tree() / ".gitmodules")) fail("what it makes in submodules would be missing");
  // So that no name passes for an option.
  std::string names;
  for (const auto& name : split(git.run({"ls-files", "-z", "--others", "--directory"}), nul))
    names += cat("./", name, '\0');
  if (names.empty()) fail("it made nothing in the worktree");

  const auto folder = slot_.setup_stock();
  fs::create_directories(folder);
  const auto archive = open_file(folder / stock_archive, O_WRONLY | O_CREAT | O_TRUNC);
  const auto packed = cell.run({.argv = {"tar", "-c", "-f", "-", "--null", "-T", "-"},
                                .environment = job_.environment,
                                .folder = slot_.tree(),
                                .input = names,
                                .output_fd = archive.get()},
                               true);
  if (packed.status != 0 || fsync(archive.get()) != 0) {
    fs::remove(folder / stock_archive);
    fail("its files cannot be stored: ", one_line(packed.err));
  }
  replace_file(folder / stock_inputs, inputs_);
  replace_file(folder / stock_names, names);
  replace_file(folder / stock_place, slot_.tree().native());
}

}  // namespace afk
