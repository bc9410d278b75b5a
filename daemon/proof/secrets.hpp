#pragma once

#include <string>
#include <vector>

#include "common/text.hpp"

namespace afk {

struct Secret {
  std::size_t start = 0;
  std::size_t size = 0;
  /// "a private key".
  std::string kind;
};

/// In order, and not overlapping. `known` are values that are secret whatever they look like.
std::vector<Secret> find_secrets(const std::string& path, std::string_view text, const Strings& known = {});
std::string without(std::string_view text, const std::vector<Secret>& secrets);
/// For logs and reports.
std::string without_secrets(std::string_view text);

}  // namespace afk
