#include "app/watches.hpp"

#include "app/log.hpp"
#include "app/opening/forge_view.hpp"
#include "app/opening/prepare.hpp"
#include "app/opening/project_settings.hpp"
#include "common/clock.hpp"
#include "common/codec.hpp"
#include "git/digest.hpp"

namespace afk {
namespace {

/// What a watch remembers of one night. Used by one look at a time.
struct Vigil {
  Span span;
  std::unique_ptr<ForgeView> view;
  /// The forge's pulse when it last had nothing to do.
  std::optional<std::string> idle_pulse;
  Strings served;
  std::string problem;
};

struct Sighting {
  /// For the list of watches.
  std::string doing;
  /// Until the next look; nothing for the rest of the night.
  std::optional<Duration> pause;
  bool has_news = false;
  std::optional<Prepared> session;
};

Request request_of(const WatchOrder& order, const Vigil& vigil) {
  Request request(parse_json(order.params).value());
  request.until = vigil.span.end;
  request.utc_offset = utc_offset_at(wall_time()) + order.zone_shift;
  request.mission.is_watched = true;
  request.mission.served = vigil.served;
  return request;
}

/// Blocks. One request to the forge, once it is connected.
Sighting take_the_pulse(const WatchOrder& order, Vigil& vigil, Store& store, std::string& pulse) {
  // An owner who said STOP does not want the same work to start again a minute later.
  if (const auto why = store.watched_night(order.project, vigil.span.start).ended_by; !why.empty())
    return {cat("done for the night (", why, ')')};
  if (!vigil.view) {
    Charter unused;
    auto caller = read_project_settings(request_of(order, vigil), unused);
    vigil.view = std::make_unique<ForgeView>(Git::in_checkout(order.project, caller), caller);
  }
  pulse = vigil.view->forge().pulse();
  return {"nothing to do", order.every, pulse != vigil.idle_pulse};
}

/// Blocks. Stacks come first, so that new work stands on pull requests that are in step.
Sighting look_for_work(const WatchOrder& order, Vigil& vigil, const Places& places, Store& store,
                       const std::string& pulse) {
  auto request = request_of(order, vigil);
  request.mission.spent = store.watched_night(order.project, vigil.span.start).spent;
  for (const auto source : {Mission::Source::stacks, Mission::Source::issues}) {
    request.mission.source = source;
    auto prepared = prepare_run(request, places, store);
    if (!prepared.has_work) continue;
    vigil.served.push_back(prepared.digest);
    return {cat("session ", prepared.state.charter.id, " is at work"), order.every, false, std::move(prepared)};
  }
  vigil.idle_pulse = pulse;
  return {"nothing to do", order.every};
}

template <class Look>
Sighting despite_trouble(const WatchOrder& order, Vigil& vigil, Look look) {
  const auto stuck = [&](const std::exception& error, Duration wait) {
    if (std::exchange(vigil.problem, error.what()) != error.what())
      log_error(cat("watch of ", order.project, ": ", error.what()));
    return Sighting{cat("stuck: ", one_line(error.what(), 400)), std::max(wait, 5 * order.every)};
  };
  try {
    return look();
  } catch (const ForgeAway& away) {
    return stuck(away, away.wait);
  } catch (const Error& error) {
    if (error.code() == Exit::budget_spent) return {cat("done for the night (", error.what(), ')')};
    // Its token may have been replaced.
    vigil.view.reset();
    return stuck(error, {});
  } catch (const std::exception& error) {
    return stuck(error, {});
  }
}

}  // namespace

class Watches::Watcher : public std::enable_shared_from_this<Watcher> {
 public:
  Watcher(Watches& owner, WatchOrder given)
      : order(std::move(given)), owner_(owner), alarm_(owner.services_.loop, [this] { look(); }) {
    alarm_.ring_in(1ms);
  }

  const WatchOrder order;
  std::string doing = "starting";

