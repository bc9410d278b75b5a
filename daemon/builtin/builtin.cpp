#include "builtin/builtin.hpp"

namespace afk {

const Variables& builtin_files() {
  static const Variables files{
#include "builtin_files.inc"
  };
  return files;
}

}  // namespace afk
