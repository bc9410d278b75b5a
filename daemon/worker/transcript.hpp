#pragma once

#include <map>

#include "proto/framing.hpp"
#include "worker/job.hpp"

namespace afk {

/// Follows the files that an agent keeps of its session, for the usage that its output leaves out.
class Transcript {
 public:
  /// What a resumed `session` has written so far goes to the reader as past.
  Transcript(const Job& job, AgentReader& reader, const std::string& session);

  /// Gives the reader what is new. `thoroughly` also looks for new files, which is otherwise done once a second.
  void catch_up(bool thoroughly = false);

 private:
  struct Followed {
    std::int64_t offset = 0;
    LineBuffer lines;
  };

  void find_files(const std::string& session);
  void read_on(bool is_past);

  const Agent& agent_;
  AgentReader& reader_;
  /// In a sandbox the folder holds only this attempt's files, its sub-agents' among them.
  bool is_private_;
  Path folder_;
  std::map<Path, Followed> files_;
  Duration next_search_{};
};

}  // namespace afk