 private:
  [[nodiscard]] bool is_current() const {
    const auto found = owner_.watchers_.find(order.project);
    return found != owner_.watchers_.end() && found->second.get() == this;
  }

  void look() {
    if (!is_current()) return;
    const auto now = wall_time();
    const auto span = order.hours.next_span(now, utc_offset_at(now) + order.zone_shift);
    if (now < span.start) {
      doing = "outside its hours";
      vigil_ = {};
      // The clocks may change before then.
      return alarm_.ring_in(std::min<Duration>(span.start - now, 1h));
    }
    if (now >= vigil_.span.end) vigil_ = {span};
    if (owner_.sessions_.find(order.project)) return alarm_.ring_in(order.every);
    off_the_loop([this] { return take_the_pulse(order, vigil_, owner_.store_, pulse_); }, nullptr);
  }

  template <class Look>
  void off_the_loop(Look step, Sessions::Reservation reservation) {
    owner_.services_.loop.offload(
        Lane::apart, [this, step] { return despite_trouble(order, vigil_, step); },
        [self = shared_from_this(), reservation = std::move(reservation)](Result<Sighting> seen) {
          self->act_on(std::move(seen.value()));
        });
  }

  void act_on(Sighting seen) {
    if (!is_current()) return;
    if (auto reservation = seen.has_news
                               ? capture([&] { return owner_.sessions_.reserve(order.project); }).value_or(nullptr)
                               : nullptr) {
      return off_the_loop(
          [this] { return look_for_work(order, vigil_, owner_.services_.places, owner_.store_, pulse_); },
          std::move(reservation));
    }
    doing = std::move(seen.doing);
    if (auto& prepared = seen.session) {
      const auto opened = capture([&] {
        owner_.sessions_.open(std::move(prepared->state), std::move(prepared->provisions),
                              std::move(prepared->contact));
      });
      if (!opened) doing = cat("stuck: ", opened.error().what());
    }
    alarm_.ring_in(seen.pause.value_or(std::max<Duration>(vigil_.span.end - wall_time(), 1s)));
  }

  Watches& owner_;
  Alarm alarm_;
  Vigil vigil_;
  std::string pulse_;
};

Watches::Watches(Services& services, Store& store, Sessions& sessions)
    : services_(services), store_(store), sessions_(sessions) {}

void Watches::resume_all() {
  std::error_code none_yet;
  for (const auto& file : fs::directory_iterator(file_of("").parent_path(), none_yet)) {
    if (file.path().extension() != ".json") continue;
    const auto order = capture([&] { return from_text<WatchOrder>(read_file(file.path())); });
    if (order) watchers_[order->project] = std::make_shared<Watcher>(*this, *order);
    if (!order) log_error(cat("the watch in ", file.path().string(), " cannot be read: ", order.error().what()));
  }
}

void Watches::set(WatchOrder order) {
  const auto project = order.project;
  fs::create_directories(file_of(project).parent_path());
  replace_file(file_of(project), to_text(order));
  watchers_[project] = std::make_shared<Watcher>(*this, std::move(order));
}

bool Watches::remove(const std::string& project) {
  fs::remove(file_of(project));
  return watchers_.erase(project) > 0;
}

std::string Watches::describe() const {
  std::string text;
  for (const auto& [project, watcher] : watchers_)
    text += cat(project, "  ", watcher->order.hours.text(), "  ", watcher->doing, '\n');
  return text.empty() ? "No project is watched.\n" : text;
}

Json Watches::to_json() const {
  auto list = Json::array();
  for (const auto& [project, watcher] : watchers_)
    list.push_back({{"project", project}, {"hours", watcher->order.hours.text()}, {"doing", watcher->doing}});
  return {{"watches", std::move(list)}};
}

Path Watches::file_of(const std::string& project) const {
  return services_.places.state / "watches" / (sha256(project).substr(0, 16) + ".json");
}

}  // namespace afk
