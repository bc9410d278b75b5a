#include "worker/worktree.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>

#include "common/error.hpp"
#include "common/folder.hpp"
#include "worker/layout.hpp"
#include "worker/scrub.hpp"

namespace afk {
namespace {

std::string quoted(std::string_view text) {
  return cat('"', replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n"), '"');
}

/// The tree itself stays: it may be a mount point.
void start_over(const Job& job) {
  const Slot slot{job.slot};
  Manifest().scrub(slot.tree(), [](int folder, const std::string& name) { remove_entry(folder, name); });
  write_git_directory(slot.tree(), job.repository, job.commit, job.branch);
}

/// Only files that are older than an index are trusted, by a scrub and by git.
void stamp_afresh(const Path& index) {
  // Linux gives a file whose time has just been read a finer one.
  std::ignore = fs::last_write_time(index);
  utimensat(AT_FDCWD, index.c_str(), nullptr, 0);
}

CellGit interruptible_git(Cell& cell, const Job& job, const Path& folder) {
  auto git = CellGit::in(cell, job, folder);
  git.interruptible = true;
  return git;
}

/// Nothing for an index that is missing or not whole.
std::optional<std::string> attribute_files(const Slot& slot) {
  const auto manifest = Manifest::read(open_beneath(slot.tree(), ".git/index"));
  return manifest ? std::optional(manifest->attribute_files()) : std::nullopt;
}

void read_tree(const CellGit& git, const std::string& commit) { git.run({"read-tree", "--reset", "-u", commit}); }

/// Those whose commit the vault lacks stay empty, as they are in a checkout that has not initialised them.
void fill_submodules(const Job& job, const CellGit& outer) {  // NOLINT(misc-no-recursion): as deep as they nest
  for (const auto& entry : split(outer.run({"ls-files", "--stage", "-z"}), nul)) {
    if (!entry.starts_with("160000 ")) continue;
    const auto commit = split(entry, " ").at(1);
    if (outer.attempt({"cat-file", "-e", commit}).status != 0) continue;
    const auto inner = interruptible_git(outer.cell, job, outer.folder / entry.substr(entry.find('\t') + 1));
    write_git_directory(inner.folder, job.repository, commit, "");
    read_tree(inner, commit);
    fill_submodules(job, inner);
  }
}

}  // namespace

CellGit CellGit::in(Cell& cell, const Job& job, const Path& folder) {
  CellGit git{cell, folder, job.environment};
  git.environment["GIT_DIR"] = folder / ".git";
  git.environment["GIT_WORK_TREE"] = folder;
  git.environment["GIT_CONFIG_GLOBAL"] = "/dev/null";
  git.environment["GIT_CONFIG_NOSYSTEM"] = "1";
  git.environment["GIT_LITERAL_PATHSPECS"] = "1";
  git.environment["GIT_NO_REPLACE_OBJECTS"] = "1";
  git.environment["LC_ALL"] = "C";
  return git;
}

void CellGit::insist_on(const Repository& repository, const Path& scratch) {
  auto settings = repository.config;
  for (const auto& [key, text] :
       Variables{{"core.excludesFile", repository.excludes}, {"core.attributesFile", repository.attributes}}) {
    settings[key] = text.empty() ? "/dev/null" : scratch / key;
    if (text.empty()) continue;
    remove_tree(settings[key]);
    write_file(settings[key], text);
  }
  int count = 0;
  for (const auto& [key, value] : settings) {
    environment[cat("GIT_CONFIG_KEY_", count)] = key;
    environment[cat("GIT_CONFIG_VALUE_", count++)] = value;
  }
  environment["GIT_CONFIG_COUNT"] = std::to_string(count);
  environment["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = quoted(std::string_view(repository.vault + "/objects"));
}

Output CellGit::attempt(const Strings& arguments, std::string input, int output_fd) const {
  Strings argv{"git"};
  for (const auto* setting : {"core.fsmonitor=false", "core.hooksPath=/dev/null", "core.sparseCheckout=false"})
    argv.insert(argv.end(), {"-c", setting});
  argv.append_range(arguments);
  return cell.run(
      {.argv = argv, .environment = environment, .folder = folder, .input = std::move(input), .output_fd = output_fd},
      interruptible);
}

std::string CellGit::run(const Strings& arguments, std::string input, int output_fd) const {
  auto output = attempt(arguments, std::move(input), output_fd);
  if (output.status != 0) fail("git ", arguments.front(), " failed in the worktree: ", one_line(output.err, 400));
  if (output.out.ends_with('\n')) output.out.pop_back();
  return std::move(output.out);
}

Remains scrub_worktree(const Job& job, Bin& bin) {
  const Slot slot{job.slot};
  const auto manifest = Manifest::read(open_beneath(slot.root, slot.index().filename()));
  const Manifest::Remover discard = [&](int folder, const std::string& name) { bin.take(folder, name); };
  const bool is_whole = manifest ? manifest->scrub(slot.tree(), discard) : Manifest().scrub(slot.tree(), discard);
  if (!manifest) return Remains::nothing;
  return is_whole ? Remains::whole : Remains::part;
}

void renew_git_directory(const Job& job, Remains left) {
  const Slot slot{job.slot};
  write_git_directory(slot.tree(), job.repository, job.commit, job.branch);
  if (left == Remains::nothing) return;
  // Git reads every file that is from the same second as the index, and the scrub has vouched for them all.
  stamp_afresh(slot.index());
  // Moved, so that a checkout which is cut off leaves no record and the next one starts over.
  fs::rename(slot.index(), slot.tree() / ".git/index");
}

void check_out(const Job& job, Cell& cell, Remains left) {
  const Slot slot{job.slot};
  const auto index = slot.tree() / ".git/index";
  const auto git = interruptible_git(cell, job, slot.tree());
  if (left != Remains::whole || read_file_if_any(slot.commit()) != job.commit) {
    const auto attributes_before = attribute_files(slot);
    // A merge looks only at the files that differ, where a reset looks at all.
    if (left != Remains::whole || git.attempt({"read-tree", "-m", "-u", job.commit}).status != 0)
      read_tree(git, job.commit);
    if (attributes_before && attributes_before != attribute_files(slot)) {
      start_over(job);
      read_tree(git, job.commit);
    }
    // In place: ext4 flushes a file that is truncated and written again.
    if (!write_all(open_file(slot.commit(), O_WRONLY | O_CREAT).get(), job.commit))
      fail_with_errno(slot.commit().string());
  }
  // Nothing has run since git wrote the files.
  stamp_afresh(index);
  copy_index(index, slot.index());
  if (fs::exists(slot.checkout_size())) return;
  if (const auto manifest = Manifest::read(open_file(slot.index(), O_RDONLY)))
    write_file(slot.checkout_size(), cat(manifest->bytes_on_disk()));
}

void add_untracked(const Job& job, Cell& cell) {
  const Slot slot{job.slot};
  const auto git = interruptible_git(cell, job, slot.tree());
  if (fs::exists(slot.tree() / ".gitmodules")) fill_submodules(job, git);
  if (job.seed.empty()) return;
  const auto copied = cell.run({.argv = {"cp", "-RP", "--remove-destination", job.seed + "/.", "."},
                                .environment = job.environment,
                                .folder = slot.tree()},
                               true);
  if (copied.status != 0) fail("cannot copy the SEED_GLOBS files: ", one_line(copied.err));
  // Where the commit has a file of the same name, the commit wins.
  read_tree(git, job.commit);
}

void write_git_directory(const Path& folder, const Repository& repository, const std::string& commit,
                         const std::string& branch) {
  auto settings = repository.config;
  settings.insert({{"core.repositoryformatversion", "0"},
                   {"core.logallrefupdates", "true"},
                   {"core.fsync", "none"},
                   {"index.version", "2"},
                   {"checkout.workers", "2"},
                   {"gc.auto", "0"},
                   {"maintenance.auto", "false"}});
  Variables files{{"config", git_settings(settings)},
                  {"objects/info/alternates", repository.vault + "/objects\n"},
                  {"refs/", ""},
                  {"HEAD", branch.empty() ? commit + '\n' : cat("ref: refs/heads/", branch, '\n')}};
  if (!branch.empty()) {
    files["packed-refs"] = cat(commit, " refs/heads/", branch, '\n');
    // The first commit would make these, and the next job remove them.
    const auto above = cat("refs/heads/", folder_of(branch));
    files.insert({{above, ""}, {"logs/" + above, ""}});
  }
  if (!repository.excludes.empty()) files["info/exclude"] = repository.excludes;
  if (!repository.attributes.empty()) files["info/attributes"] = repository.attributes;
  if (const auto shallow = read_file_if_any(Path(repository.vault) / "shallow")) files["shallow"] = *shallow;
  lay_out(folder / ".git", files);
}

void copy_index(const Path& from, const Path& to) {
  const auto source = open_file(from, O_RDONLY | O_NOFOLLOW);
  remove_tree(to);
  const auto copy = open_file(to, O_WRONLY | O_CREAT | O_EXCL);
  struct stat status{};
  if (fstat(source.get(), &status) != 0 || !write_all(copy.get(), read_all(source.get()))) fail_with_errno(to.string());
  const std::array times{status.st_atim, status.st_mtim};
  futimens(copy.get(), times.data());
}

std::string git_settings(const Variables& settings) {
  std::string text;
  for (const auto& [key, value] : settings) {
    const auto first = key.find('.');
    const auto last = key.rfind('.');
    const auto subsection =
        first == last ? "" : cat(' ', quoted(std::string_view(key).substr(first + 1, last - first - 1)));
    text += cat('[', key.substr(0, first), subsection, "]\n\t", key.substr(last + 1), " = ",
                quoted(std::string_view(value)), '\n');
  }
  return text;
}

}  // namespace afk
