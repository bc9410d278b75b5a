#pragma once

#include "common/file.hpp"
#include "common/text.hpp"

namespace afk {

/// Makes `folder` hold these files, by relative path, and nothing else. A path that ends in a slash is a folder.
///
/// Like removing it and writing it anew, but plain files and folders that are in the right place are used again, which
/// is much cheaper. No link is followed. Nothing may be running that could write there.
void lay_out(const Path& folder, const Variables& files);

}  // namespace afk
