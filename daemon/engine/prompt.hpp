#pragma once

#include "model/graph.hpp"
#include "model/state.hpp"

namespace afk {

std::string write_prompt(const State& state, const Graph& graph, std::size_t index, const Stage& stage);
/// Refuses a template that names a field which no prompt has, or that leaves the brief out.
void check_prompt(const std::string& file, std::string_view text);

}  // namespace afk
