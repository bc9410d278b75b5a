#pragma once

// What comes back from another machine is a claim. These check its form; the vault checks the commits themselves.

#include "common/json.hpp"
#include "worker/job.hpp"

namespace afk {

/// Stores a part of one of the few files that a host may send.
void admit_piece(const Json& params, const Job& job);
Usage admit_usage(const Json& usage);
JobResult admit_result(const Json& result, const Job& job, const std::string& host);
/// What an agent that was lost is charged: all that it was allowed, since it may have gone on unseen.
Usage with_whole_share(Usage last_heard, const AgentJob& agent);

}  // namespace afk
