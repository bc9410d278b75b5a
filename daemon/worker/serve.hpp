#pragma once

namespace afk {

/// Answers one `run` request on the standard streams.
void serve_one_job();

}  // namespace afk
