#include <algorithm>
#include <map>

#include "common/error.hpp"
#include "intake/blockers.hpp"
#include "intake/forms.hpp"
#include "intake/grace_modules.hpp"
#include "intake/grace_order.hpp"
#include "intake/shared_context.hpp"
#include "intake/source_text.hpp"
#include "intake/statuses.hpp"
#include "intake/task_options.hpp"

namespace afk {
namespace {

/// A step copies its modules' dependencies and paths.
constexpr std::size_t most_copied_from_modules = 2'000'000;

/// "18.4a" of <step-18.4a>, given "step". Nothing for another element.
std::optional<std::string> number_after(std::string_view noun, const Datum& element) {
  const auto name = lower(element.key);
  if (!element.is_map() || !name.starts_with(noun)) return std::nullopt;
  if (name == noun) return element.text_at({"id", "number"});
  const char next = name[noun.size()];
  if (next == '-' || next == '_') return element.key.substr(noun.size() + 1);
  return next >= '0' && next <= '9' ? std::optional(name.substr(noun.size())) : std::nullopt;
}

bool is_step_or_status(const Datum& member) {
  return member.is_named("status") || member.is_named("steps") || number_after("step", member) ||
         number_after("phase", member);
}

bool only_places_step(const Datum& member) {
  return member.is_named("status") || member.is_named("module") || member.is_named("id") ||
         member.is_named("description");
}

struct GracePhase {
  std::size_t position = 0;
  std::string number;
  std::string status;
  std::string text;
};

class GracePlanReader {
 public:
  GracePlanReader(const Datum& root, DraftList& list) : root_(root), list_(list), modules_(grace_modules(root, list)) {}

  void read() {
    const auto* order = root_.find({"implementationorder", "phases"});
    for (const auto& section : root_.items) {
      if (order != nullptr && section.key == order->key) {
        read_section(section, std::nullopt);
      } else if (number_after("phase", section)) {
        notice(section, cat('<', section.key, "> is left out, because it is outside <ImplementationOrder>."));
      }
    }
    if (list_.drafts.empty()) {
      refuse(list_.origin(order == nullptr ? root_.line : order->line),
             ": the file holds no steps. A GRACE plan has them at <ImplementationOrder><Phase-1><step-1>.");
    }
    link_grace_steps(steps_, list_);
    add_context();
  }

 private:
  void notice(const Datum& element, std::string_view text) {
    list_.notices.push_back(cat(list_.origin(element.line), ": ", text));
  }

  void read_section(const Datum& section, std::optional<std::size_t> phase) {
    for (const auto& child : section.items) {
      if (auto number = number_after("phase", child)) {
        read_phase(child, std::move(*number), phase);
      } else if (auto step = number_after("step", child); step && phase) {
        read_step(child, *step, phases_[*phase]);
      } else if (step) {
        notice(child, cat('<', child.key, "> is left out, because it is in no phase."));
      } else if (child.is_map() && child.find({"module"}) != nullptr && child.find({"status"}) != nullptr) {
        notice(child, cat('<', child.key, "> is left out, because it is no <step-N>."));
      } else if (!child.is_named("checkpoint")) {
        read_section(child, phase);
      }
    }
  }

  void read_phase(const Datum& element, std::string number, std::optional<std::size_t> outer) {
    notice_near_status(element, list_);
    const auto position = phases_.size();
    auto status = element.text_at({"status"});
    if (status.empty() && outer) status = phases_[*outer].status;
    const bool is_done = progress_of(status) == StatusMeaning::done;
    phases_.push_back({position, number.empty() ? cat(position + 1) : std::move(number), std::move(status),
                       cat("This step is part of ", element.key, ":\n\n", as_outline(element, is_step_or_status))});
    const auto before = list_.drafts.size();
    read_section(element, position);
    if (before == list_.drafts.size() && !is_done) {
      notice(element, cat('<', element.key, "> is left out, because it has no <step-N>."));
    }
  }

  std::string id_for(const Datum& element, const std::string& number, const GracePhase& phase) {
    auto id = number.starts_with(phase.number + '.') ? number : cat(phase.number, '.', number);
    const auto use = ++uses_[id];
    if (number.empty()) return cat(id, use);
    if (use == 1) return id;
    notice(element, cat("there is a step ", id, " already, so this one is ", id, '-', use, '.'));
    return cat(id, '-', use);
  }

