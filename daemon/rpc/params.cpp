#include "rpc/params.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "proto/message.hpp"

namespace afk {
namespace {

bool is_text(const Json& value) { return value.is_string() && !value.get_ref<const std::string&>().contains('\0'); }

void check_value(const std::string& name, Takes takes, Json& value) {
  if (takes == Takes::nothing) {
    if (!value.is_boolean()) refuse(name, " must be true or false");
  } else if (takes == Takes::values || takes == Takes::list) {
    if (!value.is_array() || !std::ranges::all_of(value, is_text)) refuse(name, " must be an array of strings");
  } else {
    if (value.is_number()) value = dump(value);
    if (!is_text(value)) refuse(name, " must be a string with no NUL");
  }
}

}  // namespace

void check_params(const Method& method, Json& params) {
  if (!params.is_object()) refuse("params must be an object");
  const auto known = method.parameters();
  for (auto given = params.begin(); given != params.end(); ++given) {
    const auto& name = given.key();
    if (const auto found = std::ranges::find(known, name, &Parameter::name); found != known.end()) {
      check_value(name, found->takes, *given);
    } else if (std::ranges::contains(method.own_parameters, name, &Parameter::name)) {
      if (!given->is_boolean()) check_value(name, Takes::value, *given);
    } else if (name == "version" || (method.is(with_caller) && (name == "cwd" || name == "utcOffset"))) {
      check_value(name, Takes::value, *given);
    } else if (method.is(with_caller) && name == "env") {
      if (!given->is_object() || !std::ranges::all_of(*given, is_text)) refuse("env must be an object of strings");
    } else {
      refuse(method.name, " has no parameter \"", one_line(name, 60), '"');
    }
  }
  for (const auto& parameter : known) {
    if (parameter.required && !params.contains(parameter.name)) refuse(method.name, " needs \"", parameter.name, '"');
  }
}

std::optional<std::string> version_problem(const std::string& method, const Json& params) {
  const auto theirs = text_at(params, "version");
  if (theirs.empty() || theirs == version() || method == "shutdown" || method == "stop" || method == "hook")
    return std::nullopt;
  return cat("afkctl is version ", one_line(theirs, 40), " but the running daemon is ", version(),
             ". Run afkctl shutdown, then try again; active sessions resume.");
}

}  // namespace afk
