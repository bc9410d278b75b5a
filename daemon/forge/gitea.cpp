#include <atomic>
#include <exception>
#include <future>

#include "common/clock.hpp"
#include "forge/documents.hpp"
#include "forge/rest_forge.hpp"

namespace afk {
namespace {

/// As many as a browser opens to one host.
constexpr std::size_t most_gitea_lines = 6;

std::string without_draft_prefix(std::string_view title) {
  for (const std::string_view prefix : {"wip:", "[wip]"}) {
    if (lower(title).starts_with(prefix) && title.size() > prefix.size())
      return without_draft_prefix(trim(title.substr(prefix.size())));
  }
  return cat(title);
}

std::string title_for(const PullWish& wish) {
  return cat(wish.is_draft ? "WIP: " : "", without_draft_prefix(wish.title));
}

/// What was imported from another forge is filed under whoever imported it.
std::string author_of(const Json& json) {
  const auto original = text_at(json, "original_author");
  return original.empty() ? login_at(json, "user") : cat(nobody);
}

Utterance read_remark(const Json& json, std::string_view kind, std::string_view time) {
  return {{cat(kind, '-', integer_at(json, "id")), author_of(json), text_at(json, "body")}, time_at(json, time)};
}

class Gitea : public RestForge {
 public:
  using RestForge::RestForge;

  /// Gitea cannot sort issues by their last change, so this asks for those changed since the latest one it knows.
  std::string pulse() override {
    const auto lock = rest.turn();
    if (latest_change_ == Time()) latest_change_ = std::chrono::floor<std::chrono::days>(wall_time()) - 24h;
    const auto since = format_time(latest_change_, "%Y-%m-%dT%H:%M:%SZ");
    const auto changed = rest.list(cat(repository, "/issues?state=all&since=", percent_encoded(since)));
    for (const auto& issue : changed) latest_change_ = std::max(latest_change_, time_at(issue, "updated_at"));
    std::string latest;
    for (const auto& issue : changed) {
      if (time_at(issue, "updated_at") == latest_change_) latest += dump(issue);
    }
    return cat(format_iso(latest_change_), ' ', std::hash<std::string>{}(latest));
  }

  std::vector<Issue> labelled_issues(const std::string& label) override {
    // The filter splits at commas, and lets everything through when the label is unknown.
    const auto filter = label.contains(',') ? "" : "&labels=" + percent_encoded(label);
    std::map<Number, Json> listed;
    for (auto& json : rest.list(cat(repository, "/issues?state=open&type=issues", filter))) {
      if (const auto state = read_issue_state(json); has_label(state.labels, label) && !state.is_pull_request)
        listed[state.number] = std::move(json);
    }
    JsonList in_order;
    for (auto& [number, json] : listed) in_order.push_back(std::move(json));
    return side_by_side(in_order.size(),
                        [&](Rest& line, std::size_t at) { return read_issue(line, in_order[at], label); });
  }

  std::vector<Issue> issues(const std::vector<Number>& numbers, const std::string& label) override {
    return side_by_side(numbers.size(), [&](Rest& line, std::size_t at) {
      const auto json = line.find(issue_path(numbers[at]));
      if (!json) refuse_missing(numbers[at]);
      return read_issue(line, *json, label);
    });
  }

  std::vector<PullRequest> pulls(const std::vector<Number>& numbers) override {
    std::vector<PullRequest> found;
    for (const auto& json :
         side_by_side(numbers.size(), [&](Rest& line, std::size_t at) { return line.find(pull_path(numbers[at])); })) {
      if (json) found.push_back(read_pull(*json));
    }
    return found;
  }

  std::map<Number, std::vector<Comment>> review_comments(const std::vector<Number>& numbers) override {
    auto said =
        side_by_side(numbers.size(), [&](Rest& line, std::size_t at) { return read_reviews(line, numbers[at]); });
    std::map<Number, std::vector<Comment>> found;
    for (std::size_t at = 0; at < numbers.size(); ++at) found[numbers[at]] = std::move(said[at]);
    return found;
  }

