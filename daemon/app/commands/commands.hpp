#pragma once

// One function for each method in proto/methods.cpp. Each answers the call, now or later, or throws.

#include "app/daemon.hpp"

namespace afk {

void obey(Daemon& daemon, const CallPtr& call);

namespace command {
void plan(Daemon& daemon, const CallPtr& call);
void run(Daemon& daemon, const CallPtr& call);
void status(Daemon& daemon, const CallPtr& call);
void report(Daemon& daemon, const CallPtr& call);
void wait(Daemon& daemon, const CallPtr& call);
void logs(Daemon& daemon, const CallPtr& call);
void stop(Daemon& daemon, const CallPtr& call);
void shutdown(Daemon& daemon, const CallPtr& call);
}  // namespace command

}  // namespace afk
