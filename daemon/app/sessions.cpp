#include "app/sessions.hpp"

#include "app/log.hpp"
#include "common/codec.hpp"
#include "common/process.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

Path provisions_file(const Places& places, const std::string& session) {
  return places.session(session) / "environment.json";
}

}  // namespace

Sessions::Sessions(Loop& loop, const Places& places, Store& store, Recorder& recorder)
    : loop_(loop), places_(places), store_(store), recorder_(recorder) {}

void Sessions::resume_all() {
  const auto active = store_.active_sessions();
  for (const auto& id : active) {
    auto state = store_.load(id);
    auto provisions = capture([&] { return from_text<Provisions>(read_file(provisions_file(places_, id))); });
    log_info(cat("resuming session ", id));
    auto& session = adopt(std::move(state), provisions.value_or(Provisions{.caller = own_environment()}));
    session.feed(Opened{});
    if (!provisions) session.feed(StopRequested{cat("its environment was lost: ", provisions.error().what())});
  }
  // A daemon can be killed between a session's end and its clean-up.
  std::error_code none_yet;
  for (const auto& folder : fs::directory_iterator(places_.session(""), none_yet)) {
    const auto id = folder.path().filename().string();
    const bool is_untidy = fs::exists(provisions_file(places_, id)) || fs::exists(worktrees_folder(places_, id));
    if (is_untidy && !holds(active, id)) clear_away(id);
  }
}

Sessions::Reservation Sessions::reserve(const std::string& project) {
  if (const auto session = find(project)) {
    refuse("session ", session->state().charter.id, " is still active in ", project,
           ". Follow it with: afkctl wait   End it with: afkctl stop");
  }
  std::erase_if(reserved_, [](const auto& entry) { return entry.second.expired(); });
  if (reserved_.contains(project)) refuse("a session is just starting in ", project, ". See: afkctl status");
  auto reservation = std::make_shared<const std::string>(project);
  reserved_[project] = reservation;
  return reservation;
}

LiveSession& Sessions::open(State state, Provisions provisions) {
  if (suspending_) throw Error(Exit::unreachable, "the daemon is shutting down, so nothing was started. Try again.");
  log_info(cat("session ", state.charter.id, " starts in ", state.charter.project));
  recorder_.commit(writes_for_new(state), [] {});
  auto& session = adopt(std::move(state), std::move(provisions));
  session.feed(Opened{});
  return session;
}

std::shared_ptr<LiveSession> Sessions::find(const std::string& project) const {
  const auto found = live_.find(project);
  return found == live_.end() ? nullptr : found->second;
}

LiveSession& Sessions::adopt(State state, Provisions provisions) {
  const auto project = state.charter.project;
  auto& session = *(live_[project] = std::make_shared<LiveSession>(loop_, recorder_, places_, std::move(state),
                                                                   std::move(provisions)));
  session.follow([this, project](const LiveSession& followed, const std::vector<News>&) {
    if (followed.has_ended()) retire(project);
    check_suspension();
    return !followed.has_ended();
  });
  return session;
}

void Sessions::retire(const std::string& project) {
  auto session = std::move(live_.extract(project).mapped());
  const auto& state = session->state();
  log_info(cat("session ", state.charter.id, " is ", name_of(state.session.status), ": ", state.session.stop_reason));
  clear_away(state.charter.id);
  // Its other followers have yet to hear of its end.
  loop_.post([session = std::move(session)] {});
}

void Sessions::clear_away(const std::string& session) {
  std::error_code already_gone;
  fs::remove(provisions_file(places_, session), already_gone);
  loop_.offload(
      Lane::work,
      [seed = seed_folder(places_, session), worktrees = worktrees_folder(places_, session)] {
        remove_tree(seed);
        remove_slots(worktrees);
        return_free_memory();
      },
      [](const Result<void>& result) {
        if (!result) log_error(result.error().what());
      });
}

void Sessions::suspend_all(Callback suspended) {
  if (std::exchange(suspending_, true)) return;
  suspended_ = std::move(suspended);
  for (const auto& [project, session] : live_) session->feed(Suspended{});
  check_suspension();
}

void Sessions::check_suspension() {
  if (suspended_ && std::ranges::all_of(live_, [](const auto& entry) { return entry.second->is_at_rest(); })) {
    std::exchange(suspended_, nullptr)();
  }
}

void save_provisions(const Places& places, const std::string& session, const Provisions& provisions) {
  replace_file(provisions_file(places, session), to_text(provisions));
}

std::string claim_session_id(const Places& places, Time now, Duration utc_offset) {
  fs::create_directories(places.session(""));
  const auto stamp = format_time(now, "%Y%m%d-%H%M%S", utc_offset);
  auto id = stamp;
  for (int twin = 2; !fs::create_directory(places.session(id)); ++twin) id = cat(stamp, twin < 10 ? "-0" : "-", twin);
  return id;
}

}  // namespace afk
