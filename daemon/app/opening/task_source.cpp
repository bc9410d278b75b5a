#include "app/opening/task_source.hpp"

#include "common/error.hpp"
#include "git/digest.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

bool is_markdown(const Path& path) { return holds({".md", ".markdown"}, lower(path.extension().string())); }

SourceFile read_source_file(const Path& path, const std::string& as_typed) {
  if (!fs::is_regular_file(path)) refuse(as_typed, " is not a file that can be read.");
  // One byte more than is allowed, so that the reader can refuse it.
  auto bytes = capture([&] { return read_file(path, largest_source_file + 1); });
  if (!bytes) refuse(bytes.error().what());
  return {as_typed, std::move(*bytes)};
}

TaskList read_folder(const Path& folder, const std::string& as_typed) {
  std::vector<SourceFile> files;
  Strings passed_over;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto name = entry.path().filename().string();
    if (name.starts_with('.')) continue;
    if (is_markdown(name) && !entry.is_directory()) {
      files.push_back(read_source_file(entry.path(), Path(as_typed) / name));
    } else {
      passed_over.push_back(entry.is_directory() ? name + '/' : name);
    }
  }
  auto list = read_task_folder(as_typed, std::move(files));
  std::ranges::sort(passed_over);
  if (!passed_over.empty()) {
    list.notices.push_back(
        cat(as_typed, ": only its own Markdown files are tasks, so not ", list_some(passed_over, 5), '.'));
  }
  return list;
}

}  // namespace

std::vector<Task> read_task_source(const Request& request, Charter& charter) {
  auto path = request.cwd / request.source;
  if (!fs::exists(path)) path = request.project / request.source;
  if (request.source.empty() || !fs::exists(path)) {
    refuse('"', one_line(request.source), "\" does not exist. Name a folder of Markdown files, or one checklist.");
  }
  const auto real = fs::canonical(path);
  charter.source = is_within(real, request.project) ? real.lexically_relative(request.project) : real;
  auto list = fs::is_directory(real) ? read_folder(real, request.source)
                                     : read_task_file(read_source_file(real, request.source));
  std::ranges::move(list.notices, std::back_inserter(charter.notices));

  std::vector<Task> tasks;
  tasks.reserve(list.tasks.size() + 1);
  std::map<std::string, int> seen;
  for (auto& spec : list.tasks) {
    // A list may ask for the same thing twice.
    const auto hash = sha256(std::exchange(spec.identity, {}));
    tasks.push_back({{}, std::move(spec), cat(hash, '-', ++seen[hash])});
  }
  return tasks;
}

}  // namespace afk
