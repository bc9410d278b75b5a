#include "launch/worker_process.hpp"

#include "common/codec.hpp"
#include "common/process.hpp"
#include "common/system.hpp"
#include "proto/message.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

Json request_for(std::string_view method, const Job& job) {
  return make_request(1, method, {{"version", version()}, {"job", encode(job)}});
}

}  // namespace

std::pair<pid_t, Fd> start_worker(int slot_lock) {
  // The job brings all else that it needs.
  auto environment = own_environment();
  std::erase_if(environment, [](const auto& variable) { return !variable.first.ends_with("SAN_OPTIONS"); });
  auto [ours, theirs] = make_stream_pair();
  const auto pid = spawn({.argv = {own_folder() / "afk-worker"},
                          .environment = environment,
                          .descriptors = {theirs.get(), theirs.get(), -1, slot_lock}});
  return {pid, std::move(ours)};
}

Json run_request(const Job& job) { return request_for("run", job); }
Json prepare_request(const Job& job) { return request_for("prepare", job); }

JobResult read_worker_reply(const Json& reply) {
  const auto result = capture([&] {
    if (!reply.contains("result")) fail("afk-worker: ", text_at(member(reply, "error"), "message"));
    return decode<JobResult>(reply["result"]);
  });
  return result ? *result : JobResult{{.ending = Ending::broken, .detail = result.error().what()}};
}

void write_deadline(const Path& attempt_folder, Duration deadline) {
  write_file(attempt_folder / attempt_file::deadline, cat(boot_id(), ' ', deadline.count()));
}

}  // namespace afk
