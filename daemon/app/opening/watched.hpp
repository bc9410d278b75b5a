#pragma once

// What the earlier sessions of a watch's night mean for its next.

#include "model/session.hpp"
#include "model/task.hpp"

namespace afk {

/// A watch's caps are for its whole night. Throws Exit::budget_spent when nothing is left of one.
void deduct_what_is_spent(const Caps& spent, Settings& settings);

/// Prepared::digest. Empty when there is nothing to do.
std::string digest_of_the_work(const std::string& base, const std::vector<Task>& tasks);

}  // namespace afk