  Checks checks(const std::string& commit) override {
    std::vector<Check> all;
    for (const auto& status :
         rest.list_until_empty(cat(repository, "/commits/", percent_encoded(commit), "/status"), "statuses")) {
      auto& check = all.emplace_back(read_status(status, "status"));
      if (text_at(status, "target_url").contains(cat('/', remote.path(), "/actions/runs/")))
        check.log = [this, commit, context = check.name] { return job_log(commit, context); };
    }
    return sum_up(std::move(all));
  }

 private:
  std::string ask_login() override { return text_at(rest.get("/user"), "login"); }

  bool ask_if_writer(const std::string& login) override {
    try {
      return has_write_permission(login);
    } catch (const ForgeRefusal& refusal) {
      if (refusal.status != 403) throw;
    }
    // Only a repository's administrators may ask about others. Every writer can be assigned, and in a person's
    // repository nobody else can. In an organisation's, so can the members of teams that only read.
    if (!holds(texts_at(rest.get(repository + "/assignees"), "login"), login)) return false;
    if (belongs_to_a_person()) return true;
    fail(remote.site, " does not let ", own_login(), " see whether ", login, " may write to ", remote.path(),
         ". Make that account an administrator of the repository.");
  }

  bool belongs_to_a_person() {
    try {
      rest.get(repository + "/teams");
      return false;
    } catch (const ForgeRefusal& refusal) {
      return refusal.status == 405;
    }
  }

  Json add_label(Number issue, const std::string& name) override {
    // A label that neither the repository nor its organisation has is passed over in silence.
    const auto add = [&] {
      return rest.write("POST", issue_path(issue) + "/labels", {{"labels", Json::array({name})}});
    };
    if (auto labels = add(); has_label(texts_at(labels, "name"), name)) return labels;
    create_label(name);
    return add();
  }

  [[nodiscard]] std::string label_key(const Json& label) const override { return cat(integer_at(label, "id")); }

  [[nodiscard]] PullRequest read_pull(const Json& json) const override {
    auto read = RestForge::read_pull(json);
    // "ref" stops naming the branch once that is deleted.
    if (const auto branch = text_at(member(json, "head"), "label"); !branch.empty()) read.head = branch;
    const auto title = std::exchange(read.title, without_draft_prefix(read.title));
    read.is_draft = read.is_draft || title != read.title;
    return read;
  }

  JsonList pulls_from(const std::string& /*head*/) override { return rest.list(repository + "/pulls?state=open"); }

  Json create_pull(const PullWish& wish) override {
    return rest.write("POST", repository + "/pulls",
                      {{"head", wish.head}, {"base", wish.base}, {"title", title_for(wish)}, {"body", wish.body}});
  }

  Json change_pull(const Json& current, const PullWish& wish, Json changes) override {
    if (text_at(current, "title") != title_for(wish)) changes["title"] = title_for(wish);
    return changes.empty() ? current : rest.write("PATCH", pull_path(integer_at(current, "number")), changes);
  }

