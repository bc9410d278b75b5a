#pragma once

#include "model/diff.hpp"
#include "report/html.hpp"

namespace afk {

/// The changed lines of each file, with three around them, and without secrets. Past `bytes` it only names files.
Html diff_html(const Diff& diff, std::size_t bytes);

}  // namespace afk
