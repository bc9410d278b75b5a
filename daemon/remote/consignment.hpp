#pragma once

// What passes between a courier, which stands in for the worker on the daemon's machine, and the host that it starts
// through a launcher.
//
//   host     hello {version, host}
//   courier  prepare Consignment
//   host     wants Inventory, or refusal {why}
//   courier  file..., run {tips}
//   both     beat, call {id, data}; courier: interrupt, remaining {ms}; host: file, usage
//   host     result {result, evicted}

#include "worker/job.hpp"

namespace afk {

struct Consignment {
  /// With nothing of the daemon's machine in it: the host fills in places, environment and sandbox.
  Job job;
  /// Names for folders there.
  std::string project;
  std::string session;
  std::string ticket;
  std::string earlier_ticket;
  /// The commits at which the vault's history is cut off.
  std::string shallow;
  /// It may have run: end it and bring back what there is, but start nothing.
  bool is_salvage = false;
};
AFK_FIELDS(Consignment, job, project, session, ticket, earlier_ticket, shallow, is_salvage)

/// What a host has already.
struct Inventory {
  Strings commits;
  Strings lfs_objects;
  bool has_seed = false;
  /// Its repository, for a person who has to fetch from it.
  std::string depot;
};
AFK_FIELDS(Inventory, commits, lfs_objects, has_seed, depot)

namespace cargo_file {
constexpr const char* objects = "objects.pack";
constexpr const char* seed = "seed.tar";
constexpr const char* lfs = "lfs.tar";
constexpr const char* work = "returned.pack";
constexpr std::int64_t largest = std::int64_t{16} << 30U;
}  // namespace cargo_file

inline bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// Where a host keeps each agent's work, whether or not it gets home.
inline std::string saved_branch(const std::string& ticket) { return "saved/" + ticket; }

}  // namespace afk
