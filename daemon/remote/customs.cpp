#include "remote/customs.hpp"

#include <algorithm>

#include "common/codec.hpp"
#include "remote/consignment.hpp"
#include "remote/wire.hpp"

namespace afk {
namespace {

constexpr std::int64_t largest_text_file = std::int64_t{64} << 20U;
// So that no sum of them overflows.
constexpr double largest_amount = 1e15;

}  // namespace

void admit_piece(const Json& params, const Job& job) {
  const auto name = text_at(params, "name");
  const bool is_text = name == attempt_file::log || name == attempt_file::prompt;
  const bool is_work = name == cargo_file::work || (name.starts_with("lfs/") && is_hex(name.substr(4), 64));
  if (!is_text && !(is_work && job.agent)) fail("it sent a file that was not asked for: ", one_line(name, 60));
  store_piece(params, Path(job.folder) / name, is_text ? largest_text_file : cargo_file::largest);
}

Usage admit_usage(const Json& usage) {
  auto read = decode<Usage>(usage);
  for (const double amount : {read.cost_usd, read.weight, read.unpriced_weight, static_cast<double>(read.input_tokens),
                              static_cast<double>(read.output_tokens)}) {
    if (amount < 0 || amount > largest_amount) fail("its account of what it used is impossible");
  }
  // They are of that machine's login, which may be another account.
  read.allowance.clear();
  return read;
}

JobResult admit_result(const Json& result, const Job& job, const std::string& host) {
  auto read = decode<JobResult>(result);
  read.fault = LauncherFault::none;
  read.seen.usage = admit_usage(member(member(result, "seen"), "usage"));
  // A command for the owner to paste must not be another machine's to write.
  read.seen.reopen.clear();
  read.seen.signs = {};
  if (!read.seen.kept_at.empty()) read.seen.kept_at = cat(host, ':', one_line(read.seen.kept_at, 400));
  if (!read.shipment) return read;
  const auto& work = *read.shipment;
  const auto is_commit = [](const std::string& id) { return is_hex(id, 40); };
  if (!job.agent || !is_commit(work.head) || !std::ranges::all_of(work.asides, is_commit) ||
      !std::ranges::all_of(work.submodule_heads, is_commit) ||
      !(work.packs.empty() || work.packs == Strings{cargo_file::work})) {
    fail("its account of the work is malformed");
  }
  return read;
}

Usage with_whole_share(Usage last_heard, const AgentJob& agent) {
  if (agent.options.max_cost > last_heard.cost_usd) {
    last_heard.cost_usd = agent.options.max_cost;
    last_heard.unpriced_weight = 0;
  }
  last_heard.input_tokens = std::max(last_heard.input_tokens, agent.most_tokens - last_heard.output_tokens);
  return last_heard;
}

}  // namespace afk
