#pragma once

#include <vector>

#include "model/session.hpp"
#include "worker/job.hpp"

namespace afk {

/// The machines that `--on` names, each with what it is to be told. Empty without the option.
///
/// `typed` is the caller's environment, and `caller` is that after .afk.env. Refuses a choice under which something
/// could not run or a cap could not bind, and fills in the charter's count of machines for gates.
std::vector<Posting> post_to(const Strings& chosen, const std::vector<Machine>& named, Charter& charter,
                             const Variables& typed, const Variables& caller);

/// One of them, with no regard to the others.
Posting posting_for(const std::string& chosen, const std::vector<Machine>& named, const Settings& settings,
                    const Variables& typed, const Variables& caller);

/// What this machine itself runs.
Machine local_share(const std::vector<Posting>& postings);

/// Sends the job there. What it has beyond the `usual` environment of this machine goes with it.
void address(Job& job, Posting posting, const Variables& usual);

}  // namespace afk
