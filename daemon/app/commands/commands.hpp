#pragma once

// One function for each method in proto/methods.cpp. Each answers the call, now or later, or throws.

#include "app/daemon.hpp"

namespace afk {

void obey(Daemon& daemon, const CallPtr& call);
/// For an attempt's own socket, which can do nothing but speak for its task.
void obey_attempt(const SessionPtr& session, EffectId attempt, const CallPtr& call);

namespace command {

using Handler = void(Daemon& daemon, const CallPtr& call);
Handler plan, run, status, report, wait, logs, finding, shutdown;
Handler web, history;
Handler stop, pause, resume, extend, retry, skip, add, jobs, gc;
Handler start, tick, ask, check, answer, journal, defer, increment;
Handler hook, agent_setup, telegram, init, doctor;
Handler sync, watch, ship, pipeline;

}  // namespace command
}  // namespace afk
