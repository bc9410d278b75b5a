#include "intake/blockers.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

namespace afk {
namespace {

constexpr std::int64_t longest_range = 100;
constexpr std::string_view noun_pattern = R"((?:tasks?|issues?|tickets?|steps?|items?)[ -]*)";
constexpr std::string_view link_pattern = R"(\[([^\]]*)\]\(<?([^)>]*)>?\))";

/// Removes a match from the front of `text`.
template <class... Captures>
bool take(std::string_view& text, const RE2& pattern, Captures*... captures) {
  re2::StringPiece rest(text);
  if (!RE2::Consume(&rest, pattern, captures...)) return false;
  text.remove_prefix(text.size() - rest.size());
  return true;
}

/// Without emphasis, quotes, list brackets and closing punctuation.
std::string_view bare(std::string_view text) {
  const bool has_link = text.contains("](");
  text.remove_prefix(std::min(text.find_first_not_of(has_link ? " \t*_`\"'" : " \t*_`\"'[<"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t*_`\"']>.:") + 1);
}

/// Splits at separators that are outside brackets, in any letter case.
std::vector<std::string_view> split_list(std::string_view text, std::initializer_list<std::string_view> separators) {
  std::vector<std::string_view> parts;
  const auto lowered = lower(text);
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '[') ++depth;
    if (text[at] == ')' || text[at] == ']') depth = std::max(depth - 1, 0);
    if (depth > 0 || at < start) continue;
    const auto* separator =
        std::ranges::find_if(separators, [&](auto s) { return std::string_view(lowered).substr(at).starts_with(s); });
    if (separator == separators.end()) continue;
    parts.push_back(text.substr(start, at - start));
    start = at + separator->size();
  }
  parts.push_back(text.substr(start));
  return parts;
}

std::string percent_decoded(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(&text[at + 1], &text[at + 2] + 1, byte, 16).ptr == &text[at + 2] + 1;
    out += escaped ? static_cast<char>(byte) : text[at];
    if (escaped) at += 2;
  }
  return out;
}

/// The name inside a path, an issue's URL, "013-slug" or "#12". Empty for any other word.
std::string name_within(std::string_view word) {
  static const RE2 path(R"((?i)(?:.*[/\\])?([^/\\]+)\.(?:md|markdown)(?:#.*)?)");
  static const RE2 url(R"(https?://.*/issues/(\d+)/?(?:#.*)?)");
  static const RE2 slug(R"(#?(\d+)[-_:—–]\pL.*)");
  static const RE2 marked(R"((#\d+|0\d+))");
  std::string name;
  for (const auto* pattern : {&path, &url, &slug, &marked}) {
    if (RE2::FullMatch(word, *pattern, &name)) break;
  }
  return name;
}

class MentionReader {
 public:
  MentionReader(const TaskIndex& index, bool firm) : index_(index), firm_(firm) {}

  Blockers read(std::string_view text) && {
    if (add(index_.with_id(text))) return std::move(found_);
    static const RE2 exception(R"((?i)^\W*\pL+\W+(?:except|but|other than|apart from|besides)\b|)"
                               R"(\b(?:after|once|when|until|needs|requires|waits? for|depends on)\b)");
    found_.none = says_none(text);
    if (re2::StringPiece rest(text); found_.none && RE2::FindAndConsume(&rest, exception))
      pass_over(text.substr(text.size() - rest.size()));
    if (found_.none) return std::move(found_);
    // Ids and titles may hold commas and "and", so the longer reading is always tried first.
    if (add_whole(text)) return std::move(found_);
    for (const auto piece : split_list(bare(text), {",", ";", "，", "、", "<br>", "<br/>", "<br />"})) {
      if (add_whole(piece)) continue;
      for (const auto part : split_list(piece, {" and ", " or ", " then ", " plus ", " & ", " + ", " / "})) {
        if (!bare(part).empty() && !add_whole(part)) read_part(trim(part));
      }
    }
    std::ranges::sort(found_.remarked);
    for (const auto task : found_.tasks) {
      const auto same = std::ranges::equal_range(found_.remarked, task);
      found_.remarked.erase(same.begin(), same.end());
    }
    return std::move(found_);
  }

 private:
  bool add(std::optional<std::size_t> task) {
    if (task) found_.tasks.push_back(*task);
    return task.has_value();
  }

  bool add_whole(std::string_view text) {
    return add(index_.find(trim(text))) || add(index_.find(bare(text))) ||
           (!bare(text).contains(' ') && add(find_word(bare(text))));
  }

  void require(std::string_view word) {
    if (!add(find_word(word))) found_.unknown.emplace_back(word);
  }

  [[nodiscard]] std::optional<std::size_t> find_word(std::string_view word) const {
    const auto task = index_.find(word);
    return task ? task : index_.find(name_within(word));
  }

  /// Notes the tasks that a remark names. A plain word names one only at the end of a clause, and a plain number
  /// unless it counts something: "(phase 2)", "- needs 2 new tables".
  void pass_over(std::string_view remark) {
    static const RE2 token(R"(https?://\S+|(#?[\pL\pN](?:[\pL\pN_.-]*[\pL\pN])?)(\s*\)|[ \t]+\pL|))");
    static const RE2 like_an_id(R"(\pL+[-_]?\d+)");
    static const RE2 numbered_thing("(?i)phase|part|stage|wave|round|sprint|milestone|version|section|level|day|week");
    static const RE2 plural(R"(^(?: [a-z]+)? [a-z]{2,}[^\Wsu]s\b)");
    static const RE2 joined(R"(^\s*(?:\pL+ ){1,2}\d)");
    re2::StringPiece rest(remark);
    re2::StringPiece after;
    // In "1 und 2 weil", it follows the blocker before it too closely for a count.
    bool starts_joined = RE2::PartialMatch(remark, joined);
    for (std::string word, before; RE2::FindAndConsume(&rest, token, &word, &after); before = word) {
      if (word.empty()) continue;
      rest = {after.data(), after.size() + rest.size()};
      const bool is_marked = !name_within(word).empty() || RE2::FullMatch(word, like_an_id);
      const bool is_joined = leading_digits(word) == word && std::exchange(starts_joined, false);
      const bool may_name_one =
          leading_digits(word) == word
              ? !RE2::FullMatch(before, numbered_thing) && (is_joined || !RE2::PartialMatch(rest.substr(0, 40), plural))
              : after.empty() && index_.with_id(word);
      if (!is_marked && !may_name_one) continue;
      if (const auto task = find_word(word)) found_.remarked.push_back(*task);
    }
  }

  /// References in a row, then perhaps a remark.
  void read_part(std::string_view part) {
    static const RE2 filler(R"((?:[\s*_]|\((?:[^()]|\([^()]*\))*\))*)");
    auto rest = part;
    if (!take_reference(rest, firm_ && !in_remark_)) return read_prose(part);
    do {
      const auto before = rest;
      take(rest, filler);
      pass_over(before.substr(0, before.size() - rest.size()));
    } while (!rest.empty() && take_reference(rest, false));
    pass_over(rest);
    in_remark_ = in_remark_ || !bare(rest).empty();
  }

  /// Unless a reference is `expected`, a plain number or word that runs on into prose ("3 new tables") is not one.
  bool take_reference(std::string_view& text, bool expected) {
    static const RE2 noun(cat("(?i)[*_]*", noun_pattern, R"((#?\d))"));
    static const RE2 link(cat("[*_]*", link_pattern));
    static const RE2 first_word(R"((`[^`]+`|[^\s(]+)\s*)");
    std::string label;
    std::string target;
    if (take(text, link, &label, &target)) return add_link(label, target);

    auto rest = text;
    std::string digit;
    const bool has_noun = take(rest, noun, &digit);
    if (has_noun) rest = text.substr(text.size() - rest.size() - digit.size());
    std::string spelled;
    if (!take_range(rest)) {
      if (!take(rest, first_word, &spelled)) return false;
      const auto word = bare(spelled);
      const bool runs_on = !rest.empty() && std::isalpha(static_cast<unsigned char>(rest[0])) != 0 &&
                           !index_.with_id(bare(rest.substr(0, rest.find(' '))));
      const bool marked = has_noun || !name_within(word).empty();
      const bool is_number = !word.empty() && leading_digits(word) == word;
      if (!marked && ((runs_on && !expected) || (!is_number && !find_word(word)))) return false;
      // "Prerequisites: plan.md" names a document.
      if (!firm_ && !find_word(word) && lower(word).ends_with(".md")) return false;
      require(word);
    }
    text = rest;
    return true;
  }

  bool take_range(std::string_view& text) {
    static const RE2 range(R"(#?(\d{1,9})(?:-|–|\.\.| to | through )#?(\d{1,9})(?:\.?$|\s+))");
    // With more after it, the dash starts a remark.
    static const RE2 spaced_range(R"(#?(\d{1,9}) [-–] #?(\d{1,9})\.?$)");
    std::int64_t first = 0;
    std::int64_t last = 0;
    auto rest = text;
    const bool is_range = take(rest, range, &first, &last) || take(rest, spaced_range, &first, &last);
    if (!is_range || first >= last || last - first >= longest_range) return false;
    for (auto number = first; number <= last; ++number) require(cat(number));
    text = rest;
    return true;
  }

  bool add_link(std::string_view label, std::string_view target) {
    const auto words = bare(label);
    const auto named = name_within(percent_decoded(target));
    if (add(index_.find(named)) || add(index_.find(words)) || add(find_word(bare(words.substr(0, words.find(' ')))))) {
      return true;
    }
    const bool must_be_task = firm_ || words.starts_with('#');
    if (must_be_task) found_.unknown.emplace_back(named.empty() ? words : target);
    return must_be_task;
  }

  void read_prose(std::string_view part) {
    static const RE2 remark(R"((?i)^(?:\(|(?:which|because|since|as|so|for|but|both)\s))");
    static const RE2 embedded(cat(R"((?:^|[\s(])(#\d+)\b|)", link_pattern));
    if (in_remark_ || (!found_.tasks.empty() && RE2::PartialMatch(part, remark))) {
      in_remark_ = true;
      return pass_over(part);
    }
    if (!firm_) {
      found_.prose.emplace_back(part);
      in_remark_ = true;
      return;
    }
    re2::StringPiece rest(part);
    std::string number;
    std::string label;
    std::string target;
    bool any = false;
    for (; RE2::FindAndConsume(&rest, embedded, &number, &label, &target); any = true) {
      if (number.empty()) add_link(label, target);
      if (!number.empty()) require(number);
    }
    pass_over(part);
    if (!any) found_.unknown.emplace_back(bare(part));
  }

  const TaskIndex& index_;
  bool firm_;
  /// After "01 - needs the store", further commas may belong to the remark.
  bool in_remark_ = false;
  Blockers found_;
};

}  // namespace

Blockers read_blockers(const Mention& mention, const TaskIndex& index) {
  return MentionReader(index, mention.firm).read(trim(mention.text));
}

bool says_none(std::string_view text) {
  static const RE2 none(R"((?i)^[\s*_`"'(\[—–-]*(?:[\])*_`]*$|no\W*$|)"
                        R"((?:none|nothing|nil|null|n/a|no (?:blockers?|dependenc(?:y|ies)|deps))_*(?:$|[^\w-]|-\W)))");
  return RE2::PartialMatch(text, none);
}

bool starts_with_reference(std::string_view text) {
  static const RE2 reference(cat(R"((?i)^[*_`]*(?:#\d|0\d|\d+(?:[*_`.]*$|[,;:_-]|\s+(?:\PL|and\b))|\[|)", noun_pattern,
                                 R"(#?\d|\S+\.(?:md|markdown)\b|\S+/issues/\d))"));
  return RE2::PartialMatch(text, reference);
}

}  // namespace afk
