#pragma once

#include <map>

#include "store/store.hpp"

namespace afk {

/// How a project's tasks fared in its earlier sessions. Everything blocks.
class TrackRecord {
 public:
  TrackRecord(Store& store, std::string project)
      : store_(store), project_(std::move(project)), is_empty_(store_.recent_sessions(project_, 1).empty()) {}

  [[nodiscard]] bool is_empty() const { return is_empty_; }
  /// Store::precedents.
  std::vector<Precedent> precedents_of(const Task& task);
  /// Sets the weights of the tasks by how long their agents took before. One that has never run gets the mean.
  void weigh(std::vector<Task>& tasks);

 private:
  Store& store_;
  std::string project_;
  bool is_empty_;
  /// By fingerprint, for each task whose precedents have been read. Those of a long list are too large to keep.
  std::map<std::string, Duration> longest_times_;
};

}  // namespace afk
