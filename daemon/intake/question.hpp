#pragma once

#include "model/decision.hpp"

namespace afk {

/// The arguments of `ask`, as they were typed.
struct QuestionText {
  std::string title;
  std::string context;
  std::string options;
  std::string details;
  std::string pick;
  std::string confidence;
  std::string fallback;
};

/// Refuses what cannot be put as a short question with buttons.
Decision read_question(const QuestionText& text);
DecisionClass read_decision_class(std::string_view name);

}  // namespace afk
