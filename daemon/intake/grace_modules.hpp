#pragma once

// What a GRACE plan says about its modules.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/text.hpp"
#include "intake/datum.hpp"
#include "intake/task_graph.hpp"

namespace afk {

struct GraceModule {
  const Datum* element = nullptr;
  /// All that it says, for a brief.
  std::string text;
  Strings depends;
  /// Its <depends> holds words that name no module, so it may need anything.
  bool depends_on_prose = false;
  /// Empty when its <target> does not say in paths where its source is.
  Strings scope;
};

/// By id, in capitals.
using GraceModules = std::map<std::string, GraceModule>;

GraceModules grace_modules(const Datum& root, DraftList& list);
/// The "M-..." ids in the text, in capitals.
Strings module_ids_in(std::string_view text);

/// What any step's agent is told.
constexpr std::string_view grace_rules =
    "Leave the plan, the knowledge graph and the verification plan as they are. Changing a module's public contract "
    "cannot be undone, so ask first. If the step is too vague to act on, do not guess: ask.";

/// <depends>, <DependsOn>, <dependencies> and the like.
bool names_grace_dependencies(const Datum& member);
/// These point out an element or attribute that sets nothing, though it looks as if it should: <depend>, state="done".
void notice_near_dependencies(const Datum& element, DraftList& list);
void notice_near_status(const Datum& element, DraftList& list);

}  // namespace afk
