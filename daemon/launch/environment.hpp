#pragma once

#include "model/settings.hpp"

namespace afk {

/// Whether agents and gates get this variable of the caller's.
bool is_passed_on(const std::string& name, const Settings& settings);
/// What every command of an attempt starts with.
Variables attempt_environment(const Variables& caller, const Settings& settings);

}  // namespace afk
