#include "worker/pack.hpp"

#include <sha1.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "common/text.hpp"

namespace afk {
namespace {

/// A pack numbers them from 1.
constexpr std::array<std::string_view, 3> object_kinds{"commit", "tree", "blob"};

const Bytef* bytes_of(std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); }

/// `convert` is zlib's compress or uncompress. Empty when it fails.
template <class Convert>
std::string through_zlib(const Convert& convert, std::string_view input, std::size_t room) {
  std::string output;
  output.resize_and_overwrite(room, [&](char* buffer, std::size_t) {
    uLongf size = room;
    return convert(reinterpret_cast<Bytef*>(buffer), &size, bytes_of(input), input.size()) == Z_OK ? size : 0;
  });
  return output;
}

/// The kind and four bits of the size, then seven bits at a time.
std::string entry_heading(const GitObject& object) {
  const auto number = static_cast<std::size_t>(std::ranges::find(object_kinds, object.kind) - object_kinds.begin()) + 1;
  std::string heading;
  auto byte = number << 4U | (object.content.size() & 0xFU);
  for (auto rest = object.content.size() >> 4U; rest > 0; rest >>= 7U) {
    heading += static_cast<char>(byte | 0x80U);
    byte = rest & 0x7FU;
  }
  return heading + static_cast<char>(byte);
}

}  // namespace

GitObject inflate_object(std::string_view loose, std::size_t most) {
  const auto whole = through_zlib(uncompress, loose, most);
  const auto start = whole.find('\0') + 1;
  const auto heading = [&](std::string_view kind) { return cat(kind, ' ', whole.size() - start, '\0'); };
  const auto* kind = std::ranges::find(object_kinds, whole.substr(0, start), heading);
  if (kind == object_kinds.end()) fail("an object cannot be read");
  return {std::string(*kind), whole.substr(start)};
}

std::string make_pack(const std::vector<GitObject>& objects) {
  std::string pack("PACK\0\0\0\2", 8);
  for (const auto shift : {24U, 16U, 8U, 0U}) pack += static_cast<char>(objects.size() >> shift);
  for (const auto& object : objects)
    pack += entry_heading(object) + through_zlib(compress, object.content, compressBound(object.content.size()));
  SHA1_CTX hash{};
  std::array<std::uint8_t, SHA1_DIGEST_LENGTH> digest{};
  SHA1Init(&hash);
  SHA1Update(&hash, bytes_of(pack), pack.size());
  SHA1Final(digest.data(), &hash);
  return pack.append(digest.begin(), digest.end());
}

}  // namespace afk
