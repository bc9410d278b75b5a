#include "intake/question.hpp"

#include <re2/re2.h>

#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>

#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::string_view letters = "ABCDE";

std::string letter_at(std::size_t position) { return cat(letters[position]); }

/// Cuts only where the pattern says that a new item starts, so that an item's own text may hold the separator.
Strings cut_before(std::string_view text, const RE2& start) {
  Strings items;
  std::size_t from = 0;
  re2::StringPiece found;
  while (start.Match(text, std::min(from + 1, text.size()), text.size(), RE2::UNANCHORED, &found, 1)) {
    const auto at = static_cast<std::size_t>(found.data() - text.data());
    items.emplace_back(trim(text.substr(from, at - from)));
    from = at + 1;
  }
  items.emplace_back(trim(text.substr(from)));
  return items;
}

std::vector<Option> read_options(std::string_view text) {
  static const RE2 labelled(R"((?s)\s*([A-Za-z])\s*[:)]\s*(.*?)[;|\s]*)");
  static const RE2 next_label(R"([;|\n]\s*[A-Za-z]\s*[:)])");
  const bool has_labels = RE2::FullMatch(text, labelled);
  std::vector<Option> options;
  for (const auto& item : has_labels ? cut_before(text, next_label) : split(text, ";|\n")) {
    if (trim(item).empty()) continue;
    if (options.size() == letters.size()) refuse("--options has more than five, which is too many to read on a phone.");
    Option option{letter_at(options.size()), cat(trim(item))};
    if (has_labels) RE2::FullMatch(item, labelled, &option.letter, &option.text);
    option.letter = upper(option.letter);
    if (!letters.contains(option.letter) || std::ranges::contains(options, option.letter, &Option::letter)) {
      refuse("--options: each needs a letter of its own from A to E, and \"", one_line(item, 40), "\" has none.");
    }
    if (option.text.empty()) refuse("--options: ", option.letter, " has no text.");
    options.push_back(std::move(option));
  }
  if (options.empty()) refuse("--options is empty. Write it as \"A:one way;B:another\".");
  return options;
}

Option& option_named(std::vector<Option>& options, std::string_view flag, std::string_view name) {
  const auto wanted = lower(trim(name));
  const auto found = std::ranges::find_if(
      options, [&](const Option& option) { return lower(option.letter) == wanted || lower(option.text) == wanted; });
  if (found == options.end()) refuse(flag, " names \"", one_line(name, 40), "\", which is not one of the options.");
  return *found;
}

void read_details(std::string_view text, std::vector<Option>& options) {
  static const RE2 next_option(R"([;\n]\s*[A-Za-z]\s*\|)");
  for (const auto& item : cut_before(text, next_option)) {
    // By lines, which unlike split keeps a field that was left empty in its place.
    const auto one_a_line = replace_all(replace_all(item, "\n", " "), "|", "\n");
    const auto fields = lines_of(one_a_line);
    if (fields.size() < 2 || fields.size() > 5) refuse("--details must be \"A|pros|cons|opportunities|risks;B|...\".");
    auto& details = option_named(options, "--details", fields[0]).details;
    for (auto field = fields.begin() + 1; field != fields.end(); ++field) details.emplace_back(trim(*field));
  }
}

}  // namespace

Decision read_question(const QuestionText& text) {
  Decision decision{.title = text.title, .context = text.context, .options = read_options(text.options)};
  if (!trim(text.details).empty()) read_details(text.details, decision.options);
  if (!text.pick.empty()) decision.pick = option_named(decision.options, "--mypick", text.pick).letter;
  const auto is_recommended = [](const Option& option) { return lower(option.text).contains("(recommended)"); };
  if (text.pick.empty() && std::ranges::count_if(decision.options, is_recommended) == 1)
    decision.pick = std::ranges::find_if(decision.options, is_recommended)->letter;
  if (!text.fallback.empty()) decision.fallback = option_named(decision.options, "--default", text.fallback).letter;
  if (!text.confidence.empty()) {
    const auto percent = parse_integer(trim(replace_all(text.confidence, "%", ""))).value_or(-1);
    if (percent < 0 || percent > 100) refuse("--confidence must be a whole number from 0 to 100.");
    decision.confidence = static_cast<int>(percent);
  }
  return decision;
}

Gate read_gate(std::string_view gate, std::string_view risk) {
  auto found = Gate::escalating;
  if (!gate.empty() && !boost::describe::enum_from_string(lower(trim(gate)).c_str(), found))
    refuse("--gate must be advisory, validating, blocking or escalating.");
  if (!holds({"", "none", "irreversible", "access"}, lower(trim(risk))))
    refuse("--risk must be irreversible or access.");
  return holds({"", "none"}, lower(trim(risk))) ? found : Gate::escalating;
}

DecisionClass read_decision_class(std::string_view name) {
  Strings known;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<DecisionClass>>(
      [&](auto described) { known.push_back(spelling_of(described.value)); });
  const auto found = std::ranges::find(known, lower(trim(name)));
  if (found == known.end()) {
    refuse("--class is \"", one_line(name, 40), "\", which is unknown.", did_you_mean(name, known),
           " The classes: ", join(known, ", "), '.');
  }
  return static_cast<DecisionClass>(found - known.begin());
}

}  // namespace afk
