#pragma once

#include "agents/meter.hpp"
#include "proto/framing.hpp"

namespace afk {

constexpr std::size_t longest_event = std::size_t{32} << 20U;

/// Why a provider did not serve.
enum class Trouble : std::uint8_t { usage_limit, no_credit, login, rate_limit, overload, unreachable };

/// Nothing for an HTTP status that blames the request.
std::optional<Trouble> trouble_of_status(std::int64_t status);
/// Whether the text holds one of the phrases, which are in lower case. Only for the message of a typed error: an
/// agent's own words may be about anything.
bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases);

/// Lines for the log.
std::string describe_call(std::string_view tool, const Json& input);
std::string describe_output(std::string_view output);

/// Follows a program that prints one JSON event a line.
class EventReader : public AgentReader {
 public:
  std::string feed(std::string_view bytes) final;
  [[nodiscard]] bool has_finished() const final { return has_finished_; }
  [[nodiscard]] Usage usage_so_far() const final { return seen_.usage; }
  Observation conclude(std::optional<int> exit_status) final;

 protected:
  /// `vendor` names its provider in messages.
  EventReader(const Agent& agent, std::string_view vendor) : agent_(agent), vendor_(vendor) {}

  /// Returns what a person should read of it. One that is not known is passed over.
  virtual std::string take(const Json& event) = 0;
  /// Unless this says otherwise, the run has failed.
  virtual void judge(std::optional<int> exit_status) = 0;

  /// Returns a line for the log.
  std::string note_session(const std::string& id);
  void note_allowance(double percent, double resets_at_seconds);

  void succeed(std::string_view final_message);
  void stopped(std::string_view reason, std::optional<int> exit_status);
  void ended_without_result(std::optional<int> exit_status);
  /// With no `trouble` on the provider's side, it is the work that failed.
  void request_failed(std::optional<Trouble> trouble, std::string_view message);

  Observation seen_;
  bool has_finished_ = false;

 private:
  const Agent& agent_;
  std::string_view vendor_;
  LineBuffer lines_{longest_event};
};

}  // namespace afk
