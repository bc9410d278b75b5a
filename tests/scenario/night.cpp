#include "night.hpp"

#include <deque>

#include "builtin/builtin.hpp"
#include "engine/opening.hpp"
#include "intake/pipeline_file.hpp"

namespace afk {

Spec task(const std::string& id) { return {{.id = id, .title = "The " + id, .brief = cat("Build the ", id, '.')}}; }

Night::Night()
    : charter{.id = "night",
              .source = "tasks",
              .repository = {.base = "base", .base_branch = "main"},
              .branch_prefix = "afk/night/",
              .command = "afkctl run tasks"} {
  settings.verify_cmd = "make test";
  settings.pipeline = "quick";
}

void Night::start(const std::vector<Spec>& specs) {
  open(specs);
  while (running().starts_with("_base:")) gate_passes("_base");
}

void Night::open(const std::vector<Spec>& specs) {
  charter.created = now;
  charter.pipeline = read_pipeline(
      settings.pipeline, "",
      own_pipeline.empty() ? builtin_files().at(cat("pipelines/", settings.pipeline, ".yaml")) : own_pipeline);
  charter.slice_pipeline = read_pipeline("quick", "", builtin_files().at("pipelines/quick.yaml"));
  charter.resolve = read_pipeline("", "", builtin_files().at("errands/resolve.yaml"));
  charter.repair = read_pipeline("", "", builtin_files().at("errands/repair.yaml"));
  charter.base_tree = "base";
  for (const auto& [name, text] : builtin_files()) charter.prompts[Path(name).stem()] = text;
  std::vector<Task> tasks;
  tasks.reserve(specs.size());
  for (const auto& spec : specs) tasks.push_back({{}, static_cast<const TaskSpec&>(spec), spec.id});
  engine_.emplace(opening_state(charter, now + budget, std::move(tasks), precedents));
  feed(Opened{});
}

void Night::feed(const Event& event) {
  for (std::deque<Event> events{event}; !events.empty(); events.pop_front()) {
    const auto step = engine_->step(events.front(), now);
    interrupted.append_range(step.interrupt);
    for (const auto id : step.perform) {
      const auto& effect = state().pending.at(id);
      if (const auto* merge = std::get_if<Combine>(&effect)) events.emplace_back(Combined{id, combine(*merge)});
      if (const auto* move = std::get_if<Graft>(&effect)) events.emplace_back(Grafted{id, graft(*move)});
      if (const auto* batch = std::get_if<ExportBranches>(&effect)) {
        events.emplace_back(export_failure
                                ? BranchesExported{id, std::unexpected(Error(Exit::needs_person, *export_failure))}
                                : BranchesExported{id, batch->updates});
      }
    }
  }
}

Combination Night::combine(const Combine& effect) {
  Strings edits{"base"};
  Combination result;
  std::vector<Part> refused;
  for (const auto& part : effect.parts) {
    const auto own = split(part.commit, "+");
    const auto is_missing = [](const Strings& from, const Strings& in, const std::string& id) {
      return holds(from, id + '1') && !holds(in, id + '1');
    };
    const bool clashes =
        !conflicting.empty() && is_missing(edits, own, conflicting[0]) && is_missing(own, edits, conflicting[1]);
    if (clashes) refused.push_back(part);
    if (clashes) continue;
    if (!part.id.empty()) result.included.push_back(part.id);
    std::ranges::copy_if(own, std::back_inserter(edits), [&](const std::string& edit) { return !holds(edits, edit); });
  }
  result.commit = result.tree = join(edits, "+");
  if (!refused.empty())
    result.conflict = {
        refused[0].id, {"both.txt"}, {result.commit, refused[0].commit}, cat(result.commit, '+', refused[0].id, '1')};
  return result;
}

Graftage Night::graft(const Graft& effect) {
  auto edits = split(effect.onto, "+");
  for (const auto& edit : split(effect.commit, "+")) {
    if (!holds(split(effect.from, "+"), edit) && !holds(edits, edit)) edits.push_back(edit);
  }
  return {{join(edits, "+"),
           join(edits, "+"),
           {1, {"merged.txt"}},
           {},
           effect.puts_off_inspection ? Inspection{.is_owed = true} : std::exchange(next_inspection, {})}};
}

void Night::restart_with(const std::function<void(State&)>& damage) {
  auto record = state();
  damage(record);
  engine_ = Engine(std::move(record));
  feed(Opened{});
}

void Night::pass(Duration time) {
  const auto end = now + time;
  for (auto wake = engine_->wake_at(); wake && *wake <= end; wake = engine_->wake_at()) {
    now = std::max(now + 1ms, *wake);
    feed(TimePassed{});
  }
  now = std::max(now, end);
}

void Night::restart() {
  restart_with([](State&) {});
}

void Night::agent_ends(const std::string& id, Observation seen, bool with_a_change) {
  Harvest harvest{the(id).work};
  auto& work = harvest.work;
  if (with_a_change) {
    const auto edit = cat(id, ++edits_[id]);
    work.commit += '+' + edit;
    work.files = harvest.files = {1, {id + ".txt"}};
    work.inspection = std::exchange(next_inspection, {});
    work.log.push_back("Make " + edit);
  }
  work.tree = work.commit;
  EXPECT_EQ(attempt(id).kind, StageKind::agent) << id;
  feed(AttemptEnded{attempt(id).id, std::move(seen), harvest});
}

void Night::agent_commits(const std::string& id, const std::string& message) {
  agent_ends(id, {.ending = Ending::normal, .final_message = message}, true);
}

void Night::agent_says(const std::string& id, const std::string& message) {
  agent_ends(id, {.ending = Ending::normal, .final_message = message});
}

void Night::gate_passes(const std::string& id, RunnerSigns signs) {
  EXPECT_EQ(attempt(id).kind, StageKind::gate) << id;
  feed(AttemptEnded{attempt(id).id, {.ending = Ending::normal, .signs = signs}});
}

void Night::gate_fails(const std::string& id, const std::string& output) {
  EXPECT_EQ(attempt(id).kind, StageKind::gate) << id;
  feed(AttemptEnded{attempt(id).id,
                    {.ending = Ending::failed, .detail = "exit 1", .exit_status = 1, .excerpt = output}});
}

void Night::delivers(const std::string& id) {
  agent_commits(id);
  gate_passes(id);
}

const Task& Night::the(const std::string& id) const {
  const auto found = std::ranges::find_if(state().tasks, [&](const Task& task) { return task.spec.id == id; });
  if (found == state().tasks.end()) fail("no task ", id);
  return *found;
}

const Attempt& Night::attempt(const std::string& id) const {
  if (!the(id).busy_with)
    fail(id, " is not running, but ", name_of(state(id)), ": ", the(id).reason, ". Running: ", running());
  return state().attempts.at(*the(id).busy_with);
}

std::string Night::prompt(const std::string& id) const {
  return std::get<RunAttempt>(state().pending.at(attempt(id).id)).prompt;
}

std::string Night::running() const {
  Strings names;
  for (const auto& [id, attempt] : state().attempts) {
    if (attempt.outcome == Outcome::running)
      names.push_back(cat(state().tasks[attempt.task].spec.id, ':', attempt.stage));
  }
  return join(names, " ");
}

}  // namespace afk
