#include "app/exporter.hpp"

#include <fcntl.h>

#include "app/log.hpp"
#include "report/dashboard.hpp"
#include "report/journal.hpp"

namespace afk {

namespace {

/// By position among the session's decisions.
using Deferrals = std::map<std::size_t, std::string>;

}  // namespace

/// Used on the store's thread alone.
struct Exporter::Files {
  Path folder;
  std::string decisions;
  std::string deferred_top;
  Deferrals deferrals;
  /// By name, how each was left, to tell when somebody has edited or removed it.
  std::map<std::string, std::pair<std::uintmax_t, fs::file_time_type>> stamps;
  bool is_failing = false;

  [[nodiscard]] std::pair<std::uintmax_t, fs::file_time_type> stamp_of(const std::string& name) const {
    std::error_code missing;
    return {fs::file_size(folder / name, missing), fs::last_write_time(folder / name, missing)};
  }

  [[nodiscard]] bool is_as_left(const std::string& name) const {
    return stamps.contains(name) && stamps.at(name) == stamp_of(name);
  }

  /// Not flushed to disk, since the record can always make it again.
  void put(const std::string& name, const std::string& text) {
    write_file(folder / (name + ".new"), text);
    fs::rename(folder / (name + ".new"), folder / name);
    stamps[name] = stamp_of(name);
  }

  /// False when somebody has changed the file, which must then be put whole.
  bool append(const std::string& name, const std::string& text) {
    if (!is_as_left(name)) return false;
    if (text.empty()) return true;
    if (!write_all(open_file(folder / name, O_WRONLY | O_APPEND).get(), text)) fail_with_errno(folder.string());
    stamps[name] = stamp_of(name);
    return true;
  }

  /// Returns what deferred.md gains at its end. A change anywhere else has it put whole.
  std::string take_in(const Deferrals& changed) {
    std::string gained;
    for (const auto& [index, text] : changed) {
      const auto known = deferrals.lower_bound(index);
      if (text == (deferrals.contains(index) ? known->second : "")) continue;
      if (known != deferrals.end()) stamps.erase("deferred.md");
      gained += deferrals[index] = text;
    }
    return gained;
  }

  void write(const std::string& state, const std::string& new_entries, const Deferrals& changed) {
    decisions += new_entries;
    const auto new_deferrals = take_in(changed);
    if (!is_as_left(".gitignore")) put(".gitignore", "*\n");
    if (!append("decisions.md", new_entries)) put("decisions.md", decisions);
    if (!append("deferred.md", new_deferrals)) {
      auto text = deferred_top;
      for (const auto& [index, deferral] : deferrals) text += deferral;
      put("deferred.md", text);
    }
    put("state.json", state);
  }
};

Exporter::Exporter(const Places& places, const Charter& charter)
    // A session that the daemon drives leaves the checkout alone.
    : files_(std::make_shared<Files>(Files{
          charter.driver == Driver::agent ? Path(charter.project) / export_folder(charter) : places.session(charter.id),
          decisions_heading(charter), deferred_heading(charter)})) {}

Callback Exporter::prepare(const State& state, const Changes& changes) {
  if (state.charter.driver == Driver::daemon && changes.journal.empty() && changes.decisions.empty()) return nullptr;
  const bool is_first = !std::exchange(has_written_, true);
  const auto from = std::exchange(entries_written_, state.journal.size());
  Deferrals changed;
  const auto render = [&](std::size_t index) { changed[index] = deferred_markdown(state, state.decisions[index]); };
  for (std::size_t index = 0; is_first && index < state.decisions.size(); ++index) render(index);
  std::ranges::for_each(changes.decisions, render);
  return [files = files_, json = dump(state_json(state), 2) + '\n', entries = decisions_markdown(state, from),
          changed = std::move(changed)] {
    const auto written = capture([&] { files->write(json, entries, changed); });
    if (!written) files->stamps.clear();
    if (!std::exchange(files->is_failing, !written) && !written)
      log_error(cat("cannot export: ", written.error().what()));
  };
}

}  // namespace afk
