#include "support/forge_server.hpp"

#include "support/model_server.hpp"

namespace afk {

bool ForgeCall::is_write() const {
  return method != "GET" && !target.contains(".git/") && (!target.ends_with("/graphql") || body.contains("\"mutation"));
}

std::ostream& operator<<(std::ostream& out, const ForgeCall& call) {
  return out << call.method << ' ' << call.target << ' ' << call.status;
}

ForgeServer::ForgeServer(ForgeKind kind)
    : child_(node_command("forge/serve.mjs", {kind == ForgeKind::github ? "github" : "gitea", folder_.path()})),
      places_(parse_json(child_.announcement()).value()) {}

bool ForgeServer::is_installed(ForgeKind kind) {
  return fs::exists(source_folder() / "build/tools-forge" /
                    (kind == ForgeKind::github ? "installed.json" : "gitea/bin/gitea"));
}

std::string ForgeServer::violations() const { return read_file_if_any(folder_ / "violations").value_or(""); }

HttpResponse ForgeServer::send(const std::string& method, const std::string& path, const Json& body,
                               const std::string& login) const {
  auto response = BlockingHttpClient({}).send({.method = method,
                                               .url = direct() + path,
                                               .headers = {{"Authorization", "Bearer " + token_of(login)},
                                                           {"Content-Type", "application/json"},
                                                           {"X-GitHub-Api-Version", "2022-11-28"}},
                                               .body = body.is_null() ? "" : dump(body),
                                               .limit = 2min});
  if (!response) fail(method, ' ', path, ": ", response.error().what());
  return std::move(*response);
}

std::vector<ForgeCall> ForgeServer::calls() const {
  const auto log = order("/_calls");
  std::vector<ForgeCall> all;
  for (const auto& call : log["calls"]) {
    all.push_back({text_at(call, "method"), text_at(call, "url"), text_at(call, "body"), call["status"].get<int>(),
                   is_true(call, "hasToken"), is_true(call, "isElsewhere")});
  }
  return all;
}

std::vector<ForgeCall> ForgeServer::writes() const {
  auto all = calls();
  std::erase_if(all, [](const ForgeCall& call) { return !call.is_write(); });
  return all;
}

void ForgeServer::forget_calls() const { order("/_forget"); }

void ForgeServer::drop(const Calls& which) const { add_fault(which, {{"action", "drop"}}); }

void ForgeServer::answer(const Calls& which, const HttpResponse& response) const {
  add_fault(
      which,
      {{"action", "answer"}, {"status", response.status}, {"headers", response.headers}, {"body", response.body}});
}

void ForgeServer::hold(const Calls& which) const { add_fault(which, {{"action", "hold"}}); }

bool ForgeServer::is_holding() const { return number_at(order("/_calls"), "held") > 0; }

void ForgeServer::release() const { order("/_release"); }

void ForgeServer::heal() const { order("/_heal"); }

Json ForgeServer::order(const std::string& path, const Json& body) const {
  return parse_json(send("POST", path, body).body).value();
}

void ForgeServer::add_fault(const Calls& which, Json fault) const {
  fault.update({{"method", which.method},
                {"path", which.path},
                {"nth", which.nth},
                {"times", which.times},
                {"isCarriedOut", which.is_carried_out}});
  order("/_fault", fault);
}

}  // namespace afk
