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
/// A question that names no gate, or any risk, is escalating.
Gate read_gate(std::string_view gate, std::string_view risk);

DecisionClass read_decision_class(std::string_view name);

}  // namespace afk
