#include "support/model_server.hpp"

namespace afk {

ClaudeWorld::ClaudeWorld() {
  const auto tools = source_folder() / "build/tools/node_modules/.bin";
  if (!fs::exists(tools / "claude")) fail("Claude Code is not in build/tools. Run ./dev test, which installs it.");
  settings.erase("AGENT_CMD");
  env["PATH"] = cat(tools.string(), ':', env["PATH"]);
  env.insert({{"ANTHROPIC_API_KEY", "dummy-api-key"},
              {"CLAUDE_CODE_MAX_RETRIES", "0"},
              {"CLAUDE_CODE_TMPDIR", root.path()},
              {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"},
              {"DISABLE_TELEMETRY", "1"},
              {"DISABLE_ERROR_REPORTING", "1"},
              {"DISABLE_AUTOUPDATER", "1"}});
}

void ClaudeWorld::model_says(const Json& steps) {
  server_ =
      std::make_unique<Child>(node_command("mock-model.mjs", {"--script", dump(steps), "--log", root / "requests"}));
  env["ANTHROPIC_BASE_URL"] = server_->announcement();
}

std::string ClaudeWorld::requests() const { return read_file_if_any(root / "requests").value_or(""); }

Command node_command(const std::string& script, const Strings& arguments) {
  Command command{.argv = {"node", source_folder() / "tests/tools" / script},
                  .environment = {{"PATH", value_of(own_environment(), "PATH")}}};
  command.argv.append_range(arguments);
  return command;
}

}  // namespace afk
