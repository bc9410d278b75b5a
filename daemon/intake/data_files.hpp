#pragma once

// Text to a Datum. Each refuses bad syntax with its file and line.

#include <string>
#include <string_view>

#include "common/text.hpp"
#include "intake/datum.hpp"

namespace afk {

/// Comments are allowed.
Datum json_datum(const std::string& path, std::string_view text);
/// A list of the values, one to a line. An array of them will do too.
Datum json_lines_datum(const std::string& path, std::string_view text);
Datum yaml_datum(const std::string& path, std::string_view text, Strings& notices);
/// The root element. An "&" or "<" that can only be text is read as text, with a notice.
Datum xml_datum(const std::string& path, std::string_view text, Strings& notices);

}  // namespace afk
