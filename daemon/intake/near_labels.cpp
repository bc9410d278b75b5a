#include "intake/near_labels.hpp"

#include <re2/re2.h>

#include <map>
#include <utility>

#include "common/text.hpp"
#include "intake/blockers.hpp"
#include "intake/source_text.hpp"
#include "intake/statuses.hpp"

namespace afk {
namespace {

std::string_view proper_name_of(Label label) {
  if (names_blockers(label)) return "Blocked by";
  if (label == Label::verify) return "Verify";
  if (label == Label::scope) return "Scope";
  return label == Label::timeout ? "Timeout" : "Status";
}

}  // namespace

std::optional<Label> label_like(std::string_view name) {
  static const auto others = [] {
    std::map<std::string, Label, std::less<>> table;
    for (const auto& [label, names] : std::initializer_list<std::pair<Label, std::string_view>>{
             {Label::blocked_by, "blocks deps requires needs after waitsfor waitfor waitingon waitingfor dependenton"},
             {Label::status, "state done isdone passes complete completed iscomplete iscompleted finished"},
             {Label::verify, "verification verifycommand verifycmd verifywith testcommand gate"},
             {Label::timeout, "timelimit"}}) {
      for (auto& word : split(names, " ")) table.emplace(std::move(word), label);
    }
    return table;
  }();
  static const Strings often_mistyped =
      split("blockedby dependson depends dependencies status passes completed verify timeout", " ");
  const auto plain = join(split(lower(name), " *_-:"), "");
  const auto known = [&](const std::string& word) {
    const auto found = others.find(word);
    return found == others.end() ? label_named(word) : found->second;
  };
  if (const auto label = known(plain)) return label;
  const auto meant = plain.size() < 5 || plain.size() > 13 ? std::nullopt : closest(plain, often_mistyped);
  return meant && meant->front() == plain.front() ? known(*meant) : std::nullopt;
}

bool is_telling_value(Label label, std::string_view value) {
  static const RE2 path(R"(`?[\w.*-]+/[^\s`]*`?(?:,.*)?)");
  if (names_blockers(label)) return starts_with_reference(value) && !value.contains("](http");
  if (label == Label::verify) return value.starts_with('`');
  if (label == Label::scope) return RE2::FullMatch(value, path);
  if (label == Label::timeout) return parse_duration(value).has_value();
  return label == Label::status &&
         (lower(value) == "true" || progress_of(value).value_or(StatusMeaning::to_do) != StatusMeaning::to_do);
}

std::optional<Label> near_label_in(std::string_view line, bool skips_start) {
  static const RE2 name(R"(\PL*(\pL+(?:[ _-]\pL+)?)[*_ ]*(?:[:=;|—–]|-\s)[*_ ]*)");
  static const RE2 next_clause(R"(\||<br ?/?>|\s[·•—–-]\s|\s\(|[,;.]\s+([*_]*\p{Lu}))");
  // Each clause is tried anew, so a very long line would take quadratic time.
  re2::StringPiece clause(line.substr(0, 500));
  const auto advance = [&] {
    re2::StringPiece capital;
    const bool is_found = RE2::FindAndConsume(&clause, next_clause, &capital);
    if (!capital.empty()) clause = {capital.data(), capital.size() + clause.size()};
    return is_found;
  };
  if (skips_start && !advance()) return std::nullopt;
  do {
    auto rest = clause;
    std::string word;
    if (!RE2::Consume(&rest, name, &word)) continue;
    const std::string_view value(rest.data(), rest.size());
    const auto label = label_like(word);
    if (label && is_telling_value(*label, trim(value.substr(0, value.find_first_of("|)"))))) return label;
  } while (advance());
  return std::nullopt;
}

bool has_buried_blockers(std::string_view text) {
  static const RE2 buried(
      R"((?i)(?:blocked by|depends on)[*_ ]*[:|<]|blocked by[*_ ]*(?:\d\d?\b|\[)|\((?:after|needs|requires) (?:task |#)?\d+[,)]|)"
      R"((?:blocked|depends|waiting|waits) (?:by|on|for)[*_ ]*(?:(?:[#0]|tasks? #?|\pL+-)\d|\d\d?(?:[,;)\]]|\.?$)))");
  return RE2::PartialMatch(text, buried);
}

void notice_buried_blockers(std::string_view text, std::string notice, Draft& draft, Strings& notices) {
  static const RE2 count(R"(((?i:blocked by) )(?:[2-9]|[1-9]\d) [a-z]{2,}[^\Wsu]s\b)");
  static const RE2 name(R"((\pL+-\d+(?:\.\d+)*))");
  static const RE2 after_noun(R"((?i)\b(?:task|issue|ticket|step)-(\d))");
  if (!has_buried_blockers(text)) return;
  std::string plain(text);
  RE2::GlobalReplace(&plain, after_noun, R"(#\1)");
  RE2::GlobalReplace(&plain, count, R"(\1some)");
  RE2::GlobalReplace(&plain, name, "it");
  if (has_buried_blockers(plain)) return notices.push_back(std::move(notice));
  Strings names;
  re2::StringPiece rest(text);
  for (std::string found; RE2::FindAndConsume(&rest, name, &found);) names.push_back(found);
  draft.suspicions.push_back({std::move(names), std::move(notice)});
}

bool is_key_for_extras(std::string_view key) {
  static const RE2 extras("(?i)_?(?:meta(?:[_-]?data)?|options|relations|relationships|extras?|afkd?)");
  return RE2::FullMatch(key, extras);
}

bool is_misplaced_key(std::string_view key, std::string_view value) {
  const auto label = label_like(key);
  if (!label || value.empty()) return is_key_for_extras(key);
  if (label == Label::status) return is_telling_value(*label, value);
  if (names_blockers(*label)) return !says_none(value) && (!value.contains(' ') || starts_with_reference(value));
  return true;
}

std::string advice_for_misplaced_key(std::string_view key, std::string_view parent) {
  return cat(in_quotes(key), " is under ", in_quotes(parent), ", so it sets nothing. Move it up a level if it should.");
}

std::string advice_for_line(Label label) {
  return cat("this is read as prose. If it should count, start a line",
             names_blockers(label) ? " of the task that waits" : "", " with \"", proper_name_of(label),
             ":\" and its value.");
}

std::string advice_for_key(std::string_view key, Label label) {
  return cat(in_quotes(key), " sets nothing. If it should, use the key \"",
             replace_all(lower(proper_name_of(label)), " ", "_"), "\" with plain values",
             names_blockers(label) ? ", in the task that waits." : ".");
}

}  // namespace afk
