#pragma once

#include <functional>

#include "common/json.hpp"
#include "proto/methods.hpp"

namespace afk {

/// Takes the text for standard output or standard error, by that descriptor's number.
using Printer = std::function<void(int, std::string_view)>;
void print_plainly(int fd, std::string_view text);

/// Sends one command to the daemon, prints what comes back, and returns the exit code.
int converse(const Method& method, Json params, const Printer& print = print_plainly);

}  // namespace afk
