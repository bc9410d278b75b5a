#pragma once

#include <string>

namespace afk {

/// Offers the commands that an agent may use as MCP tools on the standard streams, until its input ends.
void serve_mcp(const std::string& path);

}  // namespace afk
