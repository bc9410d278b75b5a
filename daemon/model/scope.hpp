#pragma once

// A task's Scope: globs. `*` stays within a name and `**` crosses folders. A glob that names a folder covers all in it,
// and a wildcard with no slash, such as *.py, applies in every folder.

#include "common/text.hpp"

namespace afk {

bool is_in_scope(const Strings& globs, const std::string& path);
/// Whether some path could be in both. It errs towards yes.
bool scopes_overlap(const Strings& first, const Strings& second);

/// The positions of as many scopes as can be had of which none overlaps another or `taken`, up to `most`. Earlier ones
/// win a tie.
std::vector<std::size_t> largest_disjoint_set(const std::vector<Strings>& scopes, const Strings& taken,
                                              std::size_t most);

}  // namespace afk
