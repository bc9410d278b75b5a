#include "app/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "common/text.hpp"

namespace afk {
namespace {

constexpr std::size_t largest_log = std::size_t{5} << 20U;
constexpr std::size_t older_files = 3;
constexpr std::size_t longest_line = 2000;

spdlog::logger& logger() {
  static spdlog::logger made("afkd", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return made;
}

}  // namespace

void log_to_file(const Path& path) {
  logger().sinks().push_back(std::make_shared<spdlog::sinks::rotating_file_sink_mt>(path, largest_log, older_files));
  logger().set_pattern("%Y-%m-%d %H:%M:%S.%e %l %v");
  logger().flush_on(spdlog::level::info);
}

void log_info(std::string_view text) { logger().log(spdlog::level::info, one_line(text, longest_line)); }
void log_error(std::string_view text) { logger().log(spdlog::level::err, one_line(text, longest_line)); }

}  // namespace afk
