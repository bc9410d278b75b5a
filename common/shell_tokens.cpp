#include "common/shell_tokens.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace afk {
namespace {

class ShellLexer {
 public:
  ShellLexer(std::string_view text, int depth) : text_(text), depth_(depth) {}

  enum class Until : bool { the_end, a_closing_bracket };

  std::vector<ShellToken> read(Until until = Until::the_end) {
    if (depth_ > deepest_shell) {
      at_ = text_.size();
      return {{.source = text_, .value = "?"}};
    }
    // A token and its blank take about three letters. Growing by steps would copy them all.
    if (until == Until::the_end) tokens_.reserve(text_.size() / 3);
    for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
      if (until == Until::a_closing_bracket && brackets_ + open_cases_ == 0 && accept(")")) break;
      const auto begin = at_;
      auto token = take_token();
      token.source = text_.substr(begin, at_ - begin);
      keep(std::move(token));
    }
    return std::move(tokens_);
  }

 private:
  using Kind = ShellToken::Kind;
  struct Document {
    std::string end;
    /// What may stand before that.
    std::string_view indent;
  };

  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }

  bool accept(std::string_view what) {
    const bool is_next = at_ < text_.size() && text_[at_] == what.front() && rest().starts_with(what);
    if (is_next) at_ += what.size();
    return is_next;
  }

  std::string_view take_until(char end) {
    const auto taken = rest().substr(0, rest().find(end));
    at_ = std::min(at_ + taken.size() + 1, text_.size());
    return taken;
  }

  void skip_blanks() {
    while (accept(" ") || accept("\t") || accept("\\\n")) {
    }
    if (rest().starts_with('#')) at_ = std::min(text_.find('\n', at_), text_.size());
  }

  void keep(ShellToken token) {
    // The bracket after a pattern of `case` closes nothing.
    const bool starts_a_command = tokens_.empty() || tokens_.back().kind == Kind::separator;
    if (starts_a_command && token.source == "case") ++open_cases_;
    if (starts_a_command && token.source == "esac" && open_cases_ > 0) --open_cases_;
    if (token.source == "(") ++brackets_;
    if (token.source == ")" && brackets_ > 0) --brackets_;
    if (token.source == "\n") skip_documents();
    tokens_.push_back(std::move(token));
  }

  void skip_documents() {
    for (const auto& [end, indent] : std::exchange(documents_, {})) {
      while (at_ < text_.size()) {
        const auto line = take_until('\n');
        if (line.substr(std::min(line.find_first_not_of(indent), line.size())) == end) break;
      }
    }
  }

  ShellToken take_token() {
    const auto past_a_number = rest().substr(std::min(rest().find_first_not_of("0123456789"), rest().size()));
    if (past_a_number.starts_with('<') || past_a_number.starts_with('>') || rest().starts_with("&>")) {
      at_ = text_.size() - past_a_number.size();
      return take_redirection();
    }
    static constexpr auto separators =
        std::to_array<std::string_view>({";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")", "\n"});
    if (is_a_boundary(text_[at_]) && std::ranges::any_of(separators, [&](auto each) { return accept(each); }))
      return {.kind = Kind::separator};
    return take_word();
  }

  ShellToken take_redirection() {
    static constexpr std::array signs{"&>>", "<<<", "<<-", "&>", "<<", "<&", "<>", ">>", ">&", ">|", "<", ">"};
    const std::string_view sign = *std::ranges::find_if(signs, [&](auto* each) { return accept(each); });
    skip_blanks();
    auto target = take_word();
    if (sign == "<<" || sign == "<<-") documents_.push_back({target.value, sign == "<<" ? "" : "\t"});
    const bool writes = !sign.starts_with('<') && sign != ">&" && !target.value.empty() && target.value != "/dev/null";
    target.kind = writes ? Kind::redirection_into_a_file : Kind::redirection;
    return target;
  }

  static bool is_a_boundary(char letter) { return std::string_view(" \t\n;&|()<>").contains(letter); }

  ShellToken take_word() {
    ShellToken word;
    while (at_ < text_.size() && !is_a_boundary(text_[at_])) take_part(word);
    return word;
  }

  void take_part(ShellToken& word) {
    if (accept("'")) {
      word.value += take_until('\'');
    } else if (accept("$'")) {
      while (at_ < text_.size() && !accept("'")) word.value += take_letter();
    } else if (accept("\"")) {
      while (at_ < text_.size() && !accept("\"")) take_expanding(word);
    } else {
      take_expanding(word);
    }
  }

  /// What means the same inside double quotes.
  void take_expanding(ShellToken& word) {
    if (accept("`")) {
      const auto begin = at_;
      while (at_ < text_.size() && text_[at_] != '`') take_letter();
      add_substitution(word, ShellLexer(text_.substr(begin, at_ - begin), depth_ + 1).read());
      accept("`");
    } else if (accept("$(")) {
      ShellLexer inner(rest(), depth_ + 1);
      add_substitution(word, inner.read(Until::a_closing_bracket));
      at_ += inner.at_;
    } else if (depth_ <= deepest_shell && accept("${")) {
      word.value += "${";
      ++depth_;
      while (at_ < text_.size() && !accept("}")) take_part(word);
      --depth_;
      word.value += '}';
    } else if (!accept("\\\n")) {
      word.value += take_letter();
    }
  }

  /// Past the backslash that escapes it, if there is one.
  char take_letter() {
    if (rest().size() > 1) accept("\\");
    return text_[at_++];
  }

  static void add_substitution(ShellToken& word, std::vector<ShellToken> tokens) {
    word.inner.append_range(tokens | std::views::as_rvalue);
    word.inner.push_back({.kind = Kind::separator, .source = "\n"});
    word.value += "$()";
  }

  std::string_view text_;
  int depth_;
  std::size_t at_ = 0;
  int brackets_ = 0;
  int open_cases_ = 0;
  /// The here-documents that begin on the next line.
  std::vector<Document> documents_;
  std::vector<ShellToken> tokens_;
};

}  // namespace

std::vector<ShellToken> shell_tokens(std::string_view text, int depth) { return ShellLexer(text, depth).read(); }

}  // namespace afk
