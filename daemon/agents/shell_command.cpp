// AGENT_CMD: any shell command. Its standard output is its final message.

#include "agents/agent.hpp"
#include "model/settings.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_output = 16384;
constexpr int try_again_later = 75;

class CommandReader final : public AgentReader {
 public:
  std::string feed(std::string_view bytes) override {
    message_ += bytes;
    if (message_.size() > 2 * longest_output) message_ = keep_end(message_, longest_output);
    return std::string(bytes);
  }

  [[nodiscard]] bool has_finished() const override { return false; }

  Observation conclude(std::optional<int> exit_status) override {
    Observation seen{.ending = Ending::failed, .final_message = printable(message_)};
    if (!exit_status) return seen;
    seen.detail = cat("exit ", *exit_status);
    if (exit_status == 0) seen.ending = Ending::normal;
    if (exit_status == try_again_later) {
      seen.ending = Ending::provider_unavailable;
      seen.detail = "AGENT_CMD said that its provider is unavailable";
    }
    return seen;
  }

 private:
  std::string message_;
};

}  // namespace

const Agent& shell_command() {
  static const Agent agent{
      .name = command_agent,
      .how_to_install = "Correct AGENT_CMD, or put the program on PATH.",
      .command_line = [](const AgentOptions& options) { return Strings{"bash", "-c", options.command}; },
      .make_reader = [](const AgentOptions&) -> std::unique_ptr<AgentReader> {
        return std::make_unique<CommandReader>();
      },
  };
  return agent;
}

}  // namespace afk
