#include "app/commands/commands.hpp"
#include "builtin/builtin.hpp"

namespace afk {

void command::pipeline(Daemon& /*daemon*/, const CallPtr& call) {
  const auto action = call->text("action");
  if (action != "show" && action != "prompt") refuse("the actions are show and prompt: afkctl pipeline show reviewed");
  const bool is_a_prompt = action == "prompt";
  Variables known;
  Strings names;
  for (const auto& [file, text] : builtin_files()) {
    if (!file.starts_with(is_a_prompt ? "prompts/" : "pipelines/")) continue;
    known[names.emplace_back(Path(file).stem())] = text;
  }
  const auto name = call->text("name");
  if (!known.contains(name)) {
    refuse(name.empty() ? "say which."
                        : cat("afkd has no ", is_a_prompt ? "prompt" : "pipeline", " \"", one_line(name, 60), "\"."),
           did_you_mean(name, names), " It has: ", join(names, ", "), '.');
  }
  call->reply({.text = known[name]});
}

}  // namespace afk
