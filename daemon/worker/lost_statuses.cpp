#include "worker/lost_statuses.hpp"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <utility>

#include "common/error.hpp"
#include "common/shell_tokens.hpp"

namespace afk {
namespace {

class StatusFinder {
 public:
  StatusFinder(std::span<const ShellToken> tokens, bool awaits_its_jobs)
      : rest_(tokens), awaits_its_jobs_(awaits_its_jobs) {}

  std::vector<std::string_view> find() && {
    list(LastStatus::is_passed_on);
    if (!rest_.empty()) fail("a list ends that did not begin");
    return std::move(lost_);
  }

 private:
  using Commands = std::vector<std::string_view>;
  using Words = std::initializer_list<std::string_view>;
  enum class LastStatus : bool { may_be_lost, is_passed_on };
  struct Mark {
    std::size_t lost;
    std::size_t trapped;
  };
  static constexpr int deepest = 100;

  [[nodiscard]] bool next_is(Words any, std::size_t ahead = 0) const {
    return rest_.size() > ahead && std::ranges::contains(any, rest_[ahead].source);
  }

  std::string_view take() {
    if (rest_.empty()) fail("the script ends too soon");
    taken_ = std::exchange(rest_, rest_.subspan(1)).front().source;
    return taken_;
  }

  bool accept(Words any) { return next_is(any) && !take().empty(); }

  void expect(std::string_view word) {
    if (take() != word) fail(word, " is missing");
  }

  void skip_all(Words any) {
    while (accept(any)) {
    }
  }

  void skip_past(std::string_view word) {
    while (take() != word) {
    }
  }

  void skip_brackets() {
    expect("(");
    for (int open = 1; open > 0;) {
      const auto next = take();
      open += static_cast<int>(next == "(") - static_cast<int>(next == ")");
    }
  }

  [[nodiscard]] Mark mark() const { return {lost_.size(), trapped_.size()}; }

  void excuse_since(Mark start) {
    lost_.resize(start.lost);
    trapped_.resize(start.trapped);
  }

  void list(LastStatus last = LastStatus::may_be_lost) {
    if (++depth_ > deepest) fail("the script nests too deeply");
    Commands of_the_last;
    for (skip_all({"\n"}); !rest_.empty(); skip_all({";", "\n"})) {
      if (next_is({")", "}", "then", "elif", "else", "fi", "do", "done", "esac", ";;", ";&", ";;&"})) break;
      lost_.append_range(of_the_last);
      of_the_last = chain();
    }
    if (last == LastStatus::may_be_lost) lost_.append_range(of_the_last);
    --depth_;
  }

  void list_until(std::string_view closer, LastStatus last = LastStatus::may_be_lost) {
    list(last);
    expect(closer);
  }

  void condition_until(std::string_view closer) {
    const auto start = mark();
    list_until(closer);
    excuse_since(start);
  }

  /// Pipelines joined by && and ||. Returns those whose failure only the chain's own status would show.
  Commands chain() {
    const auto start = mark();
    Commands untrapped;
    for (bool is_a_fallback = false;; skip_all({"\n"})) {
      const bool is_negated = next_is({"!"});
      const auto deeds_before = deeds_;
      const auto command = pipeline();
      if (accept({"||"})) {
        is_a_fallback = true;
        excuse_since(start);
        untrapped.clear();
      } else if (accept({"&&"})) {
        is_a_fallback = false;
        if (deeds_ > deeds_before) {
          untrapped.push_back(command);
          // Bash traps nothing inside a group that stands before &&.
          lost_.append_range(std::span(trapped_).subspan(start.trapped));
        }
        trapped_.resize(start.trapped);
      } else {
        // As in `curl localhost && break`, where failing is the usual way on.
        if (is_a_reaction_) untrapped.clear();
        is_a_reaction_ = is_a_reaction_ && !is_a_fallback;
        (is_negated || next_is({"&"}) ? untrapped : trapped_).push_back(command);
        break;
      }
    }
    if (!accept({"&"})) return untrapped;
    awaits_its_jobs_ ? lost_.append_range(untrapped) : excuse_since(start);
    return {};
  }

