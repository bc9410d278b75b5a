#include "common/error.hpp"

#include <cerrno>
#include <system_error>

namespace afk {

void fail_with_errno(std::string_view what) { fail(what, ": ", std::generic_category().message(errno)); }

}  // namespace afk
