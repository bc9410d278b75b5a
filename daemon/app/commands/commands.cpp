#include "app/commands/commands.hpp"

#include "app/commands/protocol.hpp"

namespace afk {

void obey(Daemon& daemon, const CallPtr& call) {
  using namespace command;
  static const std::map<std::string_view, Handler*> table{
      {"plan", plan},         {"run", command::run},
      {"status", status},     {"report", report},
      {"wait", wait},         {"logs", logs},
      {"finding", finding},   {"retry", retry},
      {"skip", skip},         {"add", add},
      {"jobs", jobs},         {"gc", gc},
      {"web", web},           {"history", history},
      {"stop", stop},         {"pause", command::pause},
      {"resume", resume},     {"extend", extend},
      {"start", start},       {"tick", tick},
      {"ask", ask},           {"check", check},
      {"answer", answer},     {"journal", journal},
      {"defer", defer},       {"increment", increment},
      {"hook", hook},         {"agent-setup", agent_setup},
      {"telegram", telegram}, {"shutdown", command::shutdown},
      {"auto", command::run}, {"sync", command::sync},
      {"watch", watch},       {"ship", ship},
      {"pipeline", pipeline}, {"init", init},
      {"doctor", doctor},
  };
  const auto found = table.find(call->method().name);
  if (found == table.end()) refuse(call->method().name, " is afkctl's own, and no method of the daemon.");
  found->second(daemon, call);
}

void obey_attempt(const SessionPtr& session, EffectId attempt, const CallPtr& call) {
  static const std::map<std::string_view, void (*)(const Speaker&, const CallPtr&)> table{
      {"tick", tick_for},   {"ask", ask_for},         {"check", check_for}, {"journal", journal_for},
      {"defer", defer_for}, {"finding", finding_for}, {"add", add_for}};
  const auto found = table.find(call->method().name);
  if (found == table.end())
    refuse("inside a task, afkctl can only tick, ask, check, journal, defer, file a finding and add a slice.");
  if (!session->state().pending.contains(attempt)) refuse("this attempt has ended.");
  found->second({session, session->state().attempts.at(attempt).task}, call);
}

void command::shutdown(Daemon& daemon, const CallPtr& call) {
  call->reply({});
  daemon.shut_down();
}

}  // namespace afk
