#pragma once

// Gathers what the page shows from outside the state. All of it blocks.

#include "report/page/page.hpp"

namespace afk {

std::string draw_page(const State& state, Time now, const Variables& caller, bool is_live);
/// For a live page, which asks for each when it is opened.
std::string draw_diff(const Repository& repository, const Task& task);

/// 128 random bits, in hexadecimal.
std::string unguessable_word();

}  // namespace afk
