#include "git/digest.hpp"

#include <fcntl.h>
#include <openssl/evp.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <memory>

namespace afk {
namespace {

class Hasher {
 public:
  Hasher() { EVP_DigestInit(context_.get(), EVP_sha256()); }

  /// False when there was nothing to add.
  bool add(std::string_view bytes) {
    return !bytes.empty() && EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1;
  }

  std::string finish() {
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal(context_.get(), digest.data(), nullptr);
    std::string text;
    boost::algorithm::hex_lower(digest, std::back_inserter(text));
    return text;
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string sha256(std::string_view bytes) {
  Hasher hasher;
  hasher.add(bytes);
  return hasher.finish();
}

std::string sha256_of_file(const Path& path) {
  const auto file = open_file(path, O_RDONLY);
  Hasher hasher;
  while (hasher.add(read_all(file.get(), std::size_t{1} << 20U))) {
  }
  return hasher.finish();
}

}  // namespace afk
