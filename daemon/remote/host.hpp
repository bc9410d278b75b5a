#pragma once

namespace afk {

/// `afk-worker --host`: takes one job from a courier on the standard streams, and has an ordinary worker run it.
///
/// If the courier goes, the worker is stopped and its work is kept, for a later courier or a person to fetch.
void host_one_job();

}  // namespace afk
