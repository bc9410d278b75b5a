#include "intake/statuses.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "common/text.hpp"

namespace afk {
namespace {

/// One of `words` after any decoration, then nothing but a remark: "**Done** (May 3)", "done in #12".
std::string status_pattern(std::string_view words) {
  return cat(R"((?i)^[^\pL\pN~]*(?:)", words, R"()(?:[\s*_`]*(?:$|[^\pL\s*_`/|?-])|[\s*_`]+(?:-|\|)", "|",
             R"((?:in|on|at|by|via|as|of)\b)))");
}

}  // namespace

std::optional<StatusMeaning> progress_of(std::string_view status) {
  static const RE2 done(
      status_pattern("done|completed?|resolved|closed|finished|merged|shipped|fixed|implemented|passed|passing"));
  static const RE2 tick(R"(\s*(?:[✅✔✓☑]\x{FE0F}?|\[[xX]\])\s*)");
  static const RE2 hedge(
      R"((?i)\b(?:not|except|but|partly|partially|mostly|almost|in part|reopened)\b|\[ \]|[❌❎✗✘✖☐⬜])");
  // Any other sign, such as a cross or an empty box, may say the opposite.
  static const RE2 agreeing_start(R"(^(?:[\s*_`"'“‘(\[<:.=>—–•✅✔✓☑🟢🟩💚🎉🚀✨👍🏁\x{FE0F}-])*\pL)");
  // A template's "done | pending", unlike "done | Owner: Kim".
  static const RE2 choices(R"(\|[^\pL\pN|@]*\pL[\pL _-]*[^\pL\pN|]*(?:\||$))");
  static const RE2 dropped(
      status_pattern("won['’]?t[ _-]?(?:fix|do)|cancell?ed|superseded|removed|deferred|obsolete|"
                     "duplicate|rejected|dropped|abandoned|skipped|deleted|tombstone|pinned"));
  static const RE2 to_do(
      status_pattern("to[ _-]?do|open|new|pending|planned|backlog|ready(?:[ _-]for[ _-]agent)?|"
                     "in[ _-]progress|doing|wip|(?:not[ _-])?started|not[ _-]done|blocked|failing"));
  if (RE2::FullMatch(status, tick)) return StatusMeaning::done;
  if (RE2::PartialMatch(status, to_do)) return StatusMeaning::to_do;
  const auto is_to_do = [](const std::string& part) { return RE2::PartialMatch(part, to_do); };
  if (RE2::PartialMatch(status, choices) || std::ranges::any_of(split(status, "|,;>"), is_to_do)) return std::nullopt;
  if (RE2::PartialMatch(status, done) && RE2::PartialMatch(status, agreeing_start) && !RE2::PartialMatch(status, hedge))
    return StatusMeaning::done;
  if (RE2::PartialMatch(status, dropped)) return StatusMeaning::dropped;
  return std::nullopt;
}

std::optional<bool> truth_of(std::string_view word) {
  const auto plain = lower(word);
  if (plain == "yes" || plain == "true" || plain == "1") return true;
  if (plain == "no" || plain == "false" || plain == "0") return false;
  return std::nullopt;
}

}  // namespace afk