  std::string_view pipeline() {
    if (rest_.empty()) fail("a command is missing");
    const auto* begin = rest_.front().source.data();
    const auto start = mark();
    const bool is_negated = accept({"!"});
    if (accept({"time"})) accept({"-p"});
    for (command(); accept({"|", "|&"}); command()) skip_all({"\n"});
    if (is_negated) excuse_since(start);
    return {begin, taken_.data() + taken_.size()};
  }

  [[nodiscard]] bool is_at_a_sum() const {
    return next_is({"("}) && next_is({"("}, 1) && rest_[0].source.data() + 1 == rest_[1].source.data();
  }

  void command() {
    if (accept({"{"})) {
      list_until("}");
    } else if (compound_command()) {
      is_a_reaction_ = false;
    } else {
      return simple_command();
    }
    while (is_at_a_part_of_a_command() && rest_.front().kind != ShellToken::Kind::word) skip_a_part();
  }

  bool compound_command() {
    if (is_at_a_sum()) {
      skip_brackets();
    } else if (accept({"("})) {
      list_until(")", LastStatus::is_passed_on);
    } else if (accept({"[["})) {
      skip_past("]]");
    } else if (accept({"if"})) {
      branches();
    } else if (accept({"while", "until"})) {
      condition_until("do");
      list_until("done");
    } else if (accept({"for", "select"})) {
      while (is_at_a_part_of_a_command() && !next_is({"do"})) skip_a_part();
      skip_all({";", "\n"});
      expect("do");
      list_until("done");
    } else if (accept({"case"})) {
      cases();
    } else if (accept({"function"}) || (next_is({"("}, 1) && next_is({")"}, 2) && !rest_[0].source.ends_with('='))) {
      function();
    } else {
      return false;
    }
    return true;
  }

  void branches() {
    do {
      condition_until("then");
      list();
    } while (accept({"elif"}));
    if (accept({"else"})) list();
    expect("fi");
  }

  void cases() {
    skip_past("in");
    for (skip_all({"\n"}); !accept({"esac"}); skip_all({";;", ";&", ";;&", "\n"})) {
      skip_past(")");
      list();
    }
  }

  void function() {
    const auto start = mark();
    take();
    if (next_is({"("}) && next_is({")"}, 1)) skip_brackets();
    skip_all({"\n"});
    if (accept({"{"})) {
      list_until("}", LastStatus::is_passed_on);
    } else {
      expect("(");
      list_until(")", LastStatus::is_passed_on);
    }
    trapped_.resize(start.trapped);
  }

  [[nodiscard]] bool is_at_a_part_of_a_command() const {
    return !rest_.empty() && (rest_.front().kind != ShellToken::Kind::separator || next_is({"("}));
  }

  /// Brackets here hold an array, a pattern or a process substitution.
  void skip_a_part() { next_is({"("}) ? skip_brackets() : static_cast<void>(take()); }

  void simple_command() {
    if (!is_at_a_part_of_a_command()) fail("a command is missing");
    bool runs_something = false;
    for (; is_at_a_part_of_a_command() && rest_.front().source.contains('='); take())
      runs_something = runs_something || !rest_.front().inner.empty();
    is_a_reaction_ = is_at_a_part_of_a_command() ? next_is({"break", "continue", "exit", "return"}) : !runs_something;
    if (!next_is({"test", "[", "grep", "command", "which", "type", "hash"})) ++deeds_;
    while (is_at_a_part_of_a_command()) skip_a_part();
  }

  std::span<const ShellToken> rest_;
  bool awaits_its_jobs_;
  std::string_view taken_;
  int depth_ = 0;
  /// How many commands so far do more than ask a question.
  int deeds_ = 0;
  /// What was read last always leaves, or only sets a variable.
  bool is_a_reaction_ = false;
  Commands lost_;
  /// Those that an ERR trap sees, unless a group around them turns out to be tested.
  Commands trapped_;
};

}  // namespace

std::vector<std::string_view> commands_with_lost_statuses(std::string_view script) {
  const auto tokens = shell_tokens(script);
  // Other jobs are servers. They are meant to be killed, and must stay the process that $! names.
  const bool awaits_its_jobs =
      std::ranges::contains(tokens, "wait", &ShellToken::source) && !script.contains("$!") && !script.contains("kill");
  return capture([&] { return StatusFinder(tokens, awaits_its_jobs).find(); }).value_or({});
}

}  // namespace afk
