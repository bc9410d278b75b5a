#include "intake/grace_modules.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "intake/blockers.hpp"
#include "intake/globs.hpp"
#include "intake/labels.hpp"
#include "intake/near_labels.hpp"
#include "intake/statuses.hpp"

namespace afk {
namespace {

/// Appends the paths in the text. False when it also holds prose.
bool take_paths(std::string text, Strings& paths) {
  static const RE2 remark(R"(\s+\([^()]*\))");
  static const RE2 separator(R"(\s+(?:\+|and|&|\|)\s+|[;\n])");
  static const RE2 path(R"(`?((?:[^\s<>`:]*(?:[/\\*]|\.[[:alpha:]])[^\s<>`:]*)|[A-Z]\w*file)`?)");
  if (says_none(text)) return true;
  RE2::GlobalReplace(&text, remark, "");
  RE2::GlobalReplace(&text, separator, ",");
  bool only_paths = true;
  for (const auto& piece : split_globs(text)) {
    if (std::string found; RE2::FullMatch(trim(piece), path, &found)) {
      paths.push_back(std::move(found));
    } else if (!trim(piece).empty()) {
      only_paths = false;
    }
  }
  return only_paths;
}

bool take_paths_under(const Datum& element, Strings& paths) {
  bool only_paths = take_paths(element.text, paths);
  for (const auto& child : element.items) {
    if (child.is_map() || child.is_named("path")) only_paths = take_paths_under(child, paths) && only_paths;
  }
  return only_paths;
}

/// Prose about tests ("manual review") is common and harmless. Prose about the source leaves the scope unknown.
Strings scope_of_target(const Datum& target) {
  Strings scope;
  Strings tests;
  if (!take_paths(target.text, scope)) return {};
  for (const auto& part : target.items) {
    if (plain_key(part.key).starts_with("test")) {
      take_paths_under(part, tests);
    } else if (!take_paths_under(part, scope)) {
      return {};
    }
  }
  if (!scope.empty()) scope.append_range(tests);
  return scope;
}

void collect_modules(const Datum& element, GraceModules& modules) {
  for (const auto& child : element.items) {
    if (!child.is_map() || child.is_named("implementationorder")) continue;
    if (!upper(child.key).starts_with("M-")) {
      collect_modules(child, modules);
    } else if (auto& module = modules[upper(child.key)];
               module.element == nullptr || module.element->items.size() < child.items.size()) {
      // Other sections name modules too; the fullest is the definition.
      module.element = &child;
    }
  }
}

}  // namespace

GraceModules grace_modules(const Datum& root, DraftList& list) {
  GraceModules modules;
  collect_modules(root, modules);
  for (auto& [id, module] : modules) {
    module.text = cat("Module ", module.element->key, ":\n\n", as_outline(*module.element));
    notice_near_dependencies(*module.element, list);
    for (const auto& member : module.element->items) {
      if (member.is_named("target")) {
        for (const auto& glob : scope_of_target(member)) add_glob(module.scope, glob, list.origin(member.line));
      }
      if (!names_grace_dependencies(member) || says_none(as_outline(member))) continue;
      const auto ids = module_ids_in(as_outline(member));
      module.depends.append_range(ids);
      module.depends_on_prose = module.depends_on_prose || ids.empty();
    }
  }
  return modules;
}

bool names_grace_dependencies(const Datum& member) {
  return names_blockers(label_named(member.key).value_or(Label::status));
}

void notice_near_dependencies(const Datum& element, DraftList& list) {
  static const RE2 names_something(R"((?i)^\S+$|\b(?:M-\w|T-\d|step-?\d)|^\d)");
  for (const auto& member : element.items) {
    if (names_grace_dependencies(member) || !names_blockers(label_like(member.key).value_or(Label::status))) continue;
    if (const auto value = as_outline(member); !says_none(value) && RE2::PartialMatch(value, names_something))
      list.notices.push_back(cat(list.origin(member.line), ": ", advice_for_key(member.key, Label::blocked_by)));
  }
}

void notice_near_status(const Datum& element, DraftList& list) {
  for (const auto& member : element.items) {
    if (member.is_named("status") || label_like(member.key) != Label::status) continue;
    // "pending" too, since the step would have the status of its phase.
    if (member.is_empty() || progress_of(member.text) || truth_of(member.text))
      list.notices.push_back(cat(list.origin(member.line), ": ", advice_for_key(member.key, Label::status)));
  }
}

Strings module_ids_in(std::string_view text) {
  static const RE2 id(R"((?i)(?:^|[^\pL\pN-])(M-[\pL\pN_]+(?:[-.][\pL\pN_]+)*))");
  Strings ids;
  re2::StringPiece rest(text);
  for (std::string found; RE2::FindAndConsume(&rest, id, &found);) ids.push_back(upper(found));
  return ids;
}

}  // namespace afk
