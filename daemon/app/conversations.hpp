#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/session.hpp"

namespace afk {

/// What hooks have lately said of agent conversations, for the moment when one of them starts a session.
class Conversations {
 public:
  struct Known {
    std::string id;
    Duration heard{};
    /// Where it is about to run `afkctl start`.
    std::optional<std::string> starting_in;
    std::optional<AllowanceReading> allowance;
    std::string transcript;
  };

  Known& note(const std::string& id);
  /// The conversation behind a `start`. Its id is empty when none is.
  [[nodiscard]] Known starter(const std::string& project, const Variables& caller) const;

 private:
  std::map<std::string, Known> known_;
};

/// Blocks. The weekly allowance as the end of a Codex transcript last gave it.
std::optional<AllowanceReading> allowance_in_transcript(const std::string& path);

}  // namespace afk
