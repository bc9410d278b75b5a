#include "app/exporter.hpp"

#include <fcntl.h>

#include "app/log.hpp"
#include "report/dashboard.hpp"
#include "report/journal.hpp"

namespace afk {

/// Used on the store's thread alone.
struct Exporter::Files {
  Path folder;
  std::string decisions;
  std::string deferred;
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

  void write(const std::string& state, const std::string& new_entries, bool has_new_deferrals) {
    if (!is_as_left(".gitignore")) put(".gitignore", "*\n");
    if (!is_as_left("decisions.md")) {
      put("decisions.md", decisions);
    } else if (!new_entries.empty()) {
      if (!write_all(open_file(folder / "decisions.md", O_WRONLY | O_APPEND).get(), new_entries))
        fail_with_errno(folder.string());
      stamps["decisions.md"] = stamp_of("decisions.md");
    }
    if (has_new_deferrals || !is_as_left("deferred.md")) put("deferred.md", deferred);
    put("state.json", state);
  }
};

Exporter::Exporter(const Places& places, const Charter& charter)
    // A session that the daemon drives leaves the checkout alone.
    : files_(
          std::make_shared<Files>(Files{charter.driver == Driver::agent ? Path(charter.project) / export_folder(charter)
                                                                        : places.session(charter.id)})) {}

Callback Exporter::prepare(const State& state, const Changes& changes) {
  if (state.charter.driver == Driver::daemon && changes.journal.empty() && changes.decisions.empty()) return nullptr;
  const bool is_first = !std::exchange(has_written_, true);
  const auto from = std::exchange(entries_written_, state.journal.size());
  return [files = files_, json = dump(state_json(state), 2) + '\n',
          entries = cat(is_first ? decisions_heading(state) : "", decisions_markdown(state, from)),
          deferred = is_first || !changes.decisions.empty() ? deferred_markdown(state) : ""] {
    files->decisions += entries;
    if (!deferred.empty()) files->deferred = deferred;
    const auto written = capture([&] { files->write(json, entries, !deferred.empty()); });
    if (!written) files->stamps.clear();
    if (!std::exchange(files->is_failing, !written) && !written)
      log_error(cat("cannot export: ", written.error().what()));
  };
}

}  // namespace afk
