#pragma once

#include <string>
#include <vector>

#include "common/json.hpp"

namespace afk {

/// Markup, a terminal's escape and a change of direction, to break out of an element or either kind of attribute.
inline const std::string hostile_text =
    "\"'><img src=//hostile.invalid/x onerror=alert(1)></pre></code></title></style></script><script>alert(2)</script>"
    "\" onfocus=\"alert(3)\" autofocus {} &lt; \x1b]0;title\x07\xE2\x80\xAE HOSTILE";

/// Opens the page in Chromium; tests/tools/browse.mjs has the steps and the result.
Json browse(const std::string& url, const std::vector<std::vector<Json>>& steps);
/// No script failed, nothing was fetched from elsewhere, and `hostile_text` stayed text.
void expect_unharmed(const Json& page);

}  // namespace afk
