#pragma once

#include <string_view>

#include "model/settings.hpp"

namespace afk {

constexpr int most_jobs = 1000;

/// Every key that .afk.env may set.
const Strings& setting_names();

/// Refuses a value that its key cannot take, and passes over keys that are no settings. The values are laid over
/// `settings`.
Settings read_settings(const Variables& values, Settings settings = {});

/// Refuses the slips that the shell would take for commands, before it runs them: `KEY = value`, `KEY=two words`.
void check_settings_text(const std::string& file, std::string_view text);

}  // namespace afk
