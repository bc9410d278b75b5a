#include "intake/pipeline_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <boost/describe/enum_from_string.hpp>

#include "common/error.hpp"

namespace afk {
namespace {

template <class... Parts>
[[noreturn]] void complain(const YAML::Node& where, const Parts&... parts) {
  throw YAML::Exception(where.Mark(), cat(parts...));
}

template <class Enum>
Enum choice(const YAML::Node& value, std::string_view choices) {
  Enum chosen{};
  if (!boost::describe::enum_from_string(value.Scalar().c_str(), chosen)) complain(value, "expected ", choices);
  return chosen;
}

Stage read_stage(const YAML::Node& node, const std::vector<Stage>& earlier) {
  Stage stage;
  const auto earlier_stage = [&](const std::string& name) { return std::ranges::find(earlier, name, &Stage::name); };
  for (const auto& entry : node) {
    const auto& key = entry.first.Scalar();
    const auto& value = entry.second;
    if (key == "name") {
      stage.name = value.Scalar();
    } else if (key == "kind") {
      stage.kind = choice<StageKind>(value, "agent or gate");
    } else if (key == "produces") {
      stage.produces = choice<Product>(value, "change or verdict");
    } else if (key == "prompt") {
      stage.prompt = value.Scalar();
    } else if (key == "claim") {
      stage.claim = value.Scalar();
    } else if (key == "rounds") {
      stage.rounds = value.as<int>();
    } else if (key == "command") {
      stage.command = value.Scalar();
    } else if (key == "advisory") {
      stage.advisory = value.as<bool>();
    } else if (key == "on_red") {
      if (value.Scalar() != "ask" && value.Scalar() != "fail") complain(value, "expected ask or fail");
      stage.asks_on_red = value.Scalar() == "ask";
    } else if (key == "findings") {
      stage.findings_go_to = value.Scalar();
      const auto owner = earlier_stage(stage.findings_go_to);
      if (owner == earlier.end() || !owner->makes_change()) {
        complain(value, "findings must go to an earlier stage that produces a change");
      }
    } else {
      complain(entry.first, "a stage has no \"", key, '"');
    }
  }
  if (stage.name.empty() || earlier_stage(stage.name) != earlier.end())
    complain(node, "a stage needs a name of its own");
  if (stage.name.contains(':')) complain(node, "a stage's name may not hold a colon");
  if (stage.kind == StageKind::agent && (stage.advisory || stage.asks_on_red || !stage.command.empty()))
    complain(node, "command, advisory and on_red are for gates");
  if (stage.kind == StageKind::agent && stage.prompt.empty()) complain(node, "an agent stage needs a prompt");
  if (stage.produces == Product::verdict && stage.claim.empty()) complain(node, "a verdict needs a claim");
  return stage;
}

/// No pipeline can do without them, so none lists them.
void add_trials(std::vector<Stage>& stages) {
  auto place = std::ranges::find_if(stages, &Stage::is_projects_gate);
  const auto gate = *place;
  for (const auto subject : {Subject::uncached, Subject::base_checks, Subject::base_scripts, Subject::first_checks,
                             Subject::spoiled, Subject::new_tests}) {
    place = stages.insert(place + 1, gate);
    place->name += cat(':', name_of(subject));
    place->subject = subject;
  }
}

}  // namespace

Pipeline read_pipeline(const std::string& name, const std::string& file, const std::string& text) {
  try {
    const auto root = YAML::Load(text);
    Pipeline pipeline{name};
    auto& stages = pipeline.stages;
    for (const auto& node : root["stages"]) stages.push_back(read_stage(node, stages));
    if (stages.empty() || !stages.front().makes_change()) complain(root, "the first stage must produce a change");
    if (std::ranges::none_of(stages, &Stage::is_projects_gate))
      complain(root, "a pipeline needs a gate with no command of its own");
    add_trials(stages);
    return pipeline;
  } catch (const YAML::Exception& error) {
    refuse(file, ':', error.mark.line + 1, ": ", error.msg, '.');
  }
}

}  // namespace afk
