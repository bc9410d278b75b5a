#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/opening/forge_view.hpp"
#include "app/opening/project_settings.hpp"
#include "app/shipping.hpp"

// afkctl calls it twice: for what a GO would do, and then with the owner's word and the text that they were shown.

namespace afk {
namespace {

struct Passage {
  Voyage voyage;
  std::string preview;
};

/// Blocks. Refuses what could not be shipped.
Passage plan_the_passage(State state, const Request& request) {
  Charter unused;
  auto caller = read_project_settings(request, unused);
  auto& remote = state.charter.ships_to;
  if (!remote) remote = forge_of(Git::in_checkout(state.charter.project, caller), caller);
  if (remote) add_forge_token(*remote, caller);
  const Voyage voyage(state, caller);
  voyage.check();

  const auto cargo = cargo_of(state);
  std::string text;
  for (const auto index : cargo.tasks) {
    const auto& task = state.tasks[index];
    text +=
        cat(task.spec.id, "  ", one_line(task.spec.title, 70), "  (", count_of(task.work.files.count, "file"), ")\n");
  }
  return {voyage, printable(cat(text, "A GO will ", describe_shipping(state, cargo), ".\n"))};
}

void show_how_it_went(const SessionPtr& session, const CallPtr& call) {
  const auto& now = session->state().session;
  now.shipped.empty() ? call->reject(Error(Exit::needs_person, cat("not shipped: ", now.ship_problem)))
                      : call->reply({.text = now.shipped + '\n'});
}

void set_sail(Daemon& daemon, const CallPtr& call, const SessionPtr& session, Passage passage) {
  if (call->text("shown") != passage.preview)
    refuse("what would be shipped has changed since it was shown. Nothing was done.");
  const auto& state = session->state();
  if (state.is_active()) {
    const auto asked = std::ranges::find(state.decisions, Topic::ship, &Decision::topic);
    session->feed(
        Answered{static_cast<std::size_t>(asked - state.decisions.begin()), cat(verb::go), cat(verb::go), Via::cli});
    return session->await(
        1h, [&ending = *session] { return ending.has_ended(); }, [session, call] { show_how_it_went(session, call); });
  }
  daemon.loop.offload(
      Lane::apart, [voyage = std::move(passage.voyage)] { return voyage.sail(); },
      [session, call](Result<std::string> done) {
        session->feed(Shipped{0, std::move(done)}, [session, call] { show_how_it_went(session, call); });
      });
}

}  // namespace

void command::ship(Daemon& daemon, const CallPtr& call) {
  with_session(daemon, call, [&daemon, call](const SessionPtr& session) {
    const auto& state = session->state();
    const auto asked = std::ranges::find(state.decisions, Topic::ship, &Decision::topic);
    const bool was_asked = asked != state.decisions.end();
    if (call->flag("unless-asked") && (was_asked || cargo_of(state).commit.empty())) return call->reply({});
    if (state.is_active() && !(was_asked && asked->status == DecisionStatus::pending))
      refuse("session ", state.charter.id, " is still active. Follow it to its end with: afkctl wait");
    if (state.charter.forge) refuse("session ", state.charter.id, " published its work itself. See: afkctl report");
    if (!state.session.shipped.empty()) refuse("session ", state.charter.id, " is already ", state.session.shipped);
    if (call->has("word") && trim(call->text("word")) != verb::go)
      return call->reply({.code = Exit::needs_person, .why = "Nothing was shipped: only a literal GO does that."});

    session->copy_state([&daemon, call, session, request = Request(call->params())](State copy) {
      daemon.loop.offload(
          Lane::apart,
          [copy = std::move(copy), request]() mutable { return plan_the_passage(std::move(copy), request); },
          then(call, [&daemon, call, session](Passage passage) {
            call->has("word") ? set_sail(daemon, call, session, std::move(passage))
                              : call->reply({.text = passage.preview});
          }));
    });
  });
}

}  // namespace afk
