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
  if (stage.kind == StageKind::agent && stage.prompt.empty()) complain(node, "an agent stage needs a prompt");
  if (stage.produces == Product::verdict && stage.claim.empty()) complain(node, "a verdict needs a claim");
  return stage;
}

}  // namespace

Pipeline read_pipeline(const std::string& name, const std::string& file, const std::string& text) {
  try {
    const auto root = YAML::Load(text);
    Pipeline pipeline{name};
    auto& stages = pipeline.stages;
    for (const auto& node : root["stages"]) stages.push_back(read_stage(node, stages));
    if (stages.empty() || !stages.front().makes_change()) complain(root, "the first stage must produce a change");
    if (std::ranges::count(stages, StageKind::gate, &Stage::kind) == 0) complain(root, "a pipeline needs a gate");
    return pipeline;
  } catch (const YAML::Exception& error) {
    refuse(file, ':', error.mark.line + 1, ": ", error.msg, '.');
  }
}

}  // namespace afk
