#pragma once

#include "model/forge.hpp"

namespace afk {

/// `origin_urls` are the remote's URL as it is written and as git rewrites it. Refuses a forge that it cannot tell.
Remote locate_forge(const Strings& origin_urls, const Variables& caller);
/// Blocks. From the caller's environment, or from `gh`. Refuses when there is none.
std::string find_forge_token(const Remote& remote, const Variables& caller);

}  // namespace afk