  void read_step(const Datum& element, const std::string& number, const GracePhase& phase) {
    check_task_count(list_.drafts.size() + 1, list_.origin(element.line));
    notice_near_status(element, list_);
    notice_near_dependencies(element, list_);
    auto& draft = list_.drafts.emplace_back();
    auto& spec = draft.spec;
    spec.id = id_for(element, number, phase);
    spec.origin = list_.origin(element.line);
    const auto named = element.text_at({"module", "modules"});
    const auto description = element.text_at({"description"});
    const auto words = as_outline(element, only_places_step);
    const auto text = cat(description, description.empty() || words.empty() ? "" : "\n", words);
    auto gist = element.text.empty() ? element.text_at({"title", "name", "description"}) : element.text;
    spec.title = one_line(cat(named, named.empty() || gist.empty() ? "" : ": ", gist));
    if (spec.title.empty()) spec.title = one_line(text);
    spec.identity = cat(named, '\n', one_line(text, largest_brief));

    // A phase that is put off takes its open steps with it.
    auto status = element.text_at({"status"});
    if (status.empty() ||
        (progress_of(phase.status) == StatusMeaning::dropped && progress_of(status) != StatusMeaning::done)) {
      status = phase.status;
    }
    TaskOptions(draft, list_.notices).read_value(Label::status, status, spec.origin);
    if (spec.title.empty() && draft.left_out.empty()) draft.left_out = "it has no text and no module";

    const auto stretch = steps_.empty() ? 0 : steps_.back().phase + (phase_of_step_.back() == phase.position ? 0 : 1);
    phase_of_step_.push_back(phase.position);
    auto& step = steps_.emplace_back(GraceStep{
        .phase = stretch, .modules = module_ids_in(named), .is_deferred = lower(status).starts_with("deferred")});
    read_modules(element, step, draft);
    const auto subject = step.modules.empty() ? "afk" : join(step.modules, ",");
    spec.brief = cat(named.empty() ? "" : cat("Module: ", named, "\n\n"), text, "\n\nThis is a step of the GRACE plan ",
                     list_.source, ". Start the subject of each commit with \"grace(", subject, "): \". ", grace_rules);
    check_brief_size(spec.brief.size(), spec.origin);
  }

  void read_modules(const Datum& element, GraceStep& step, Draft& draft) {
    std::ranges::sort(step.modules);
    step.modules.erase(std::ranges::unique(step.modules).begin(), step.modules.end());
    // A step's own dependencies have no agreed form, but they are above it.
    const auto own = std::ranges::find_if(element.items, names_grace_dependencies);
    step.may_need_anything = step.modules.empty() || (own != element.items.end() && !says_none(as_outline(*own)));
    auto& scope = draft.spec.scope;
    bool has_scope = !step.modules.empty();
    for (const auto& id : step.modules) {
      static const GraceModule unknown{.depends_on_prose = true};
      const auto found = modules_.find(id);
      const auto& module = found == modules_.end() ? unknown : found->second;
      if ((copied_ += module.depends.size() + module.scope.size()) > most_copied_from_modules) {
        refuse(draft.spec.origin, ": the steps have over 2,000,000 dependencies and paths in all. Split the plan.");
      }
      step.may_need_anything = step.may_need_anything || module.depends_on_prose;
      step.depends.append_range(module.depends);
      scope.append_range(module.scope);
      has_scope = has_scope && !module.scope.empty();
    }
    if (has_scope) return;
    scope.clear();
    if (draft.spec.done || !draft.left_out.empty()) return;
    notice(element, cat("step ", draft.spec.id, " may write anywhere, because no module's <target> gives its paths."));
  }

  void add_context() {
    const auto* notes = root_.find({"architecturenotes"});
    const auto about = notes == nullptr ? "" : cat("The architecture:\n\n", as_outline(*notes));
    SharedContext context(list_, steps_.size());
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      if (list_.drafts[at].spec.done || !list_.drafts[at].left_out.empty()) continue;
      std::vector<std::string_view> parts;
      for (const auto& id : steps_[at].modules) {
        if (const auto found = modules_.find(id); found != modules_.end()) parts.emplace_back(found->second.text);
      }
      parts.emplace_back(phases_[phase_of_step_[at]].text);
      parts.emplace_back(about);
      context.append_to(list_.drafts[at].spec.brief, std::move(parts));
    }
  }

  const Datum& root_;
  DraftList& list_;
  GraceModules modules_;
  std::vector<GracePhase> phases_;
  std::vector<GraceStep> steps_;
  std::vector<std::size_t> phase_of_step_;
  std::map<std::string, int> uses_;
  std::size_t copied_ = 0;
};

}  // namespace

void read_grace_plan(const Datum& root, DraftList& list) {
  list.form = "a GRACE development plan";
  GracePlanReader(root, list).read();
}

}  // namespace afk
