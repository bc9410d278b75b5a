#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/opening/project_settings.hpp"
#include "app/session_files.hpp"
#include "common/clock.hpp"
#include "engine/opening.hpp"
#include "git/work_branch.hpp"
#include "report/dashboard.hpp"
#include "report/journal.hpp"

namespace afk {
namespace {

Duration positive_duration(const Call& call, std::string_view name, Duration unit, Duration usual,
                           std::string_view complaint) {
  const auto duration = call.has(name) ? parse_duration(call.text(name), unit).value_or(0s) : usual;
  if (duration <= 0s) refuse(complaint, ", and not \"", one_line(call.text(name), 40), "\".");
  return duration;
}

double budget_percent(const Call& call) {
  if (!call.has("budget") || call.text("budget") == "default") return 0;
  const auto percent = parse_decimal(trim(replace_all(call.text("budget"), "%", ""))).value_or(0);
  if (percent <= 0 || percent > 100)
    refuse("BUDGET% must be above 0 and at most 100, and not \"", one_line(call.text("budget"), 40), "\".");
  return percent;
}

struct Started {
  State state;
  Contact contact;
};

Started prepare(const Request& request, const Places& places, Charter charter, bool makes_branch,
                const Conversations::Known& starter) {
  charter.project = request.project;
  charter.utc_offset = request.utc_offset;
  const auto caller = read_project_settings(request, charter);
  auto contact = find_contact(charter, caller, charter.notices);
  charter.created = wall_time();
  charter.id = claim_session_id(places, charter.created, charter.utc_offset);
  save_contact(places, charter.id, contact);
  if (fs::exists(request.project / ".git")) isolate(Git::in_checkout(request.project, caller), makes_branch, charter);

  const auto deadline = charter.created + request.budget;
  auto state = opening_state(std::move(charter), deadline, {}, {});
  state.session.guard.conversation = starter.id;
  state.session.allowance.last = starter.allowance ? starter.allowance : allowance_in_transcript(starter.transcript);
  return {std::move(state), std::move(contact)};
}

}  // namespace

void command::start(Daemon& daemon, const CallPtr& call) {
  Request request(call->params());
  request.budget =
      positive_duration(*call, "hours", 1h, 2h, "HOURS must be a positive number, or a duration such as 90m");
  const auto checkpoint =
      positive_duration(*call, "checkpoint", 1min, 30min, "--checkpoint must be a positive number of minutes");
  Charter charter{.driver = Driver::agent, .checkpoint_every = std::max<Duration>(checkpoint, 100ms)};
  const auto weekly_percent = budget_percent(*call);
  auto reservation = daemon.sessions.reserve(request.project);
  const auto starter = daemon.conversations.starter(request.project, request.caller);
  if (const auto earlier = daemon.sessions.guarding(starter.id)) {
    refuse("this conversation has had session ", earlier->state().charter.id, ". Only its user can ask for another.");
  }
  if (!starter.id.empty()) daemon.conversations.note(starter.id).starting_in.reset();
  daemon.loop.offload(
      Lane::work,
      [&places = daemon.places, request = std::move(request), charter = std::move(charter),
       makes_branch = !call->flag("no-branch"),
       starter] { return prepare(request, places, charter, makes_branch, starter); },
      then(call, [&daemon, call, weekly_percent, reservation = std::move(reservation)](Started started) {
        started.state.session.caps = {.weekly_percent = weekly_percent};
        for (const auto& notice : started.state.charter.notices) call->notice(notice);
        const auto session = daemon.sessions.open(std::move(started.state), {}, std::move(started.contact));
        const auto& state = session->state();
        session->feed(TimePassed{}, then_reply(call, call->flag("json") ? Answer{.data = state_json(state)}
                                                                        : Answer{.text = start_text(state)}));
      }));
}

}  // namespace afk
