#pragma once

#include <map>
#include <string>
#include <string_view>

#include "intake/draft.hpp"
#include "intake/labels.hpp"

namespace afk {

/// Checks the values of one task's labelled lines or keys, and stores them in its draft.
class TaskOptions {
 public:
  TaskOptions(Draft& draft, Strings& notices) : draft_(draft), notices_(notices) {}

  /// For a line among prose, which may only happen to start with the label.
  void read_line(const Labelled& line, const std::string& origin);
  /// For a key or a code block, whose value holds no markup.
  void read_value(Label label, std::string_view value, const std::string& origin);

 private:
  void read_status(std::string_view value, const std::string& origin);
  void read_timeout(std::string_view value, const std::string& origin);
  void read_changes_gate(std::string_view value, const std::string& origin);
  void read_name(Label label, std::string_view value, const std::string& origin);
  void read_scope(std::string_view value, bool among_prose, const std::string& origin);
  void leave_as_prose(std::string_view value, std::string_view expected, const std::string& origin);
  template <class Value>
  void set_once(Label label, Value& field, Value value, const std::string& origin);

  Draft& draft_;
  Strings& notices_;
  std::map<Label, std::string> origins_;
};

}  // namespace afk
