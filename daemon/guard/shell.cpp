#include "guard/shell.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace afk {
namespace {

constexpr int deepest = 16;

bool is_assignment(std::string_view word) {
  const auto end = word.find('=');
  return end != 0 && end != std::string_view::npos &&
         word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789") == end;
}

/// A keyword, an assignment, a wrapper, or what belongs to a wrapper.
bool precedes_a_program(std::string_view word) {
  static const std::unordered_set<std::string_view> preambles{
      "if",   "then", "else", "elif", "fi",   "do",    "done",    "while",   "until", "{",      "}",     "!",
      "time", "sudo", "env",  "exec", "nice", "nohup", "command", "timeout", "xargs", "setsid", "stdbuf"};
  static const Strings signals{"KILL", "TERM", "INT"};
  return preambles.contains(name_in(word)) || is_assignment(word) ||
         word.substr(0, 1).find_first_of("-0123456789") == 0 || holds(signals, word);
}

class Reader {
 public:
  Reader(std::string_view text, ShellScript& script, int depth) : text_(text), script_(script), depth_(depth) {}

  /// Returns how much it read, up to and including `closer`.
  std::size_t read(char closer = 0) {
    if (depth_ > deepest) {
      script_.commands.push_back({"?"});
      return text_.size();
    }
    for (int brackets = 0; at_ < text_.size();) {
      const char letter = text_[at_++];
      if (letter == closer && brackets == 0) break;
      brackets += static_cast<int>(letter == '(') - static_cast<int>(letter == ')' && brackets > 0);
      take(letter);
    }
    end_command();
    return at_;
  }

 private:
  [[nodiscard]] bool next_is(std::string_view what) const { return text_.substr(at_).starts_with(what); }
  std::string& word() { return word_ ? *word_ : word_.emplace(); }

  std::string_view take_until(char end) {
    const auto taken = text_.substr(at_, text_.find(end, at_) - at_);
    at_ = std::min(at_ + taken.size() + 1, text_.size());
    return taken;
  }

  void take(char letter) {
    if (letter == '\'') {
      word() += take_until('\'');
    } else if (letter == '"') {
      word();
      while (at_ < text_.size() && text_[at_++] != '"') take_expanding(text_[at_ - 1]);
    } else if (letter == ' ' || letter == '\t') {
      end_word();
    } else if (letter == '\n' || (letter == '#' && !word_)) {
      if (letter == '#') take_until('\n');
      end_command();
      skip_documents();
    } else if (letter == '<' || letter == '>') {
      take_redirection(letter);
    } else if (letter == ';' || letter == '&' || letter == '|' || letter == '(' || letter == ')') {
      end_command();
    } else {
      take_expanding(letter);
    }
  }

  /// What means the same inside double quotes.
  void take_expanding(char letter) {
    if (letter == '\\' && at_ < text_.size()) {
      if (text_[at_++] != '\n') word() += text_[at_ - 1];
    } else if (letter == '`' || (letter == '$' && next_is("("))) {
      at_ += letter == '$' ? 1 : 0;
      at_ += Reader(text_.substr(at_), script_, depth_ + 1).read(letter == '$' ? ')' : '`');
      word() += "$()";
    } else {
      word() += letter;
    }
  }

  void take_redirection(char letter) {
    if (word_ && parse_integer(*word_)) word_.reset();
    end_word();
    const auto rest = text_.substr(at_, text_.find_first_not_of("<>&|-", at_) - at_);
    at_ += rest.size();
    if (letter == '<') {
      target_ = rest == "<" || rest == "<-" ? Target::document : Target::ignored;
    } else {
      target_ = rest.contains('&') ? Target::ignored : Target::file;
    }
  }

  void skip_documents() {
    for (const auto& end : std::exchange(document_ends_, {})) {
      while (at_ < text_.size() && trim(take_until('\n')) != end) {
      }
    }
  }

  void end_word() {
    if (!word_) return;
    const auto target = std::exchange(target_, Target::none);
    if (target == Target::document) document_ends_.push_back(*word_);
    if (target == Target::file && *word_ != "/dev/null") script_.writes_files = true;
    if (target == Target::none) words_.push_back(std::move(*word_));
    word_.reset();
  }

  void end_command() {
    end_word();
    target_ = Target::none;
    static const Strings shells{"sh", "bash", "zsh", "dash"};
    auto words = std::exchange(words_, {});
    words.erase(words.begin(), std::ranges::find_if_not(words, precedes_a_program));
    if (words.empty()) return;
    words[0].erase(0, words[0].size() - name_in(words[0]).size());
    const auto gives_script = [](const std::string& word) { return word.starts_with('-') && word.ends_with('c'); };
    if (words[0] == "eval") {
      Reader(join({words.begin() + 1, words.end()}, " "), script_, depth_ + 1).read();
    } else if (const auto flag = std::ranges::find_if(words, gives_script);
               holds(shells, words[0]) && words.end() - flag > 1) {
      Reader(flag[1], script_, depth_ + 1).read();
    } else {
      script_.commands.push_back(std::move(words));
    }
  }

  /// What the next word is to a redirection.
  enum class Target : std::uint8_t { none, file, document, ignored };

  std::string_view text_;
  ShellScript& script_;
  int depth_;
  std::size_t at_ = 0;
  std::optional<std::string> word_;
  Strings words_;
  Strings document_ends_;
  Target target_ = Target::none;
};

}  // namespace

ShellScript read_shell(std::string_view text) {
  ShellScript script;
  Reader(text, script, 0).read();
  return script;
}

}  // namespace afk
