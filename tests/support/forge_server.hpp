#pragma once

#include "common/json.hpp"
#include "http/client.hpp"
#include "model/forge.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"

namespace afk {

/// A request that reached the forge from anyone but the test itself. Git's are among them.
struct ForgeCall {
  std::string method;
  std::string target;
  std::string body;
  /// 0 while it has had no answer.
  int status = 0;
  bool has_token = false;
  bool is_elsewhere = false;

  /// Through the API. A query of GitHub's is a POST, and no write.
  [[nodiscard]] bool is_write() const;
};

std::ostream& operator<<(std::ostream& out, const ForgeCall& call);

/// Picks calls that are yet to come.
struct Calls {
  /// Empty for any.
  std::string method;
  /// Part of the path or the query.
  std::string path;
  /// Counted from now, among those that match.
  int nth = 1;
  int times = 1;
  /// The forge carries it out first, and only its answer is held, dropped or replaced.
  bool is_carried_out = false;
};

/// A real Gitea or the stand-in for GitHub, behind a proxy. Its accounts are "owner", "writer" and "stranger".
class ForgeServer {
 public:
  explicit ForgeServer(ForgeKind kind);

  static bool is_installed(ForgeKind kind);

  [[nodiscard]] std::string site() const { return text_at(places_, "site"); }
  /// The same forge at an address to which no token may go.
  [[nodiscard]] std::string elsewhere() const { return text_at(places_, "elsewhere"); }
  /// The same forge with no log and no faults.
  [[nodiscard]] std::string direct() const { return text_at(places_, "direct"); }
  [[nodiscard]] std::string token_of(const std::string& login) const { return text_at(places_["tokens"], login); }
  /// The owner's. On Gitea it has only the scopes that afkd is said to need.
  [[nodiscard]] std::string least_token() const { return token_of("least"); }
  /// Where requests or answers departed from GitHub's descriptions.
  [[nodiscard]] std::string violations() const;

  /// The test's own request. `path` starts at the site's root.
  [[nodiscard]] HttpResponse send(const std::string& method, const std::string& path, const Json& body = {},
                                  const std::string& login = "owner") const;

  [[nodiscard]] std::vector<ForgeCall> calls() const;
  [[nodiscard]] std::vector<ForgeCall> writes() const;
  void forget_calls() const;

  void drop(const Calls& which) const;
  void answer(const Calls& which, const HttpResponse& response) const;
  void hold(const Calls& which) const;
  [[nodiscard]] bool is_holding() const;
  /// Held calls go on, also those whose caller has gone.
  void release() const;
  /// Ends all faults, and drops the held calls.
  void heal() const;

 private:
  Json order(const std::string& path, const Json& body = {}) const;  // NOLINT(*-nodiscard)
  void add_fault(const Calls& which, Json fault) const;

  Scratch folder_;
  Child child_;
  Json places_;
};

}  // namespace afk
