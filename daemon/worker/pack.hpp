#pragma once

// Git's two ways of storing objects, from gitformat-pack(5).

#include <string>
#include <string_view>
#include <vector>

namespace afk {

struct GitObject {
  /// "commit", "tree" or "blob".
  std::string kind;
  std::string content;
};

/// From the bytes of a loose object. Throws when it is damaged, of another kind, or holds more than `most` bytes.
GitObject inflate_object(std::string_view loose, std::size_t most);
/// With no deltas.
std::string make_pack(const std::vector<GitObject>& objects);

}  // namespace afk
