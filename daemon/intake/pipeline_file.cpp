#include "intake/pipeline_file.hpp"

#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <boost/describe/enum_from_string.hpp>
#include <functional>
#include <set>

#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::size_t most_stages = 100;
constexpr int usual_planning_rounds = 20;

template <class... Parts>
[[noreturn]] void complain(const YAML::Node& where, const Parts&... parts) {
  throw YAML::Exception(where.Mark(), cat(parts...));
}

using Reader = std::function<void(const YAML::Node&)>;

/// Refuses a key that has no reader, or comes twice.
void read_keys(const YAML::Node& node, std::string_view what, const std::map<std::string, Reader>& readers) {
  if (!node.IsMap()) complain(node, what, " is a set of keys, such as \"", readers.rbegin()->first, ": ...\"");
  std::set<std::string> seen;
  for (const auto& entry : node) {
    const auto key = lower(entry.first.Scalar());
    if (!seen.insert(key).second) complain(entry.first, key, " is given twice");
    if (entry.second.IsNull()) complain(entry.first, one_line(key, 40), " has no value");
    if (readers.contains(key)) {
      readers.at(key)(entry.second);
      continue;
    }
    Strings known;
    for (const auto& reader : readers) known.push_back(reader.first);
    complain(entry.first, what, " has no \"", one_line(key, 40), "\". It takes: ", join(known, ", "));
  }
}

Reader text(std::string& field) {
  return [&field](const YAML::Node& value) {
    if (!value.IsScalar() || trim(value.Scalar()).empty()) complain(value, "expected text");
    field = trim(value.Scalar());
  };
}

/// It may become part of a path, or an argument.
Reader word(std::string& field) {
  return [&field](const YAML::Node& value) {
    static const RE2 form(R"([^[:punct:][:space:][:cntrl:]](?:[^[:punct:][:space:][:cntrl:]]|[_.-])*)");
    if (!RE2::FullMatch(field = value.Scalar(), form) || field.size() > 60)
      complain(value, "expected one word of letters, digits, dots and dashes");
  };
}

Reader count(int& field) {
  return [&field](const YAML::Node& value) {
    const auto number = parse_integer(value.Scalar()).value_or(0);
    if (number < 1 || number > 1000) complain(value, "expected a whole number from 1 to 1000");
    field = static_cast<int>(number);
  };
}

Reader flag(bool& field) {
  return [&field](const YAML::Node& value) {
    if (!YAML::convert<bool>::decode(value, field)) complain(value, "expected true or false");
  };
}

template <class Enum>
Reader choice(Enum& field, std::string_view choices) {
  return [&field, choices](const YAML::Node& value) {
    if (!boost::describe::enum_from_string(lower(value.Scalar()).c_str(), field)) complain(value, "expected ", choices);
  };
}

class PipelineReader {
 public:
  PipelineReader(const std::string& name, const Strings& agents) : pipeline_{name}, agents_(agents) {}

  Pipeline read(const YAML::Node& root) && {
    read_keys(root, "a pipeline",
              {{"stages", [&](const YAML::Node& list) { read_stages(list); }},
               {"repeat",
                [&](const YAML::Node& node) {
                  read_keys(node, "repeat",
                            {{"until", text(pipeline_.repeat_until)}, {"stalls", count(pipeline_.stalls)}});
                  if (!pipeline_.repeats()) complain(node, "repeat needs an until");
                }},
               {"corrections", count(pipeline_.corrections)},
               {"seal", flag(pipeline_.seals)}});
    check_the_whole(root);
    add_trials();
    return std::move(pipeline_);
  }

 private:
  [[nodiscard]] bool has(const auto& is_it) const { return std::ranges::any_of(pipeline_.stages, is_it); }
  static bool builds(const Stage& stage) { return stage.kind == StageKind::build; }
  static bool slices(const Stage& stage) { return stage.produces == Product::slices; }

  void read_stages(const YAML::Node& list) {
    if (!list.IsSequence() || list.size() > most_stages) complain(list, "stages is a list of at most ", most_stages);
    for (const auto& node : list) pipeline_.stages.push_back(read_stage(node));
  }

  Reader owner(std::string& field) const {
    return [this, &field](const YAML::Node& value) {
      field = value.Scalar();
      if (!has([&](const Stage& stage) { return stage.name == field && (stage.makes_change() || stage.plans()); }))
        complain(value, "findings must go to an earlier stage that produces a change, a document or slices");
    };
  }

