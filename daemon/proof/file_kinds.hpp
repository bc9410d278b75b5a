#pragma once

// What a file is to a gate, as far as its name tells.

#include <string>
#include <string_view>

namespace afk {

/// Code, as opposed to prose and data. `text` is looked at only for a name with no extension.
bool is_source(const std::string& path, std::string_view text = "");
/// A test, or what tests are made of: helpers, fixtures, expected output.
bool is_test(const std::string& path);
/// It tells a test runner or linter what to run, and does nothing else.
bool is_runner_setting(const std::string& path);
/// It says how to build, and may also say how to test.
bool is_build_file(const std::string& path);
bool is_makefile(const std::string& path);
/// Its name says that it serves checking and building, not the product.
bool sounds_like_a_check(const std::string& path);
/// Such a folder holds checks and parts of the product alike.
bool is_in_a_tools_folder(const std::string& path);
/// No gate is expected to run it.
bool is_illustration(const std::string& path);

}  // namespace afk
