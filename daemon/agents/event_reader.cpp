#include "agents/event_reader.hpp"

#include <algorithm>
#include <cctype>

namespace afk {
namespace {

constexpr std::size_t longest_message = 16384;

std::string exit_words(std::optional<int> status) { return status.value_or(0) == 0 ? "" : cat(", exit ", *status); }

/// It ends up in an argument list, and in a command for a person to type.
bool is_plain_id(const std::string& id) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  return !id.empty() && id.size() <= 100 && !id.starts_with('-') && std::ranges::all_of(id, is_plain);
}

}  // namespace

std::optional<Trouble> trouble_of_status(std::int64_t status) {
  if (status == 401) return Trouble::login;
  if (status == 402) return Trouble::no_credit;
  if (status == 408) return Trouble::unreachable;
  if (status == 429) return Trouble::rate_limit;
  return status >= 500 ? std::optional(Trouble::overload) : std::nullopt;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  const auto plain = lower(text);
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return plain.contains(phrase); });
}

std::string describe_call(std::string_view tool, const Json& input) {
  for (const auto* key : {"command", "file_path", "filePath", "path", "pattern", "url", "query", "description"}) {
    if (const auto value = text_at(input, key); !value.empty())
      return cat("> ", tool, ": ", shorten(value, 2000), '\n');
  }
  return cat("> ", tool, '\n');
}

std::string describe_output(std::string_view output) {
  return output.empty() ? "" : cat("  ", replace_all(trim(keep_end(output, 2000)), "\n", "\n  "), '\n');
}

std::string EventReader::feed(std::string_view bytes) {
  std::string readable;
  lines_.feed(bytes);
  while (const auto line = lines_.next()) {
    const auto event = parse_json(*line);
    readable += event ? take(*event) : *line + '\n';
  }
  return readable;
}

Observation EventReader::conclude(std::optional<int> exit_status) {
  feed("\n");
  seen_.ending = Ending::failed;
  judge(exit_status);
  return seen_;
}

std::string EventReader::note_session(const std::string& id) {
  auto& usage = seen_.usage;
  if (!is_plain_id(id) || id == usage.agent_session) return "";
  usage.agent_session = id;
  return cat('[', usage.model, usage.model.empty() ? "" : ", ", "session ", id, "]\n");
}

void EventReader::note_allowance(double percent, double resets_at_seconds) {
  auto& readings = seen_.usage.allowance;
  readings.resize(std::min<std::size_t>(readings.size(), 1));
  readings.push_back({std::clamp(percent, 0.0, 1000.0), time_from_seconds(resets_at_seconds)});
}

void EventReader::succeed(std::string_view final_message) {
  seen_.ending = Ending::normal;
  seen_.final_message = keep_end(final_message, longest_message);
}

void EventReader::stopped(std::string_view reason, std::optional<int> exit_status) {
  seen_.detail = cat(agent_.name, " stopped: ", one_line(reason), exit_words(exit_status));
}

void EventReader::ended_without_result(std::optional<int> exit_status) {
  // It could not even start: a bad option, or a broken installation.
  if (seen_.usage.agent_session.empty() && exit_status) seen_.ending = Ending::broken;
  seen_.detail = cat(agent_.name, " ended with no result", exit_words(exit_status));
}

void EventReader::request_failed(std::optional<Trouble> trouble, std::string_view message) {
  if (!trouble) {
    seen_.detail = cat(vendor_, " refused the request: ", one_line(message));
    return;
  }
  seen_.ending = Ending::provider_unavailable;
  seen_.needs_owner = trouble == Trouble::login || trouble == Trouble::no_credit;
  switch (*trouble) {
    case Trouble::usage_limit:
      seen_.detail = cat(vendor_, "'s usage limit is reached");
      break;
    case Trouble::no_credit:
      seen_.detail = cat(vendor_, "'s account has no credit");
      break;
    case Trouble::login:
      seen_.detail =
          cat(vendor_, " refused the login or key; run `", agent_.how_to_log_in, "` to log in, then afkctl resume");
      break;
    case Trouble::rate_limit:
      seen_.detail = cat(vendor_, "'s rate limit is reached");
      break;
    case Trouble::overload:
      seen_.detail = cat(vendor_, " is overloaded or down");
      break;
    case Trouble::unreachable:
      seen_.detail = cat(vendor_, " cannot be reached");
      break;
  }
}

}  // namespace afk
