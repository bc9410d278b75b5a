#include "intake/reply.hpp"

#include <re2/re2.h>

#include <set>

namespace afk {
namespace {

/// In lower case, and without punctuation.
Strings words_of(std::string_view text) {
  std::string plain = lower(text);
  static const RE2 not_a_word(R"([^\pL\pN]+)");
  RE2::GlobalReplace(&plain, not_a_word, " ");
  // Cyrillic capitals that look like the options' letters, and STOP.
  static const Variables look_alikes{{"А", "a"},       {"В", "b"},       {"С", "c"},      {"Е", "e"},
                                     {"стоп", "stop"}, {"Стоп", "stop"}, {"СТОП", "stop"}};
  auto words = split(plain, " ");
  for (auto& word : words) {
    if (const auto found = look_alikes.find(word); found != look_alikes.end()) word = found->second;
  }
  return words;
}

bool is_filler(const std::string& word) {
  static const Strings fillers{"ok",   "okay", "yes", "please", "pls",  "thanks", "thank", "you",   "option", "answer",
                               "go",   "with", "for", "let",    "lets", "s",      "i",     "ll",    "choose", "pick",
                               "take", "use",  "do",  "it",     "now",  "just",   "the",   "ahead", "is",     "fine"};
  return holds(fillers, word);
}

/// A question, or a sign such as a cross or a thumb down, takes back the words beside it.
bool is_hedged(std::string_view text) {
  static const RE2 doubt(R"([?？¿❓❔❌❎🚫⛔👎🤔🙅✗✘]|(^|\s)[!~-]\pL)");
  return RE2::PartialMatch(text, doubt);
}

}  // namespace

std::string read_reply(std::string_view text, const Decision& decision) {
  auto words = words_of(text);
  std::erase(words, decision.id);
  auto plain = cat(trim(replace_all(text, decision.id, "")));
  if (decision.topic == Topic::ship) {
    // No words that merely sound like a yes release anything.
    if (plain == verb::go) return plain;
    return holds({cat(verb::stop), cat(verb::defer)}, upper(plain)) ? upper(plain) : "";
  }
  while (plain.ends_with('.') || plain.ends_with('!')) plain.pop_back();
  RE2::Options any_case(RE2::Quiet);
  any_case.set_case_sensitive(false);
  const auto is_quoted = [&](const Option& option) {
    return RE2::FullMatch(plain, RE2(RE2::QuoteMeta(option.text) + "[.!]*", any_case));
  };
  const auto is_its_letter = [&](const Option& option) { return upper(plain) == option.letter; };
  // An option called "proceed" is that option, but a letter is always itself.
  if (std::ranges::count_if(decision.options, is_quoted) == 1 &&
      std::ranges::none_of(decision.options, is_its_letter)) {
    return std::ranges::find_if(decision.options, is_quoted)->letter;
  }
  // "just a" is a sentence that was cut short, and "C++" is not C.
  static const RE2 no_letter(R"((?:^|\s)(?:just|take|for|do|use) a\W*$|\pL[+#])");
  if (is_hedged(text) || RE2::PartialMatch(text, no_letter)) return "";

  const auto reason = std::ranges::find(words, "because");
  if (std::any_of(reason, words.end(), [](const std::string& word) {
        return holds({"b", "c", "d", "e", "wait", "actually", "but", "unless"}, word);
      }))
    return "";
  words.erase(reason, words.end());
  for (const auto& option : decision.options) {
    if (!holds(words, lower(option.letter))) continue;
    // "A: drop it" repeats its option. "a drop" only starts with an article.
    const auto own = words_of(option.text);
    const bool stands_out = !trim(text).starts_with("a ") && !text.contains(" a ");
    const bool repeats_it = words.size() > own.size() && std::ranges::search(words, own).size() == own.size();
    const auto fits = [&](const std::string& word) {
      const auto is_another = [&](const Option& other) { return &other != &option && lower(other.text) == word; };
      if (std::ranges::any_of(decision.options, is_another)) return false;
      return word == lower(option.letter) || is_filler(word) || word == "proceed" ||
             (stands_out && repeats_it && holds(own, word));
    };
    if (std::ranges::all_of(words, fits)) return option.letter;
  }
  std::erase_if(words, is_filler);
  if (std::set(std::from_range, words).size() != 1) return "";
  auto word = upper(words.front());
  if (word == verb::proceed && decision.pick.empty()) return "";
  return word == verb::proceed || word == verb::stop || word == verb::evolve || word == verb::defer ? word : "";
}

std::optional<PhoneCommand> read_phone_command(std::string_view text) {
  auto parts = split(text, " \t\n");
  if (!parts.empty() && parts[0].starts_with('/')) {
    const auto at = std::min(parts[0].find('@'), parts[0].size());
    return PhoneCommand{lower(parts[0].substr(1, at - 1)),
                        {parts.begin() + 1, parts.end()},
                        lower(parts[0].substr(std::min(at + 1, parts[0].size())))};
  }
  auto words = words_of(text);
  words.erase(std::ranges::find(words, "because"), words.end());
  std::erase_if(words, [](const std::string& word) {
    return is_filler(word) || holds({"all", "everything", "session", "sessions"}, word);
  });
  if (is_hedged(text) || std::set(std::from_range, words) != std::set<std::string>{"stop"}) return std::nullopt;
  return PhoneCommand{"stop"};
}

}  // namespace afk
