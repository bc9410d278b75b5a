#include "support/forge_world.hpp"

#include <algorithm>

#include "common/clock.hpp"

namespace afk {
namespace {

void await_next_second() {
  const auto next = std::chrono::floor<std::chrono::seconds>(wall_time()) + 1s;
  await("the next second", [&] { return wall_time() >= next; });
}

}  // namespace

void ForgeWorld::SetUp() {
  if (!ForgeServer::is_installed(GetParam())) {
    if (is_github())
      fail("GitHub's API descriptions are not in build/tools-forge. Run ./dev test, which installs them.");
    GTEST_SKIP() << "NOT TESTED: GITEA IS NOT INSTALLED. tests/tools/forge/install says how to get it.";
  }
  server = std::make_unique<ForgeServer>(GetParam());
  remote = {GetParam(), server->site() + api_root(), server->site(), "owner"};
  env[is_github() ? "GITHUB_API_URL" : "GITEA_URL"] = is_github() ? remote.api : remote.site;
  env[is_github() ? "GH_TOKEN" : "GITEA_TOKEN"] = server->least_token();
  new_repository("project");
}

void ForgeWorld::TearDown() {
  if (server) {
    server->heal();
    EXPECT_EQ(server->violations(), "");
  }
  World::TearDown();
}

void ForgeWorld::new_repository(const std::string& name) {
  remote.name = name;
  call("POST", "/user/repos", {{"name", name}}, "owner");
  set_write_access("writer", true);
  sh(cat("git push -q ", git_url(), " main\n",                                 //
         "git remote remove origin 2> /dev/null || true\n",                    //
         "git remote add origin ", remote.site, '/', remote.path(), ".git\n",  //
         "git update-ref refs/remotes/origin/main main && git branch -qu origin/main main"));
}

void ForgeWorld::set_write_access(const std::string& login, bool can_write) const {
  const Json permission{{"permission", is_github() ? "push" : "write"}};
  api(can_write ? "PUT" : "DELETE", "/collaborators/" + login, can_write ? permission : Json());
}

Json ForgeWorld::api(const std::string& method, const std::string& path, const Json& body,
                     const std::string& login) const {
  return call(method, cat("/repos/", remote.path(), path), body, login);
}

Number ForgeWorld::issue(const NewIssue& wanted) const {
  auto labels = Json::array();
  for (const auto& name : wanted.labels) labels.push_back(is_github() ? Json(name) : label_key(name));
  const bool borrows_access = wanted.author == "stranger" && !labels.empty();
  if (borrows_access) set_write_access(wanted.author, true);
  const auto made =
      api("POST", "/issues", {{"title", wanted.title}, {"body", wanted.body}, {"labels", labels}}, wanted.author);
  if (borrows_access) set_write_access(wanted.author, false);
  return made["number"];
}

void ForgeWorld::edit_issue(Number number, const Json& changes, const std::string& login) const {
  await_next_second();
  api("PATCH", cat("/issues/", number), changes, login);
}

void ForgeWorld::add_label(Number number, const std::string& name, const std::string& login) const {
  const Json body{{"labels", Json::array({label_key(name)})}};
  await_next_second();
  api("POST", cat("/issues/", number, "/labels"), body, login);
}

void ForgeWorld::remove_label(Number number, const std::string& name) const {
  api("DELETE", cat("/issues/", number, "/labels/", is_github() ? percent_encoded(name) : dump(label_key(name))));
}

Number ForgeWorld::comment(Number number, const std::string& text, const std::string& login) const {
  return api("POST", cat("/issues/", number, "/comments"), {{"body", text}}, login)["id"];
}

void ForgeWorld::block(Number number, Number blocker, const std::string& repository) const {
  const auto name = repository.empty() ? remote.name : repository;
  const auto path = cat("/issues/", number, "/dependencies");
  if (is_github()) {
    const auto other = call("GET", cat("/repos/", remote.owner, '/', name, "/issues/", blocker), {}, "owner");
    api("POST", path + "/blocked_by", {{"issue_id", other["id"]}});
  } else {
    api("POST", path, {{"owner", remote.owner}, {"repo", name}, {"index", blocker}});
  }
}

std::string ForgeWorld::push_to(const std::string& branch, const std::string& script, const std::string& base) const {
  const Scratch clone;
  return sh(cat("git clone -q ", git_url(), ' ', shell_quote(clone.path().string()), " && cd \"$_\"\n",
                "git switch -q ", shell_quote(branch), " 2> /dev/null || git switch -qc ", shell_quote(branch), ' ',
                shell_quote("origin/" + base), "\n(\n", script, "\n) >&2\n",
                "git add -A && git commit -qm 'Work by hand' && git push -q origin HEAD && git rev-parse HEAD"));
}

void ForgeWorld::delete_branch(const std::string& branch) const {
  sh(cat("git push -q ", git_url(), " --delete ", shell_quote(branch)));
}

std::string ForgeWorld::tip_of(const std::string& branch) const {
  const auto line = sh(cat("git ls-remote ", git_url(), ' ', shell_quote("refs/heads/" + branch)));
  return line.substr(0, line.find('\t'));
}

std::string ForgeWorld::git_url() const {
  return cat(replace_all(server->direct(), "://", cat("://writer:", server->token_of("writer"), '@')), '/',
             remote.path(), ".git");
}

Number ForgeWorld::open_pull(const std::string& head, const std::string& base, const std::string& body) const {
  return api("POST", "/pulls", {{"title", "From " + head}, {"head", head}, {"base", base}, {"body", body}})["number"];
}

void ForgeWorld::review(Number pull, const NewReview& said) const {
  Json body{{"body", said.body}, {"comments", Json::array()}};
  if (!said.verdict.empty()) body["event"] = said.verdict == "APPROVE" && !is_github() ? "APPROVED" : said.verdict;
  for (const auto& [place, text] : said.lines) {
    const auto parts = split(place, ":");
    body["comments"].push_back({{"path", parts.at(0)},
                                {is_github() ? "line" : "new_position", parse_integer(parts.at(1)).value()},
                                {"body", text}});
  }
  api("POST", cat("/pulls/", pull, "/reviews"), body, said.author);
}

void ForgeWorld::squash_merge(Number pull) const {
  const auto path = cat(api_root(), "/repos/", remote.path(), "/pulls/", pull, "/merge");
  const Json body{{is_github() ? "merge_method" : "Do", "squash"}};
  await("a merge", [&] {
    const auto response = server->send(is_github() ? "PUT" : "POST", path, body);
    // Gitea takes a moment to find out whether it can.
    if (response.status != 200 && !response.body.contains("try again later")) fail("cannot merge: ", response.body);
    return response.status == 200;
  });
}

void ForgeWorld::set_status(const std::string& sha, const std::string& verdict, const std::string& name,
                            const std::string& description) const {
  api("POST", "/statuses/" + sha, {{"state", verdict}, {"context", name}, {"description", description}});
}

Strings ForgeWorld::labels_of(Number number) const {
  const auto json = api("GET", cat("/issues/", number));
  Strings names;
  for (const auto& label : json["labels"]) names.push_back(text_at(label, "name"));
  std::ranges::sort(names);
  return names;
}

Strings ForgeWorld::label_changes(Number number) const {
  Strings changes;
  for (const auto& event : list(cat("/issues/", number, is_github() ? "/events?" : "/timeline?"))) {
    const bool is_added = text_at(event, "event") == "labeled" || text_at(event, "body") == "1";
    if (const auto name = text_at(member(event, "label"), "name"); !name.empty())
      changes.push_back(cat(is_added ? '+' : '-', name));
  }
  return changes;
}

Strings ForgeWorld::comments_on(Number number) const {
  const auto path = cat("/issues/", number, "/comments");
  Strings texts;
  // Gitea has no pages here.
  for (const auto& each : is_github() ? Json(list(path + '?')) : api("GET", path))
    texts.push_back(text_at(each, "body"));
  return texts;
}

std::vector<PullRequest> ForgeWorld::pulls() const {
  std::vector<PullRequest> all;
  for (const auto& json : list("/pulls?state=all&")) {
    const auto ended = json["merged_at"].is_null() ? PullState::closed : PullState::merged;
    const auto title = text_at(json, "title");
    all.push_back({.number = json["number"],
                   .url = text_at(json, "html_url"),
                   .state = json["state"] == "open" ? PullState::open : ended,
                   .title = !is_github() && title.starts_with("WIP: ") ? title.substr(5) : title,
                   .body = text_at(json, "body"),
                   .is_draft = is_true(json, "draft"),
                   .head = text_at(json["head"], is_github() ? "ref" : "label"),
                   .base = text_at(json["base"], "ref"),
                   .head_commit = text_at(json["head"], "sha")});
  }
  std::ranges::sort(all, {}, &PullRequest::number);
  return all;
}

Json ForgeWorld::call(const std::string& method, const std::string& path, const Json& body,
                      const std::string& login) const {
  const auto response = server->send(method, api_root() + path, body, login);
  if (response.status / 100 != 2) fail(method, ' ', path, " was answered ", response.status, ": ", response.body);
  return parse_json(response.body).value_or(Json());
}

std::vector<Json> ForgeWorld::list(const std::string& path) const {
  std::vector<Json> all;
  for (int page = 1;; ++page) {
    const auto items = api("GET", cat(path, "page=", page));
    if (items.empty()) return all;
    all.append_range(items);
  }
}

Json ForgeWorld::label_key(const std::string& name) const {
  const auto* key = is_github() ? "name" : "id";
  for (const auto& label : list("/labels?")) {
    if (label["name"] == name) return label[key];
  }
  return api("POST", "/labels", {{"name", name}, {"color", "00aa00"}})[key];
}

}  // namespace afk
