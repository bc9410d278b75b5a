#include "client/arguments.hpp"

#include <algorithm>

#include "common/error.hpp"

namespace afk {
namespace {

/// Options must be spelt in full: an abbreviation would change its meaning when another option is added.
class Parser {
 public:
  Parser(const Method& method, const Strings& words) : method_(method), known_(method.parameters()), words_(words) {}

  Json parse() && {
    bool options_ended = false;
    while (next_ < words_.size()) {
      const auto& word = words_[next_++];
      if (options_ended || word.size() < 2 || !word.starts_with('-')) {
        take_positional(word);
      } else if (word == "--") {
        options_ended = true;
      } else if (word == "--help" || word == "-h") {
        return {{"help", true}};
      } else {
        take_option(word);
      }
    }
    for (const auto& parameter : known_) {
      if (parameter.required && !params_.contains(parameter.name)) {
        complain(cat(spelling(parameter), " is missing: ", parameter.help, '.'));
      }
    }
    return std::move(params_);
  }

 private:
  static std::string spelling(const Parameter& parameter) {
    return parameter.takes == Takes::position ? cat(parameter.placeholder) : cat("--", parameter.name);
  }

  [[noreturn]] void complain(std::string_view problem) const {
    refuse(problem, " See afkctl ", method_.name, " --help.");
  }

  void take_positional(const std::string& word) {
    const auto free = std::ranges::find_if(known_, [&](const Parameter& parameter) {
      return parameter.takes == Takes::position && !params_.contains(parameter.name);
    });
    if (free == known_.end()) complain(cat("unexpected argument \"", word, "\"."));
    params_[free->name] = word;
  }

  [[nodiscard]] const Parameter& option_named(const std::string& name) const {
    Strings names;
    for (const auto& parameter : known_) {
      if (parameter.takes == Takes::position) continue;
      names.push_back(spelling(parameter));
      const bool is_alias = !parameter.alias.empty() && name == cat("--", parameter.alias);
      if (name == names.back() || is_alias || name == cat('-', parameter.letter)) return parameter;
    }
    complain(cat("unknown option ", name, '.', did_you_mean(name, names)));
  }

  void take_option(const std::string& word) {
    const bool is_long = word.starts_with("--");
    const auto name = word.substr(0, is_long ? word.find('=') : 2);
    const auto& option = option_named(name);
    const bool attached = word.size() > name.size();
    if (option.takes == Takes::nothing) {
      if (attached) complain(cat(name, " takes no value."));
      params_[option.name] = true;
      return;
    }
    if (option.takes == Takes::list) {
      auto& items = params_.emplace(option.name, Json::array()).first.value();
      if (attached) items.push_back(word.substr(name.size() + 1));
      while (next_ < words_.size() && !words_[next_].starts_with('-')) items.push_back(words_[next_++]);
      return;
    }
    if (!attached && next_ == words_.size()) complain(cat(name, " needs a value: ", option.placeholder, '.'));
    const auto value = attached ? word.substr(name.size() + (is_long ? 1 : 0)) : words_[next_++];
    if (option.takes == Takes::values) {
      params_[option.name].push_back(value);
    } else {
      params_[option.name] = value;
    }
  }

  const Method& method_;
  std::vector<Parameter> known_;
  const Strings& words_;
  std::size_t next_ = 0;
  Json params_ = Json::object();
};

}  // namespace

const Method& method_named(std::string_view name) {
  if (const auto* method = find_method(name)) return *method;
  Strings names;
  for (const auto& method : methods()) names.emplace_back(method.name);
  refuse("unknown command \"", name, "\".", did_you_mean(name, names), " See afkctl --help.");
}

Json parse_arguments(const Method& method, const Strings& words) { return Parser(method, words).parse(); }

}  // namespace afk
