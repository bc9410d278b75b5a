#pragma once

// The reader of each form of task list. task_file.cpp chooses among them.

#include <string>

#include "intake/datum.hpp"
#include "intake/task_graph.hpp"

namespace afk {

/// Each fills a list that so far has only its source.
void read_markdown_list(const SourceFile& file, DraftList& list);
/// prd.json, Task Master and YAML. `tag` chooses among Task Master's lists, and may be empty.
void read_record_list(const Datum& root, const std::string& tag, DraftList& list);
bool holds_beads(const Datum& root);
void read_beads(const Datum& root, DraftList& list);
void read_grace_plan(const Datum& root, DraftList& list);
void read_grace_change(const Datum& root, DraftList& list);

}  // namespace afk
