#include "forge/documents.hpp"

#include <ctime>

#include "common/error.hpp"
#include "forge/trust.hpp"

namespace afk {

Number integer_at(const Json& object, std::string_view key) {
  const auto& value = member(object, key);
  if (!value.is_number_integer()) fail("the forge's answer lacks its ", key);
  return value.get<Number>();
}

Time time_at(const Json& object, std::string_view key) {
  std::tm parts{};
  if (strptime(text_at(object, key).c_str(), "%Y-%m-%dT%H:%M:%S%z", &parts) == nullptr)
    fail("the forge's answer lacks a readable ", key);
  const auto offset = parts.tm_gmtoff;
  return Time((timegm(&parts) - offset) * 1s);
}

Strings texts_at(const Json& objects, std::string_view key) {
  Strings texts;
  for (const auto& object : objects) texts.push_back(text_at(object, key));
  return texts;
}

std::string login_at(const Json& object, std::string_view key) {
  const auto& account = member(object, key);
  const auto login = text_at(account, "login");
  if (login.empty() || number_at(account, "id") < 0) return cat(nobody);
  // GraphQL drops the suffix that tells an app from a person of the same name.
  return text_at(account, "__typename") == "Bot" ? login + "[bot]" : login;
}

IssueState read_issue_state(const Json& issue) {
  return {.number = integer_at(issue, "number"),
          .title = text_at(issue, "title"),
          .url = text_at(issue, "html_url"),
          .is_open = text_at(issue, "state") != "closed",
          .is_pull_request = member(issue, "pull_request").is_object(),
          .labels = texts_at(member(issue, "labels"), "name"),
          .assignees = texts_at(member(issue, "assignees"), "login")};
}

IssueLink link_to(const std::string& repository, Number number, bool is_open, const Remote& from) {
  if (repository.empty()) return {.repository = "hidden/hidden", .number = number};
  return {lower(repository) == lower(from.path()) ? "" : repository, number, is_open};
}

Check read_status(const Json& status, std::string_view key) {
  return {.name = text_at(status, "context"),
          .state = state_called(text_at(status, key)),
          .report = join({text_at(status, key), text_at(status, "description"), text_at(status, "target_url")}, "\n")};
}

}  // namespace afk
