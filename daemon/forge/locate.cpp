#include "forge/locate.hpp"

#include <re2/re2.h>

#include "common/error.hpp"
#include "common/process.hpp"
#include "http/url.hpp"

namespace afk {
namespace {

constexpr std::string_view github_site = "https://github.com";

struct Origin {
  /// Empty for a local path.
  std::string host;
  /// Set for HTTP alone: what precedes the owner's name.
  std::string site;
  std::string owner;
  std::string name;
};

std::optional<Origin> read_origin(const std::string& text) {
  static const RE2 with_scheme(R"([\w+]+://(?:[^/]*@)?(\[[^\]]*\]|[^/:]*)(?::\d*)?(/.*))");
  static const RE2 like_scp(R"((?:[^/:]*@)?(\[[^\]]*\]|[^/:]+):(.*))");
  static const RE2 ending(R"((?:(.*)/)?(\w[\w.-]*)/(\.*[\w-][\w.-]*?)(?:\.git)?/*)");
  Origin origin;
  std::string path;
  std::string folder;
  if (!RE2::FullMatch(text, with_scheme, &origin.host, &path) && !RE2::FullMatch(text, like_scp, &origin.host, &path))
    path = text;
  if (!RE2::FullMatch(path, ending, &folder, &origin.owner, &origin.name) || origin.name == ".git") return std::nullopt;
  origin.host = lower(replace_all(replace_all(origin.host, "[", ""), "]", ""));
  if (const auto url = capture([&] { return parse_url(text); })) origin.site = url->origin() + folder;
  return origin;
}

/// Without a slash at its end; empty when the variable is not set.
std::string address_in(const Variables& caller, const std::string& variable) {
  const auto text = cat(trim(value_of(caller, variable)));
  if (text.empty()) return "";
  const auto url = capture([&] { return parse_url(text); });
  if (!url || !url->credentials.empty() || url->target.find_first_of("?#") != std::string::npos)
    refuse(variable, " must be an http or https URL with no password and no query, such as https://git.example.com");
  return url->origin() + url->target.substr(0, url->target.find_last_not_of('/') + 1);
}

std::string without_ending(const std::string& text, std::string_view ending) {
  return text.ends_with(ending) ? text.substr(0, text.size() - ending.size()) : text;
}

std::vector<Remote> named_forges(const Variables& caller) {
  std::vector<Remote> forges;
  if (const auto api = address_in(caller, "GITHUB_API_URL"); !api.empty()) {
    const auto site = api.ends_with("/api/v3") ? without_ending(api, "/api/v3") : replace_all(api, "://api.", "://");
    forges.push_back({.kind = ForgeKind::github, .api = api, .site = site});
  }
  if (const auto site = without_ending(address_in(caller, "GITEA_URL"), "/api/v1"); !site.empty())
    forges.push_back({.kind = ForgeKind::gitea, .api = site + "/api/v1", .site = site});
  return forges;
}

bool serves(const Remote& forge, const Origin& origin) {
  return origin.site.empty() ? origin.host == parse_url(forge.site).host : origin.site == forge.site;
}

Remote repository_on(Remote forge, const Origin& origin) {
  forge.owner = origin.owner;
  forge.name = origin.name;
  return forge;
}

std::string token_of_gh(const Remote& remote, const Variables& caller) {
  const auto host = parse_url(remote.site).host;
  const auto output = capture(
      [&] { return run({.argv = {"gh", "auth", "token", "--hostname", host}, .environment = caller, .limit = 20s}); });
  if (!output || output->status != 0 || trim(output->out).empty())
    refuse("there is no token for ", remote.site, ". Set GH_TOKEN, or run: gh auth login --hostname ", host);
  return output->out;
}

std::string checked_token(std::string_view text, std::string_view source) {
  const auto token = trim(text);
  if (!std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; }))
    refuse("the token from ", source, " holds a space or a character that no token has. Copy it again.");
  return cat(token);
}

}  // namespace

Remote locate_forge(const Strings& origin_urls, const Variables& caller) {
  const auto forges = named_forges(caller);
  std::vector<Origin> origins;
  for (const auto& url : origin_urls) {
    if (auto origin = read_origin(url)) origins.push_back(std::move(*origin));
  }
  if (origins.empty())
    refuse("the origin remote names no repository on a forge. Give it a URL that ends in OWNER/NAME.");

  for (const auto& origin : origins) {
    const auto is_its_forge = [&](const Remote& forge) { return serves(forge, origin); };
    if (std::ranges::count_if(forges, is_its_forge) == 1)
      return repository_on(*std::ranges::find_if(forges, is_its_forge), origin);
    if (holds({"github.com", "www.github.com", "ssh.github.com"}, origin.host)) {
      if (!forges.empty() && forges.front().kind == ForgeKind::github) return repository_on(forges.front(), origin);
      return repository_on({.api = "https://api.github.com", .site = cat(github_site)}, origin);
    }
  }
  if (forges.size() == 1) return repository_on(forges.front(), origins.front());
  const auto& host = origins.front().host;
  refuse("cannot tell which forge serves the origin remote, ", host.empty() ? "a local path" : one_line(host), ". Set ",
         forges.empty() ? "" : "only one of ", "GITHUB_API_URL (for GitHub) or GITEA_URL (for Gitea and Forgejo).");
}

std::string find_forge_token(const Remote& remote, const Variables& caller) {
  Strings variables{"GH_TOKEN", "GITHUB_TOKEN"};
  if (remote.site != github_site)
    variables.insert(variables.begin(), {"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"});
  if (remote.kind == ForgeKind::gitea) variables = {"GITEA_TOKEN"};
  for (const auto& variable : variables) {
    if (auto token = checked_token(value_of(caller, variable), variable); !token.empty()) return token;
  }
  if (remote.kind == ForgeKind::gitea)
    refuse("there is no token for ", remote.site, ". Make one at ", remote.site,
           "/user/settings/applications and set GITEA_TOKEN.");
  return checked_token(token_of_gh(remote, caller), "gh");
}

}  // namespace afk
