#include "git/merge.hpp"

#include "common/error.hpp"

namespace afk {

Merge merge_commits(const Git& vault, const std::string& ours, const std::string& theirs) {
  const auto output = vault.attempt({"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs});
  const auto records = split(output.out, nul);
  if (output.status > 1 || records.empty()) fail("cannot merge ", theirs, ": ", one_line(output.err, 400));
  if (output.status == 0) return {records[0]};
  return {records[0], records.size() > 1 ? Strings(records.begin() + 1, records.end()) : Strings{"a renamed folder"}};
}

}  // namespace afk
