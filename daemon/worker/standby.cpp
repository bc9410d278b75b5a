#include "worker/standby.hpp"

#include "common/error.hpp"
#include "worker/sandbox.hpp"

namespace afk {
namespace {

/// What each mount would show now. A file that has been replaced since a sandbox started is not the one that it shows.
Strings view_through(const std::vector<Mount>& mounts, const Path& attempt_folder) {
  Strings view;
  for (const auto& [path, access, source] : mounts) {
    const auto place = is_within(path, attempt_folder) ? Path(path).lexically_relative(attempt_folder).native() : path;
    const auto shown = access == Access::link ? source : identity_in_sandbox(source.empty() ? path : source);
    view.insert(view.end(), {place, cat(static_cast<int>(access), ' ', shown)});
  }
  return view;
}

}  // namespace

WaitingSandbox::WaitingSandbox(const Job& forecast, const std::vector<Mount>& mounts, int slot_lock)
    : folder_(forecast.folder),
      view_(view_through(mounts, folder_)),
      enclosure_(std::make_unique<Enclosure>(sandbox_command(forecast.sandbox->program, mounts), slot_lock)) {}

void WaitingSandbox::give_folders_to(const Job& job) const {
  if (!job.agent) return;
  // If a step fails, the job keeps its own folder, the views differ, and it gets a new sandbox.
  std::error_code problem;
  const Path socket = attempt_file::socket;
  fs::create_hard_link(job.folder / socket, folder_ / socket, problem);
  if (!problem) swap_places(job.folder / socket.parent_path(), folder_ / socket.parent_path());
  if (!job.agent->resumption)
    fs::rename(folder_ / attempt_file::transcripts, Path(job.folder) / attempt_file::transcripts, problem);
}

std::unique_ptr<Enclosure> WaitingSandbox::take_for(const Job& job, const std::vector<Mount>& mounts) {
  if (view_through(mounts, job.folder) != view_) return nullptr;
  const auto linked = capture([&] { return enclosure_->ask({Order::link, {folder_}, {}, job.folder}); });
  return linked ? std::move(enclosure_) : nullptr;
}

}  // namespace afk
