#include "proof/inert.hpp"

#include <re2/re2.h>

namespace afk {

std::string inert(std::string_view text) {
  static const RE2 closing(
      R"((?i)((?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|reopen(?:s|ed)?)[^\pL\pN#!]*?) ?)"
      R"(([#!]\d|GH-\d|[\w.-]+/[\w.-]+[#!]\d|https?://\S+/(?:issues|pulls?)/\d))");
  // An address has letters before its @.
  static const RE2 mention(R"((^|[^\pL\pN])@([\pL\pN_]))");
  static const RE2 skip(R"((?i)\[\s*((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\s*\])");
  static const RE2 trailer(R"((?i)(skip-checks)\s*:)");
  std::string out(text);
  RE2::GlobalReplace(&out, closing, R"(\1 issue \2)");
  // The word joiner shows as nothing.
  RE2::GlobalReplace(&out, mention, "\\1@\u2060\\2");
  RE2::GlobalReplace(&out, skip, R"((\1))");
  RE2::GlobalReplace(&out, trailer, R"(\1 =)");
  return out;
}

}  // namespace afk
