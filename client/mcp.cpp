#include "client/mcp.hpp"

#include <unistd.h>

#include <array>

#include "client/conversation.hpp"
#include "common/error.hpp"
#include "common/file.hpp"
#include "common/time.hpp"
#include "proto/framing.hpp"
#include "proto/message.hpp"

namespace afk {
namespace {

// Clients give up on a request after about a minute.
constexpr Duration longest_wait = 45s;
constexpr std::size_t longest_request = std::size_t{4} << 20U;

Json describe_tool(const Method& method) {
  auto properties = Json::object();
  auto required = Json::array();
  for (const auto& parameter : method.parameters()) {
    if (parameter.for_people) continue;
    properties[parameter.name] = {{"type", parameter.takes == Takes::nothing ? "boolean" : "string"},
                                  {"description", parameter.help}};
    if (parameter.required) required.push_back(parameter.name);
  }
  return {{"name", method.name},
          {"description", cat(method.summary, '.')},
          {"inputSchema",
           {{"type", "object"}, {"properties", properties}, {"required", required}, {"additionalProperties", false}}}};
}

Json call_tool(const Method& method, Json arguments, const std::string& path) {
  std::string text;
  const auto code = capture([&] {
    if (!arguments.is_object()) refuse("arguments must be an object");
    for (const auto& parameter : method.own_parameters) {
      if ((parameter.for_people || parameter.takes == Takes::unlisted) && arguments.contains(parameter.name))
        refuse(method.name, " has no parameter \"", parameter.name, '"');
    }
    arguments["path"] = (Path(path) / text_at(arguments, "path")).string();
    if (const auto& wait = member(arguments, "wait"); !wait.is_null()) {
      if (parse_duration(wait.is_string() ? wait.get<std::string>() : dump(wait)) > longest_wait)
        arguments["wait"] = longest_wait / 1s;
    }
    return converse(method, std::move(arguments), [&](int, std::string_view printed) { text += printed; });
  });
  const int status = code ? *code : static_cast<int>(code.error().code());
  if (!code) text += cat(code.error().what(), '\n');
  if (status != 0) text += cat("(exit ", status, ")\n");
  return {{"content", Json::array({{{"type", "text"}, {"text", text}}})}, {"isError", status != 0}};
}

Json answer(const Json& request, const std::string& path) {
  const auto& id = member(request, "id");
  const auto name = text_at(request, "method");
  const auto& params = member(request, "params");
  if (name == "ping") return make_result(id, Json::object());
  if (name == "initialize") {
    const Strings known{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
    const auto theirs = text_at(params, "protocolVersion");
    return make_result(id,
                       {{"protocolVersion", holds(known, theirs) ? theirs : known.front()},
                        {"capabilities", {{"tools", Json::object()}}},
                        {"serverInfo", {{"name", "afkd"}, {"version", version()}}},
                        {"instructions",
                         "Call start once, then tick between steps. When tick fails, commit, call report, and stop."}});
  }
  if (name == "tools/list") {
    auto tools = Json::array();
    for (const auto& method : methods()) {
      if (method.is(tool)) tools.push_back(describe_tool(method));
    }
    return make_result(id, {{"tools", std::move(tools)}});
  }
  // This is also what makes a client of the handshake-free revision fall back to `initialize`.
  if (name != "tools/call") return make_error(id, rpc_error::no_such_method, cat("no method ", one_line(name)));
  const auto* method = find_method(text_at(params, "name"));
  if (method == nullptr || !method->is(tool))
    return make_error(id, rpc_error::invalid_params, cat("no tool ", one_line(text_at(params, "name"))));
  const auto& arguments = member(params, "arguments");
  return make_result(id, call_tool(*method, arguments.is_null() ? Json::object() : arguments, path));
}

/// Null for what gets no reply.
Json reply_to(const std::string& line, const std::string& path) {
  const auto request = parse_json(line);
  if (!request) return trim(line).empty() ? Json() : make_error({}, rpc_error::parse, "not JSON");
  if (!request->is_object()) return make_error({}, rpc_error::invalid_request, "expected one request");
  return request->contains("id") && request->contains("method") ? answer(*request, path) : Json();
}

}  // namespace

void serve_mcp(const std::string& path) {
  LineBuffer lines(longest_request);
  std::array<char, 32768> buffer{};
  for (bool is_open = true; is_open;) {
    const auto count = read(STDIN_FILENO, buffer.data(), buffer.size());
    is_open = count > 0;
    lines.feed(is_open ? std::string_view(buffer.data(), static_cast<std::size_t>(count)) : "\n");
    while (const auto line = lines.next()) {
      if (const auto reply = reply_to(*line, path); !reply.is_null() && !write_all(STDOUT_FILENO, frame(reply))) return;
    }
  }
}

}  // namespace afk
