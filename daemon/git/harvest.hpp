#pragma once

#include "common/file.hpp"
#include "model/event.hpp"

namespace afk {

/// What an attempt claims to have made.
struct Crop {
  std::vector<Path> packs;
  Path lfs_folder;
  std::string head;
  Strings asides;
  Strings submodule_heads;
  /// The task's base, and the commit that this attempt started from.
  std::string base;
  std::string start;
  /// What it made must stand on top of that commit, even if it amended it.
  bool keeps_start = false;
  /// The vault's name for the attempt.
  std::string ref;
};

ChangedFiles files_between(const Repository& repository, const std::string& from, const std::string& to);

/// Checks the packs, takes them into the vault, and puts the work on a ref. Safe to repeat.
Harvest harvest(const Repository& repository, const Variables& caller, const Crop& crop);
/// Puts a commit that descends from `base` on a ref, without going through all that lies between them.
Work keep_uninspected(const Repository& repository, const std::string& base, const std::string& head,
                      const std::string& ref);

}  // namespace afk