  /// No listing has timelines, dependencies or reviews, so each issue takes requests of its own. If some fail, this
  /// throws what the first of them in order threw.
  template <class Read, class Item = std::invoke_result_t<Read, Rest&, std::size_t>>
  std::vector<Item> side_by_side(std::size_t count, const Read& read) {
    std::vector<Item> found(count);
    std::vector<std::exception_ptr> failures(count);
    std::atomic<std::size_t> next = 0;
    const auto work_through = [&](Rest& line) {
      for (auto at = next++; at < count; at = next++) {
        try {
          found[at] = read(line, at);
        } catch (...) {
          failures[at] = std::current_exception();
          next = count;
        }
      }
    };
    // None is `rest` itself, which they all need to ask who may write.
    std::vector<std::future<void>> readers;
    while (readers.size() < std::min(count, most_gitea_lines))
      readers.push_back(std::async(std::launch::async, [&, line = rest.another()] { work_through(*line); }));
    for (auto& reader : readers) reader.get();
    for (const auto& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
    return found;
  }

  std::vector<Comment> read_reviews(Rest& line, Number number) {
    auto remarks = remarks_on(line, number);
    for (const auto& review : line.list_until_empty(pull_path(number) + "/reviews")) {
      if (holds({"PENDING", "REQUEST_REVIEW"}, text_at(review, "state"))) continue;
      remarks.push_back(read_remark(review, "review", "submitted_at"));
      if (number_at(review, "comments_count") == 0) continue;
      for (const auto& json : line.get(cat(pull_path(number), "/reviews/", integer_at(review, "id"), "/comments"))) {
        auto& remark = remarks.emplace_back(read_remark(json, "comment", "created_at"));
        const auto position = std::max(integer_at(json, "position"), integer_at(json, "original_position"));
        remark.comment.place = cat(text_at(json, "path"), ':', position);
        remark.time = std::max(remark.time, time_at(review, "submitted_at"));
      }
    }
    return writers.comments_among(std::move(remarks));
  }

  Issue read_issue(Rest& line, const Json& json, const std::string& label) {
    Issue issue{read_issue_state(json)};
    if (issue.is_pull_request) return issue;
    issue.body = text_at(json, "body");
    // Gitea's API has no record of edits to a body. Besides writers only the author can make one, so anything that
    // happened to the issue may have been that. Labelling is itself a change, so its own second is let pass.
    History history{.changes = {{author_of(json), time_at(json, "updated_at") - 1s}}};
    for (const auto& event : line.list_until_empty(issue_path(issue.number) + "/timeline")) {
      const auto type = text_at(event, "type");
      const Deed deed{author_of(event), time_at(event, "created_at")};
      if (type == "change_title") history.changes.push_back(deed);
      // The body is "1" when the label was put on, and empty when it was taken off.
      if (type == "label" && text_at(event, "body") == "1" &&
          has_label({text_at(member(event, "label"), "name")}, label))
        history.labellings.push_back(deed);
    }
    issue.blocked_by = blockers_of(line, issue.number);
    if (number_at(json, "comments") > 0) history.remarks = remarks_on(line, issue.number);
    writers.judge(issue, std::move(history), label);
    return issue;
  }

  /// The timeline has them too, but does not say which were imported.
  std::vector<Utterance> remarks_on(Rest& line, Number issue) {
    std::vector<Utterance> remarks;
    for (const auto& json : comments_on(line, issue)) remarks.push_back(read_remark(json, "comment", "created_at"));
    return remarks;
  }

  std::vector<IssueLink> blockers_of(Rest& line, Number issue) {
    std::vector<IssueLink> blockers;
    try {
      for (const auto& json : line.list_until_empty(issue_path(issue) + "/dependencies")) {
        blockers.push_back(link_to(text_at(member(json, "repository"), "full_name"), integer_at(json, "number"),
                                   text_at(json, "state") != "closed", remote));
      }
    } catch (const ForgeRefusal&) {
      const Json is_on = member(member(line.get(repository), "internal_tracker"), "enable_issue_dependencies");
      if (is_on != false) throw;
    }
    return blockers;
  }

  /// Gitea Actions name a status "WORKFLOW / JOB (EVENT)".
  std::string job_log(const std::string& commit, const std::string& context) {
    const auto actions = repository + "/actions";
    for (const auto& run : rest.list(cat(actions, "/runs?head_sha=", percent_encoded(commit)), "workflow_runs")) {
      for (const auto& job : rest.list(cat(actions, "/runs/", integer_at(run, "id"), "/jobs"), "jobs")) {
        if (text_at(job, "conclusion") == "failure" && context.contains(cat(" / ", text_at(job, "name"), " (")))
          return rest.download(cat(actions, "/jobs/", integer_at(job, "id"), "/logs"));
      }
    }
    return "";
  }

  Time latest_change_;
};

}  // namespace

std::unique_ptr<Forge> connect_gitea(const Remote& remote, const std::string& token, const Network& network) {
  return std::make_unique<Gitea>(remote, token, network);
}

}  // namespace afk
