#include "proof/secrets.hpp"

#include <re2/re2.h>
#include <re2/set.h>

#include <array>
#include <memory>
#include <ranges>
#include <set>

#include "common/error.hpp"
#include "proof/file_kinds.hpp"

namespace afk {
namespace {

enum class Sureness : std::uint8_t {
  /// Its form says what it is.
  certain,
  /// Only its place does, so it must also look random, and not be in a test or an example.
  likely,
};

struct Pattern {
  const char* kind;
  Sureness sureness;
  /// Its first group is the secret.
  RE2 form;
};

const auto& patterns() {
  using enum Sureness;
  static const std::array<Pattern, 12> table{{
      {"a private key", certain,
       R"((?m)((?:^[ \t]*-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----\r?$|-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----(?:\\n|\s)+[A-Za-z0-9+/]{20}))"
       R"((?:\s*[\w-]+: .*)*(?:\\n|[A-Za-z0-9+\/=\s])*(?:-----END [A-Z0-9 ]+-----)?))"},
      {"an AWS access key", certain, R"(\b((?:AKIA|ASIA)[0-9A-Z]{16})\b)"},
      {"a GitHub token", certain, R"(\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}))"},
      {"a GitLab token", certain, R"(\b(glpat-[\w-]{20,}))"},
      {"a Slack token", certain, R"(\b(xox[abprs]-\d{6,}-[\w-]{10,}|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}))"},
      {"a model provider's key", certain,
       R"(\b(sk-(?:ant-[a-z]+\d\d|proj|svcacct)-[\w-]{20,}|sk-[A-Za-z0-9]{40,}|hf_[A-Za-z0-9]{34,}))"},
      {"a service's key", certain,
       R"(\b([sr]k_live_\w{20,}|AIza[\w-]{35}|SG\.[\w-]{22}\.[\w-]{43}|npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,}))"},
      {"a Telegram bot's token", certain, R"((\d{8,10}:AA[\w-]{33}))"},
      {"an AWS secret key", certain, R"((?i)aws_?secret_?(?:access_?)?key["']?\s*[:=]\s*["']?([A-Za-z0-9/+]{40})\b)"},
      {"a password in a URL", likely, R"(\b[a-z][\w+]*://[^\s:/@"']+:([^\s:/@"'$<{%]{12,})@)"},
      {"a credential", likely,
       R"((?i)(?:secret|token|passw(?:or)?d|api_?key|private_?key)\w{0,20}["']?\s*(?::?=|:|=>)\s*["']([\w+/=.!#@-]{20,200})["'])"},
      {"a credential", likely,
       R"((?m)^(?:export +)?[A-Z_]*(?:SECRET|TOKEN|PASSWORD|API_KEY)[A-Z_]*=([\w+/=!#@-]{12,200})\r?$)"},
  }};
  return table;
}

/// The positions of the patterns that may match, in one pass over the text in place of one each.
std::vector<int> patterns_to_try(std::string_view text) {
  static const auto all = [] {
    RE2::Set set(RE2::Options(RE2::Quiet), RE2::UNANCHORED);
    for (const auto& pattern : patterns()) {
      if (set.Add(pattern.form.pattern(), nullptr) < 0) fail("cannot look for ", pattern.kind);
    }
    if (!set.Compile()) fail("out of memory for the patterns of secrets");
    return set;
  }();
  std::vector<int> matching;
  RE2::Set::ErrorInfo trouble{};
  all.Match(text, &matching, &trouble);
  // Some texts are too varied for its memory.
  if (trouble.kind != RE2::Set::kNoError)
    matching.assign_range(std::views::iota(0, static_cast<int>(patterns().size())));
  std::ranges::sort(matching);
  return matching;
}

bool looks_random(std::string_view value) {
  static const RE2 placeholder(
      R"((?i)example|dummy|sample|placeholder|change.?me|your|fake|test|xxxx|secret|password|0123456|1234567|^([a-z]{1,8}\d{0,3}[._-]){2,}[a-z]{1,8}\d{0,3}$)");
  static const RE2 switches(R"([a-zA-Z]\d|\d[a-zA-Z])");
  std::string copy(value);
  return std::set(std::from_range, value).size() >= 10 && !RE2::PartialMatch(value, placeholder) &&
         RE2::GlobalReplace(&copy, switches, "") >= 3;
}

bool is_real(const Pattern& pattern, std::string_view value, const std::string& path) {
  static const RE2 for_show(
      R"((?i)\.(md|rst|adoc|example|sample|template|dist|lock)$|lock\.(json|yaml)$|(^|/)(docs?|examples?)/)");
  static const RE2 blanked(R"((?i)x{12}|0{12}|\.\.\.)");
  const bool is_for_show = is_test(path) || RE2::PartialMatch(path, for_show);
  if (pattern.sureness == Sureness::likely) return !is_for_show && looks_random(value);
  // A real key could hold such a run only by a miracle, and is far longer than its stand-ins.
  if (value.size() < 200 && RE2::PartialMatch(value, blanked)) return false;
  return !(is_for_show && value.contains("EXAMPLE"));
}

}  // namespace

std::vector<Secret> find_secrets(const std::string& path, std::string_view text, const Strings& known) {
  std::vector<Secret> found;
  for (const auto position : patterns_to_try(text)) {
    const auto& pattern = patterns().at(static_cast<std::size_t>(position));
    std::array<re2::StringPiece, 2> match;
    for (std::size_t from = 0; pattern.form.Match(text, from, text.size(), RE2::UNANCHORED, match.data(), 2);) {
      const auto start = static_cast<std::size_t>(match[1].data() - text.data());
      if (is_real(pattern, text.substr(start, match[1].size()), path))
        found.push_back({start, match[1].size(), pattern.kind});
      from = start + match[1].size();
    }
  }
  for (const auto& value : known) {
    for (auto at = text.find(value); at != std::string_view::npos; at = text.find(value, at + value.size())) {
      found.push_back({at, value.size(), "a secret from your environment"});
    }
  }
  std::ranges::sort(found, {}, &Secret::start);
  std::vector<Secret> apart;
  for (auto& secret : found) {
    if (!apart.empty() && secret.start < apart.back().start + apart.back().size) {
      apart.back().size = std::max(apart.back().size, secret.start + secret.size - apart.back().start);
    } else {
      apart.push_back(std::move(secret));
    }
  }
  return apart;
}

std::string without(std::string_view text, const std::vector<Secret>& secrets) {
  std::string out;
  std::size_t copied = 0;
  for (const auto& secret : secrets) {
    out.append(text.substr(copied, secret.start - copied)).append("[redacted]");
    copied = secret.start + secret.size;
  }
  return out.append(text.substr(copied));
}

std::string without_secrets(std::string_view text) { return without(text, find_secrets("", text)); }

}  // namespace afk
