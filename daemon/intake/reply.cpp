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
  static const RE2 doubt(R"([?？¿❌❎🚫⛔👎🤔🙅✗✘]|(^|\s)[!~-]\pL)");
  return RE2::PartialMatch(text, doubt);
}

}  // namespace

std::string read_reply(std::string_view text, const Decision& decision) {
  if (is_hedged(text)) return "";
  auto words = words_of(text);
  std::erase(words, decision.id);
  std::set<std::string> named;
  for (const auto& option : decision.options) {
    if (!words.empty() && words == words_of(option.text)) named.insert(option.letter);
  }
  // An option called "stop" is that option, but a letter is always itself.
  const bool is_one_letter = words.size() == 1 && words[0].size() == 1;
  if (named.size() == 1 && !is_one_letter) return *named.begin();

  words.erase(std::ranges::find(words, "because"), words.end());
  for (const auto& option : decision.options) {
    if (!holds(words, lower(option.letter))) continue;
    // "A: drop it" repeats its option. "a drop" only starts with an article.
    const auto own = words_of(option.text);
    const bool stands_out = !trim(text).starts_with("a ") && !text.contains(" a ");
    const bool repeats_it = words.size() > own.size() && std::ranges::search(words, own).size() == own.size();
    const auto fits = [&](const std::string& word) {
      return word == lower(option.letter) || is_filler(word) || (stands_out && repeats_it && holds(own, word));
    };
    if (std::ranges::all_of(words, fits)) return option.letter;
  }
  std::erase_if(words, is_filler);
  if (std::set(words.begin(), words.end()).size() != 1) return "";
  auto word = upper(words.front());
  return word == verb::proceed || word == verb::stop || word == verb::evolve || word == verb::defer ? word : "";
}

std::optional<PhoneCommand> read_phone_command(std::string_view text) {
  auto parts = split(text, " \t\n");
  if (!parts.empty() && parts[0].starts_with('/')) {
    return PhoneCommand{lower(parts[0].substr(1, parts[0].find('@') - 1)), {parts.begin() + 1, parts.end()}};
  }
  auto words = words_of(text);
  words.erase(std::ranges::find(words, "because"), words.end());
  std::erase_if(words,
                [](const std::string& word) { return is_filler(word) || word == "all" || word == "everything"; });
  if (is_hedged(text) || std::set(words.begin(), words.end()) != std::set<std::string>{"stop"}) return std::nullopt;
  return PhoneCommand{"stop"};
}

}  // namespace afk
