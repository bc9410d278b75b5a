#include <cstdlib>

#include "common/error.hpp"
#include "intake/task_list.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace afk;
  const std::string text(data, size);
  const auto as_a_list = capture([&] { return read_task_file({"list.md", text}); });
  const auto in_a_folder =
      capture([&] { return read_task_folder("tasks", {{"tasks/01-a.md", "# A"}, {"tasks/02-b.md", text}}); });
  const auto check = [](const Result<TaskList>& result) {
    // Any text is read, or refused with a reason; no other exception may come out.
    if (!result && result.error().code() != Exit::bad_input) std::abort();
  };
  check(as_a_list);
  check(in_a_folder);
  for (const auto* name : {"list.json", "list.jsonl", "list.yaml", "list.xml"}) {
    check(capture([&] { return read_task_file({name, text}); }));
  }
  return 0;
}
