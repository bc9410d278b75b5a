#include "app/commands/lookup.hpp"

#include <ranges>

#include "app/opening/request.hpp"

namespace afk {
namespace {

[[noreturn]] void no_session(const std::string& detail) {
  throw Error(Exit::no_session, cat("no active session", detail));
}

/// The session that a call names, or else its project's latest.
class SessionChoice {
 public:
  explicit SessionChoice(const Call& call) : wanted_(call.text("session")) {
    auto folder = project_of(call.params());
    projects_ = {folder};
    if (fs::exists(folder / ".git")) return;
    // Outside a repository nothing marks a project's top, so the folders above may be it.
    while (folder != folder.parent_path()) projects_.push_back(folder = folder.parent_path());
  }

  [[nodiscard]] SessionPtr at_work(const Sessions& sessions) const {
    for (const auto& project : projects_) {
      if (auto live = sessions.find(project); live && (wanted_.empty() || live->state().charter.id == wanted_))
        return live;
    }
    return nullptr;
  }

  /// Blocks.
  std::string on_record(Store& store) const {
    for (const auto& project : projects_) {
      const auto ids = store.sessions_of(project);
      if (ids.empty()) continue;
      if (wanted_.empty() || holds(ids, wanted_)) return wanted_.empty() ? ids.front() : wanted_;
      refuse(project, " has no session \"", one_line(wanted_, 40), "\". Its latest: ", list_some(ids, 5), '.');
    }
    no_session(cat(" in ", projects_.front(), ". Begin one with afkctl run or afkctl start."));
  }

 private:
  std::string wanted_;
  Strings projects_;
};

auto task_ids(const State& state) {
  return state.tasks | std::views::transform(&Task::spec) | std::views::transform(&TaskSpec::id);
}

std::size_t position_among(const auto& ids, const std::string& session, const std::string& id) {
  auto found = std::ranges::find(ids, id);
  if (found == ids.end() && id == "integration") found = std::ranges::find(ids, integration_id);
  if (found == ids.end() && parse_integer(id)) found = std::ranges::find(ids, parse_integer(id), parse_integer);
  if (found == ids.end()) {
    refuse("session ", session, " has no task \"", one_line(id, 60),
           "\". Known ids: ", list_some(Strings(std::from_range, ids), 20), '.');
  }
  return static_cast<std::size_t>(found - ids.begin());
}

/// One of the two, unless `id` is empty.
struct Recalled {
  std::string id;
  std::optional<State> to_look_at;
  std::optional<Engine> to_act_on;
};

void recall(Daemon& daemon, const CallPtr& call, std::function<std::optional<std::string>(Store&)> choose,
            WithSession use, WithState look, std::function<void()> otherwise) {
  auto load = [&store = daemon.store, choose = std::move(choose), may_look = look != nullptr] {
    Recalled found{choose(store).value_or("")};
    if (found.id.empty()) return found;
    auto state = store.load(found.id);
    if (may_look && !state.is_active() && state.charter.driver == Driver::daemon) {
      found.to_look_at = std::move(state);
    } else {
      found.to_act_on.emplace(std::move(state));
    }
    return found;
  };
  auto loaded = [&daemon, kept = daemon.sessions.keep_in_memory(), use = std::move(use), look = std::move(look),
                 otherwise = std::move(otherwise)](Recalled found) {
    if (found.id.empty()) return otherwise();
    if (const auto newer = daemon.sessions.in_memory(found.id)) {
      daemon.loop.discard(std::move(found));
      return use(newer);
    }
    found.to_look_at ? look(std::move(*found.to_look_at)) : use(daemon.sessions.recall(std::move(*found.to_act_on)));
  };
  daemon.loop.offload(Lane::work, std::move(load), then(call, std::move(loaded)));
}

}  // namespace

void with_session(Daemon& daemon, const CallPtr& call, WithSession use, WithState look) {
  SessionChoice choice(*call);
  if (const auto live = choice.at_work(daemon.sessions)) return use(live);
  recall(
      daemon, call, [choice = std::move(choice)](Store& store) { return choice.on_record(store); }, std::move(use),
      std::move(look), nullptr);
}

void with_task(Daemon& daemon, const CallPtr& call, const ChooseTask& choose, const WithTask& use) {
  const auto in_memory = [choose, use](const SessionPtr& session) {
    const auto& state = session->state();
    use({session, &state}, choose(state.charter.id, Strings(std::from_range, task_ids(state))));
  };
  SessionChoice choice(*call);
  if (const auto live = choice.at_work(daemon.sessions)) return in_memory(live);
  daemon.loop.offload(
      Lane::work,
      [&store = daemon.store, choice = std::move(choice), choose] {
        const auto id = choice.on_record(store);
        return std::make_shared<const State>(store.load_task(id, choose(id, store.task_ids(id))));
      },
      then(call, [&daemon, call, in_memory, use](std::shared_ptr<const State> state) {
        // It has only just begun, or its end is not yet on record.
        state->is_active() ? with_session(daemon, call, in_memory) : use(std::move(state), 0);
      }));
}

void with_question(Daemon& daemon, const CallPtr& call, const std::string& id, WithSession use,
                   std::function<void()> otherwise) {
  for (const auto& session : daemon.sessions.active()) {
    if (session->state().find_decision(id)) return use(session);
  }
  recall(
      daemon, call, [id = lower(trim(id))](Store& store) { return store.session_that_asked(id); }, std::move(use),
      nullptr, std::move(otherwise));
}

void require_active(const SessionPtr& session) {
  const auto& now = session->state().session;
  if (!now.ending && session->now() >= now.deadline) session->feed(TimePassed{});
  if (!now.ending) return;
  require_unreported(session);
  if (now.ending == SessionStatus::expired) throw Error(Exit::budget_spent, now.stop_reason);
  if (now.ending == SessionStatus::stopped) throw Error(Exit::stopped, cat("Session stopped: ", now.stop_reason));
  no_session(": the last one is completing.");
}

void require_unreported(const SessionPtr& session) {
  const auto& state = session->state();
  if (state.session.status == SessionStatus::completed)
    no_session(cat(": the last one, ", state.charter.id, ", is completed."));
}

std::size_t task_named(const State& state, const std::string& id) {
  return position_among(task_ids(state), state.charter.id, id);
}

std::size_t task_named(const std::string& session, const Strings& ids, const std::string& id) {
  return position_among(ids, session, id);
}

Callback then_reply(CallPtr call, Answer answer) {
  return [call = std::move(call), answer = std::move(answer)]() mutable { call->reply(std::move(answer)); };
}

}  // namespace afk