  Stage read_stage(const YAML::Node& node) {
    Stage stage{.rounds = 0};
    std::string slices_by;
    read_keys(node, "a stage",
              {{"name", word(stage.name)},
               {"kind", choice(stage.kind, "agent, gate or build")},
               {"produces", choice(stage.produces, "change, verdict, document or slices")},
               {"need", choice(stage.need, "required, optional or on_findings")},
               {"prompt", word(stage.prompt)},
               {"claim", text(stage.claim)},
               {"rounds", count(stage.rounds)},
               {"command", text(stage.command)},
               {"advisory", flag(stage.advisory)},
               {"once", flag(stage.once)},
               {"model", text(stage.model)},
               {"effort", word(stage.effort)},
               {"pipeline", word(slices_by)},
               {"findings", owner(stage.findings_go_to)},
               {"drift", owner(stage.drift_goes_to)},
               {"agent",
                [&](const YAML::Node& value) {
                  if (!holds(agents_, stage.agent = lower(value.Scalar())))
                    complain(value, "expected one of ", join(agents_, ", "));
                }},
               {"timeout",
                [&](const YAML::Node& value) {
                  stage.timeout = parse_duration(value.Scalar());
                  if (stage.timeout.value_or(0s) <= 0s) complain(value, "expected a duration such as 20m");
                }},
               {"on_red", [&](const YAML::Node& value) {
                  if (value.Scalar() != "ask" && value.Scalar() != "fail") complain(value, "expected ask or fail");
                  stage.asks_on_red = value.Scalar() == "ask";
                }}});
    if (builds(stage)) pipeline_.slices = slices_by.empty() ? "quick" : slices_by;
    if (!builds(stage) && !slices_by.empty()) complain(node, "pipeline is for a build stage");
    if (stage.rounds == 0) stage.rounds = stage.gives_verdict() ? Stage{}.rounds : usual_planning_rounds;
    check_its_keys(node, stage);
    check_its_place(node, stage);
    return stage;
  }

  static void check_its_keys(const YAML::Node& node, const Stage& stage) {
    const bool is_agents = stage.kind == StageKind::agent;
    if (stage.kind != StageKind::gate && (stage.advisory || stage.asks_on_red || !stage.command.empty()))
      complain(node, "command, advisory and on_red are for gates");
    if (!is_agents && (stage.produces != Product::change ||
                       !cat(stage.prompt, stage.claim, stage.agent, stage.model, stage.effort).empty()))
      complain(node, "produces, prompt, claim, agent, model and effort are for agents");
    if (is_agents && stage.prompt.empty()) complain(node, "an agent stage needs a prompt");
    if (stage.gives_verdict() && stage.claim.empty()) complain(node, "a verdict needs a claim");
    if (stage.claim.contains('\n')) complain(node, "a claim is one line");
    if (stage.model.starts_with('-')) complain(node, "that is no model's name");
    if (stage.need != Need::required && !stage.makes_change())
      complain(node, "need is for a stage that produces a change");
    if (!stage.drift_goes_to.empty() && !slices(stage)) complain(node, "drift is for a stage that produces slices");
    if (stage.once && (builds(stage) || stage.is_projects_gate()))
      complain(node, "once is for an agent, or a gate with a command of its own");
  }

  void check_its_place(const YAML::Node& node, const Stage& stage) const {
    if (stage.name.empty() || has([&](const Stage& other) { return other.name == stage.name; }))
      complain(node, "a stage needs a name of its own");
    if (stage.plans() && has(std::not_fn(&Stage::plans)))
      complain(node, "documents and slices come before all other stages");
    if (slices(stage) && has(slices)) complain(node, "only one stage may produce slices");
    if (builds(stage) && (!has(slices) || has(std::not_fn(&Stage::plans))))
      complain(node, "build comes straight after the planning stages, one of which produces slices");
    if ((stage.kind == StageKind::gate || stage.gives_verdict()) && !has(&Stage::makes_change))
      complain(node, "a stage that produces a change must come before it");
  }

  void check_the_whole(const YAML::Node& root) const {
    if (!has(&Stage::is_projects_gate)) complain(root, "a pipeline needs a gate with no command of its own");
    if (has(slices) && !has(builds)) complain(root, "slices need a build stage");
    if (!has(builds) && !has([](const Stage& stage) { return stage.makes_change() && stage.need == Need::required; }))
      complain(root, "a pipeline needs a build stage, or a stage whose change is required");
    if (pipeline_.repeats() && (has(builds) || pipeline_.corrections > 0))
      complain(root, "a pipeline that repeats has neither slices nor corrections");
  }

  /// No pipeline can do without them, so none lists them.
  void add_trials() {
    auto& stages = pipeline_.stages;
    auto place = std::ranges::find_if(stages, &Stage::is_projects_gate);
    const auto gate = *place;
    for (const auto subject : {Subject::uncached, Subject::base_checks, Subject::base_scripts, Subject::first_checks,
                               Subject::spoiled, Subject::new_tests}) {
      place = stages.insert(place + 1, gate);
      place->name += cat(':', name_of(subject));
      place->subject = subject;
    }
  }

  Pipeline pipeline_;
  const Strings& agents_;
};

}  // namespace

Pipeline read_pipeline(const std::string& name, const std::string& file, const std::string& text,
                       const Strings& agents) {
  try {
    return PipelineReader(name, agents).read(YAML::Load(text));
  } catch (const YAML::Exception& error) {
    refuse(file, ':', std::max(error.mark.line, 0) + 1, ": ", error.msg, '.');
  }
}

}  // namespace afk
