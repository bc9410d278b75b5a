#include "app/sessions.hpp"

#include "app/log.hpp"
#include "app/session_files.hpp"
#include "common/clock.hpp"
#include "common/process.hpp"
#include "git/stock.hpp"
#include "git/vault.hpp"
#include "launch/bulk_removal.hpp"

namespace afk {
namespace {

// A conversation that nobody returns to would otherwise be remembered for ever.
constexpr Duration longest_guard = 7 * 24h;

/// Those that the record names and the vault no longer has. Stocks a vault that has lost the base too.
Strings lost_commits(const State& state, const Variables& caller) {
  auto repository = state.charter.repository;
  if (Strings unheard; !Vault(repository.vault).has_commit(repository.base)) stock_vault(repository, caller, unheard);
  const Vault vault(repository.vault);
  Strings lost;
  for (const auto& task : state.tasks) {
    const auto& commit = task.saved_work ? task.saved_work->commit : task.work.commit;
    if (!commit.empty() && !task.merged && !vault.has_commit(commit)) lost.push_back(commit);
  }
  return lost;
}

}  // namespace

Sessions::Sessions(Services& services, Store& store) : services_(services), store_(store) {}

Sessions::~Sessions() {
  for (const auto& [id, session] : unsettled_) session->drop_followers();
}

void Sessions::resume_all() {
  const auto& places = services_.places;
  for (const auto& id : store_.unsettled_sessions(wall_time() - longest_guard)) {
    auto state = store_.load(id);
    const bool needs_provisions = state.is_active() && state.charter.driver == Driver::daemon;
    const auto provisions = capture([&] { return needs_provisions ? load_provisions(places, id) : Provisions{}; });
    if (state.is_active()) log_info(cat("resuming session ", id));
    const auto lost =
        capture([&] { return needs_provisions && provisions ? lost_commits(state, provisions->caller) : Strings{}; });
    const auto session = adopt(Engine(std::move(state)), provisions.value_or(Provisions{.caller = own_environment()}),
                               load_contact(places, id));
    unsettled_[id] = session;
    session->feed(Opened{});
    if (!provisions) session->feed(StopRequested{cat("its environment was lost: ", provisions.error().what())});
    if (!lost) session->feed(StopRequested{cat("its commits cannot be read: ", lost.error().what())});
    if (lost && !lost->empty()) session->feed(CommitsLost{*lost});
  }
  // A daemon can be killed between a session's end and its clean-up.
  for (const auto& id : untidy_sessions(places)) {
    const auto found = unsettled_.find(id);
    if (found == unsettled_.end()) erase_contact(places, id);
    if (found == unsettled_.end() || found->second->has_ended()) clear_away(id);
  }
}

Sessions::Reservation Sessions::reserve(const std::string& project) {
  if (const auto session = find(project); session && session->state().is_active()) {
    refuse("session ", session->state().charter.id, " is still active in ", project,
           ". See it with: afkctl status   End it with: afkctl stop");
  }
  std::erase_if(reserved_, [](const auto& entry) { return entry.second.expired(); });
  if (reserved_.contains(project)) refuse("a session is just starting in ", project, ". See: afkctl status");
  auto reservation = std::make_shared<const std::string>(project);
  reserved_[project] = reservation;
  return reservation;
}

SessionPtr Sessions::open(State state, Provisions provisions, Contact contact) {
  if (suspending_) throw Error(Exit::unreachable, "the daemon is shutting down, so nothing was started. Try again.");
  const auto id = state.charter.id;
  log_info(cat("session ", id, " starts in ", state.charter.project));
  state.session.reach = contact.reach();
  services_.recorder.commit(writes_for_new(state), [] {});
  auto session = unsettled_[id] = adopt(Engine(std::move(state)), std::move(provisions), std::move(contact));
  session->feed(Opened{});
  return session;
}

std::shared_ptr<void> Sessions::keep_in_memory() {
  auto keeper = std::make_shared<std::vector<SessionPtr>>();
  for (const auto& [id, session] : in_memory_) keeper->push_back(session.lock());
  std::erase_if(keepers_, [](const auto& earlier) { return earlier.expired(); });
  keepers_.push_back(keeper);
  return keeper;
}

SessionPtr Sessions::in_memory(const std::string& id) const {
  const auto found = in_memory_.find(id);
  return found == in_memory_.end() ? nullptr : found->second.lock();
}

SessionPtr Sessions::find(const std::string& project) const {
  SessionPtr closing;
  for (const auto& [id, session] : unsettled_) {
    if (session->state().charter.project != project || session->has_ended()) continue;
    if (session->state().is_active()) return session;
    closing = session;
  }
  return closing;
}

SessionPtr Sessions::guarding(const std::string& conversation) const {
  SessionPtr latest;
  for (const auto& [id, session] : unsettled_) {
    if (!conversation.empty() && session->state().session.guard.conversation == conversation) latest = session;
  }
  return latest;
}

std::vector<SessionPtr> Sessions::active() const {
  std::vector<SessionPtr> found;
  for (const auto& [id, session] : unsettled_) {
    if (session->state().is_active()) found.push_back(session);
  }
  return found;
}

SessionPtr Sessions::adopt(Engine engine, Provisions provisions, Contact contact) {
  auto session = std::make_shared<LiveSession>(services_, std::move(engine), std::move(provisions), std::move(contact));
  std::erase_if(in_memory_, [](const auto& entry) { return entry.second.expired(); });
  in_memory_[session->state().charter.id] = session;
  for (const auto& weak : keepers_) {
    if (const auto keeper = weak.lock()) keeper->push_back(session);
  }
  session->follow([this, own = session.get(), was_cleared_away = session->has_ended()](
                      const LiveSession&, const std::vector<News>&) mutable {
    review(own->shared_from_this(), was_cleared_away);
    return true;
  });
  return session;
}

void Sessions::review(const SessionPtr& session, bool& was_cleared_away) {
  const auto& state = session->state();
  if (session->has_ended()) {
    if (!std::exchange(was_cleared_away, true)) {
      log_info(
          cat("session ", state.charter.id, " is ", name_of(state.session.status), ": ", state.session.stop_reason));
      clear_away(state.charter.id);
    }
    if (state.pending.empty()) erase_contact(services_.places, state.charter.id);
    if (state.pending.empty() && state.session.guard.conversation.empty()) unsettled_.erase(state.charter.id);
  }
  listen();
  wakefulness_.set(!active().empty());
  check_suspension();
}

void Sessions::clear_away(const std::string& session) {
  erase_provisions(services_.places, session);
  services_.loop.offload(
      Lane::apart,
      [&places = services_.places, session] {
        remove_worktrees(places, session);
        return_free_memory();
      },
      [](const Result<void>& result) {
        if (!result) log_error(result.error().what());
      });
}

void Sessions::listen_also_to(const Bot* bot) {
  being_set_up_ = bot;
  listen();
}

void Sessions::listen() {
  std::set<const Bot*> wanted{being_set_up_};
  for (const auto& session : active()) wanted.insert(session->messenger().bot());
  services_.bots.listen_to(wanted);
}

void Sessions::suspend_all(Callback suspended) {
  if (std::exchange(suspending_, true)) return;
  wind_up_removals();
  suspended_ = std::move(suspended);
  for (const auto& [id, session] : unsettled_) session->feed(Suspended{});
  check_suspension();
}

void Sessions::check_suspension() {
  if (suspended_ && std::ranges::all_of(unsettled_, [](const auto& entry) { return entry.second->is_at_rest(); })) {
    std::exchange(suspended_, nullptr)();
  }
}

}  // namespace afk
