#include "forge/documents.hpp"
#include "forge/github_graph.hpp"
#include "forge/rest_forge.hpp"

namespace afk {
namespace {

/// Up to the last error, and without the time that starts each line. What follows is the runner tidying up.
std::string useful_part(std::string_view job_log) {
  if (const auto error = job_log.rfind("##[error]"); error != std::string_view::npos)
    job_log = job_log.substr(0, job_log.find('\n', error));
  constexpr std::string_view stamp = "2000-01-01T00:00:00.0000000Z ";
  const auto ending = keep_end(job_log, 200'000);
  std::string text;
  for (const auto line : lines_of(ending)) {
    const bool is_stamped = line.size() >= stamp.size() && line.substr(stamp.size() - 2, 2) == "Z ";
    text += cat(line.substr(is_stamped ? stamp.size() : 0), '\n');
  }
  return text;
}

class GitHub : public RestForge {
 public:
  using RestForge::RestForge;

  std::string pulse() override {
    // Times count in seconds, so the latest change need not be listed first.
    const auto latest = rest.get(repository + "/issues?state=all&sort=updated&direction=desc&per_page=10");
    Json marks;
    for (const auto& issue : latest) {
      for (const auto* key : {"number", "updated_at", "state", "title", "body", "labels", "comments"})
        marks.push_back(member(issue, key));
    }
    return cat(std::hash<std::string>{}(dump(marks)));
  }

  std::vector<Issue> labelled_issues(const std::string& label) override { return graph_.labelled_issues(label); }

  std::vector<Issue> issues(const std::vector<Number>& numbers, const std::string& label) override {
    const auto found = graph_.issues(numbers, label);
    std::vector<Issue> in_order;
    for (const auto number : numbers) {
      if (!found.contains(number)) refuse_missing(number);
      in_order.push_back(found.at(number));
    }
    return in_order;
  }

  std::vector<PullRequest> pulls(const std::vector<Number>& numbers) override { return graph_.pulls(numbers); }

  std::map<Number, std::vector<Comment>> review_comments(const std::vector<Number>& numbers) override {
    return graph_.review_comments(numbers);
  }

  Checks checks(const std::string& commit) override {
    const auto path = cat(repository, "/commits/", percent_encoded(commit));
    std::vector<Check> all;
    for (const auto& run : runs_of(path)) all.push_back(read_run(run));
    for (const auto& status : rest.list(path + "/status", "statuses")) all.push_back(read_status(status, "state"));
    return sum_up(std::move(all));
  }

 private:
  std::string ask_login() override { return graph_.login(); }
  bool ask_if_writer(const std::string& login) override { return has_write_permission(login); }

  Json add_label(Number issue, const std::string& name) override {
    if (!rest.find(cat(repository, "/labels/", percent_encoded(name)))) create_label(name);
    return rest.write("POST", issue_path(issue) + "/labels", {{"labels", Json::array({name})}});
  }

  [[nodiscard]] std::string label_key(const Json& label) const override {
    return percent_encoded(text_at(label, "name"));
  }

  JsonList pulls_from(const std::string& head) override {
    // The filter wants the owner's present name, which the remote's URL need not have.
    if (owner_.empty()) owner_ = login_at(rest.get(repository), "owner");
    return rest.list(cat(repository, "/pulls?state=open&head=", percent_encoded(cat(owner_, ':', head))));
  }

  Json create_pull(const PullWish& wish) override {
    Json body{
        {"head", wish.head}, {"base", wish.base}, {"title", wish.title}, {"body", wish.body}, {"draft", wish.is_draft}};
    try {
      return rest.write("POST", repository + "/pulls", body);
    } catch (const ForgeRefusal& refusal) {
      if (!wish.is_draft || !lower(refusal.what()).contains("draft pull requests")) throw;
    }
    body["draft"] = false;
    return rest.write("POST", repository + "/pulls", body);
  }

  Json change_pull(const Json& current, const PullWish& wish, Json changes) override {
    if (text_at(current, "title") != wish.title) changes["title"] = wish.title;
    Json now = changes.empty() ? current : rest.write("PATCH", pull_path(integer_at(current, "number")), changes);
    if (is_true(now, "draft") != wish.is_draft && graph_.set_draft(text_at(now, "node_id"), wish.is_draft))
      now["draft"] = wish.is_draft;
    return now;
  }

  JsonList runs_of(const std::string& commit_path) {
    try {
      return rest.list(commit_path + "/check-runs?filter=latest", "check_runs");
    } catch (const ForgeRefusal& refusal) {
      if (refusal.status != 403) throw;
      fail(refusal.what(), " GitHub may keep check runs from a fine-grained token: use a classic token, or gh's.");
    }
  }

  Check read_run(const Json& run) {
    const auto& output = member(run, "output");
    const auto conclusion = text_at(run, "conclusion");
    Strings report{conclusion, text_at(output, "title"), text_at(output, "summary"), text_at(output, "text"),
                   text_at(run, "html_url")};
    std::erase(report, "");
    Check check{.name = text_at(run, "name"),
                .state = text_at(run, "status") == "completed" ? state_called(conclusion) : CiState::pending,
                .report = join(report, "\n")};
    const auto id = integer_at(run, "id");
    if (text_at(member(run, "app"), "slug") == "github-actions") {
      check.log = [this, id] { return useful_part(rest.download(cat(repository, "/actions/jobs/", id, "/logs"))); };
    } else if (number_at(output, "annotations_count") > 0) {
      check.log = [this, id] { return annotations_of(id); };
    }
    return check;
  }

  std::string annotations_of(Number run) {
    std::string text;
    for (const auto& note : rest.get(cat(repository, "/check-runs/", run, "/annotations?per_page=50")))
      text += cat(text_at(note, "path"), ':', integer_at(note, "start_line"), ": ", text_at(note, "message"), '\n');
    return text;
  }

  GitHubGraph graph_{remote, rest, writers};
  std::string owner_;
};

}  // namespace

std::unique_ptr<Forge> connect_github(const Remote& remote, const std::string& token, const Network& network) {
  return std::make_unique<GitHub>(remote, token, network);
}

}  // namespace afk
