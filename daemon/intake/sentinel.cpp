#include "intake/sentinel.hpp"

#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <set>

#include "common/error.hpp"
#include "intake/settings.hpp"

namespace afk {
namespace {

constexpr std::size_t largest_sentinel = 64'000;

std::string text_in(const YAML::Node& value, bool may_be_a_list) {
  if (value.IsScalar() || value.IsNull()) return value.IsNull() ? "" : value.Scalar();
  Strings items;
  for (const auto& item : value) {
    if (!may_be_a_list || !value.IsSequence() || !item.IsScalar())
      throw YAML::Exception(value.Mark(), "expected a plain value");
    items.push_back(item.Scalar());
  }
  return items.empty() ? "none" : join(items, ",");
}

Variables settings_in(const YAML::Node& root, Strings& notices) {
  static const Variables meant{{"allow_gates", "ALLOW_GATES"},
                               {"continue_sequence", "CONTINUE_SEQUENCE"},
                               {"max_workspaces", "MAX_WORKSPACES"},
                               {"max_parallel", "MAX_PARALLEL"},
                               {"max_tokens", "MAX_TOKENS"},
                               {"max_cost_usd", "MAX_COST"},
                               {"notify", "NOTIFY_CMD"}};
  static const Strings ignored{"max_slices", "max_agents", "max_minutes", "max_review_queue", "expires_at"};
  if (!root.IsMap() && !root.IsNull()) throw YAML::Exception(root.Mark(), "expected lines such as \"max_parallel: 4\"");
  Variables values;
  std::set<std::string> seen;
  for (const auto& entry : root) {
    const auto key = lower(entry.first.Scalar());
    if (!seen.insert(key).second) throw YAML::Exception(entry.first.Mark(), cat(one_line(key, 40), " is given twice"));
    if (holds(ignored, key)) continue;
    if (!meant.contains(key)) {
      Strings known;
      for (const auto& name : meant) known.push_back(name.first);
      // A misspelt cap would never bind.
      if (const auto guess = closest(key, known))
        throw YAML::Exception(entry.first.Mark(), cat(one_line(key, 40), " is unknown; ", *guess, " is not"));
      notices.push_back(
          cat(sentinel_file, ':', entry.first.Mark().line + 1, ": afkd has no use for ", one_line(key, 40), '.'));
      continue;
    }
    const auto& name = meant.at(key);
    const auto value = text_in(entry.second, key == "allow_gates");
    if (const auto checked = capture([&] { read_settings({{name, value}}); }); !checked) {
      const std::string said = checked.error().what();
      throw YAML::Exception(entry.first.Mark(), replace_all(said.substr(0, said.size() - 1), name, key));
    }
    if (!value.empty()) values[name] = value;
  }
  return values;
}

}  // namespace

Variables read_sentinel(const std::string& bytes, Strings& notices) {
  if (bytes.size() > largest_sentinel || bytes.contains('\0'))
    refuse(sentinel_file, " is not UTF-8 text of at most 64 kB.");
  try {
    const auto documents = YAML::LoadAll(normalise_text(bytes));
    if (documents.size() > 2 || (documents.size() == 2 && !documents[1].IsNull()))
      throw YAML::Exception(documents[1].Mark(), "nothing may follow a line of ---");
    return documents.empty() ? Variables{} : settings_in(documents[0], notices);
  } catch (const YAML::Exception& error) {
    refuse(sentinel_file, ':', error.mark.line + 1, ": ", error.msg, '.');
  }
}

std::string with_max_parallel(const std::string& bytes, int count) {
  static const RE2 field(
      R"((?im)((?:^\xEF\xBB\xBF|^[ \t]*|^[^#\n]*[{,][ \t]*)["']?max_parallel["']?[ \t]*:)([ \t]*)[^\s#,}]*)",
      RE2::Latin1);
  auto edited = bytes;
  std::string gap;
  if (RE2::PartialMatch(bytes, field, nullptr, &gap)) {
    RE2::Replace(&edited, field, cat(R"(\1)", gap.empty() ? " " : gap, count));
  } else {
    const auto* line_end = bytes.contains("\r\n") ? "\r\n" : "\n";
    edited +=
        cat(normalise_text(bytes).empty() || bytes.ends_with('\n') ? "" : line_end, "max_parallel: ", count, line_end);
  }
  Strings unheard;
  auto expected = read_sentinel(bytes, unheard);
  expected["MAX_PARALLEL"] = cat(count);
  if (capture([&] { return read_sentinel(edited, unheard); }).value_or(Variables{}) != expected)
    refuse(sentinel_file,
           " is laid out so that max_parallel cannot be set without changing more. Set it there yourself.");
  return edited;
}

}  // namespace afk
