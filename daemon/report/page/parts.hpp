#pragma once

// What the page's files share. Nothing outside this folder includes it.

#include "report/page/page.hpp"

namespace afk::page {

using Glances = std::vector<TaskGlance>;

Html needs_you(const PageFacts& facts);
Html timeline(const PageFacts& facts);
Html dependencies(const State& state);
Html costs(const State& state, const Glances& glances);
Html task_list(const PageFacts& facts, const Glances& glances);

/// Nothing when it has no content. A live page replaces the parts that have an id, each when it has changed.
Html section(std::string_view id, std::string_view heading, const Html& content);
Html badge(std::string_view tone, std::string_view word);
/// With a button that copies it.
Html command_line(std::string_view command);
/// A live page's button for a method of the daemon, with its task or question, and its answer.
Html button(std::string_view label, std::string_view method, std::string_view subject = "", std::string_view verb = "");
/// One line, without secrets. What it has between backticks is set as code.
Html prose(std::string_view text);
/// Nothing for no lines.
Html bullets(const Strings& lines);
/// What an agent or a gate wrote, without secrets, and shortened.
Html quotation(std::string_view text);
Html journal_table(const State& state, const std::vector<const JournalEntry*>& entries);
/// Its id and title, as a link to its details. The Tab key passes over those in a chart, which may have hundreds.
Html task_link(const State& state, const Task& task, bool is_in_chart = false);

std::size_t index_of(const State& state, const Task& task);
std::string title_of(const Task& task);
std::string clock_time(const State& state, Time time);
/// A gate that is asked whether it notices a broken or missing change.
bool is_meant_to_fail(const Attempt& run);
std::string_view tone_of_run(const Attempt& run);
std::string result_of(const Attempt& run);
/// Good only for a green verdict with no doubt.
std::string_view tone_of_verdict(const State& state);

}  // namespace afk::page
