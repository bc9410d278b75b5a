#pragma once

#include "store/database.hpp"

namespace afk {

/// The statements that take a database from each version to the next. Once released, one is never edited.
const Strings& migrations();

/// Applies the steps that the database lacks, all or none. Leaves untouched a file that is newer, or is not afkd's.
void migrate(Database& database, const Path& path, const Strings& steps = migrations());

}  // namespace afk
