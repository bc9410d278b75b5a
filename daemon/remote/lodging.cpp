#include "remote/lodging.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/system.hpp"
#include "launch/environment.hpp"
#include "launch/roster.hpp"
#include "launch/sandbox_plan.hpp"
#include "worker/slot.hpp"

namespace afk {
namespace {

constexpr auto attempts_kept_for = 14 * 24h;
// Nobody tells a host that a session has ended.
constexpr auto sessions_kept_for = 6h;
constexpr std::size_t most_commits_listed = 256;

Variables caller_here(const Needs& needs) {
  auto caller = needs.caller;
  caller.merge(own_environment());
  return caller;
}

Places places_here(const Machine& machine, Variables caller) {
  if (machine.folder.starts_with("~/")) {
    caller["AFKD_HOME"] = value_of(caller, "HOME") + machine.folder.substr(1);
  } else if (!machine.folder.empty()) {
    caller["AFKD_HOME"] = machine.folder;
  }
  auto places = Places::from(caller);
  places.create();
  places.state = fs::canonical(places.state);
  return places;
}

bool is_in_use(const Path& session) {
  std::error_code none;
  return std::ranges::any_of(fs::directory_iterator(session / "slots", none), [](const fs::directory_entry& slot) {
    return slot.is_directory() && (!try_to_lock(slot.path() / "claim") || !unsaved_attempt({slot.path()}).empty());
  });
}

/// Newest first.
std::vector<std::pair<fs::file_time_type, Path>> by_age(const Path& folder) {
  std::vector<std::pair<fs::file_time_type, Path>> entries;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder, gone)) {
    if (const auto time = entry.last_write_time(gone); !gone) entries.emplace_back(time, entry.path());
  }
  std::ranges::sort(entries, std::greater{});
  return entries;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Lodging::Lodging(Consignment consignment)
    : order_(std::move(consignment)),
      caller_(caller_here(order_.job.posting->needs)),
      places_(places_here(order_.job.posting->machine, caller_)),
      project_(places_.state / "hosted" / order_.project),
      session_(project_ / "sessions" / order_.session),
      depot_folder_(project_ / "depot.git"),
      depot_(depot_folder_, caller_) {
  auto& job = order_.job;
  job.folder = project_ / "attempts" / order_.ticket;
  if (order_.is_salvage && !fs::exists(job.folder)) fail(host_name(), " answered, and does not have the attempt");
  job.repository.vault = depot_folder_;
  job.repository.root = job.repository.git_dir = project_ / "no-checkout";
  if (!job.seed.empty()) job.seed = session_ / "seed";
  fs::create_directories(job.repository.root);
  if (const auto trouble = disk_trouble(project_); !trouble.empty() && !order_.is_salvage) fail(trouble);
  provide_for_job();
  make_depot();
  fs::create_directories(job.folder);
  choose_slot();
  job.environment["AFK_WORKTREE"] = Slot{job.slot}.tree();
  std::ignore = capture([&] { clear_out(); });
}

void Lodging::provide_for_job() {
  auto& job = order_.job;
  const auto& needs = job.posting->needs;
  Charter charter{.repository = job.repository, .settings = needs.settings};
  for (const auto& program : needs.programs) {
    if (!find_program(program, value_of(caller_, "PATH")))
      refuse(program, " is not on the PATH there. Install it, or name its folder in the launcher's \"path\"");
  }
  if ((job.agent || !needs.agents.empty()) && !find_program("afkctl", own_folder().string()))
    refuse("afkctl is not beside afk-worker there, so an agent could not ask or file a finding. Copy it to ",
           own_folder().string());
  std::vector<Path> files;
  const auto hire = [&](const AgentChoice& choice) {
    auto hired = hire_agent(charter, choice, caller_);
    if (lacks_login(hired) && !order_.is_salvage)
      refuse(choice.name, " is not logged in there. Run there: ", hired.agent->how_to_log_in);
    files.append_range(hired.files);
    return hired;
  };
  for (const auto& choice : needs.agents) hire(choice);
  job.environment = needs.environment;
  job.environment.merge(attempt_environment(caller_, charter.settings));
  if (auto& agent = job.agent) {
    auto hired = hire({agent->name, agent->options.command, agent->options.model});
    agent->home = std::move(hired.home);
    agent->environment = std::move(hired.access.environment);
    agent->environment["AFKD_SOCKET"] = Path(job.folder) / attempt_file::socket;
    agent->environment["AFKD_AUTOSTART"] = "0";
    if (order_.earlier_ticket.empty()) agent->resumption.reset();
    if (agent->resumption) agent->resumption->folder = project_ / "attempts" / order_.earlier_ticket;
  }
  if (!charter.settings.sandbox) return;
  auto plan = capture([&] { return plan_sandbox({job.repository, charter.settings, caller_, places_, files}); });
  if (!plan) refuse(plan.error().what(), " For a launcher that starts a container, set \"isolated\": true");
  job.sandbox = std::move(*plan);
}

void Lodging::make_depot() const {
  if (fs::exists(depot_folder_ / "HEAD")) return;
  for (const auto* name : {"objects/pack", "refs/heads/saved", "lfs/objects", "whole"})
    fs::create_directories(depot_folder_ / name);
  if (!order_.shallow.empty()) replace_file(depot_folder_ / "shallow", order_.shallow);
  replace_file(depot_folder_ / "config", "[core]\nbare = true\nfsync = committed\nfsyncMethod = batch\n");
  replace_file(depot_folder_ / "HEAD", "ref: refs/heads/none\n");
}

void Lodging::choose_slot() {
  auto& job = order_.job;
  if (order_.is_salvage) {
    const Slot earlier{read_file(Path(job.folder) / attempt_file::slot)};
    // Unless its agent has worked there, the slot may be another job's by now.
    job.slot = read_file_if_any(earlier.occupant()) == job.folder ? earlier.root : Path(job.folder) / "unused-slot";
    return;
  }
  for (int number = 1;; ++number) {
    const Slot slot{session_ / "slots" / cat(number)};
    fs::create_directories(slot.root);
    if (!(slot_claim_ = try_to_lock(slot.root / "claim"))) continue;
    // The work of a worker that was killed waits there to be fetched.
    if (!unsaved_attempt(slot).empty()) continue;
    if (job.posting->needs.fresh_worktree) fs::remove(slot.index());
    write_file(Path(job.folder) / attempt_file::slot, job.slot = slot.root);
    return;
  }
}

void Lodging::clear_out() const {
  const auto now = fs::file_time_type::clock::now();
  fs::last_write_time(session_, now);
  for (const auto& [time, session] : by_age(project_ / "sessions")) {
    if (now - time > sessions_kept_for && !is_in_use(session)) remove_tree(session);
  }
  const auto mark = project_ / "cleared";
  if (fs::exists(mark) && now - fs::last_write_time(mark) < 24h) return;
  write_file(mark, "");
  for (const auto& [time, attempt] : by_age(project_ / "attempts")) {
    // A pack that was never taken into the depot is the only copy of its work.
    if (now - time > attempts_kept_for && !fs::exists(attempt / "work0.pack")) remove_tree(attempt);
  }
}

bool Lodging::may_stock() {
  if (order_.is_salvage || !fs::is_empty(depot_folder_ / "whole")) return true;
  return static_cast<bool>(first_copy_ = try_to_lock(depot_folder_ / "first-copy"));
}

bool Lodging::may_run() {
  const auto& job = order_.job;
  if (job.agent || !job.posting->needs.settings.verify_lock) return true;
  return static_cast<bool>(gate_lock_ = try_to_lock(project_ / cat("gate-", host_name())));
}

Inventory Lodging::inventory() const {
  Inventory has{.lfs_objects = depot_.lfs_objects(), .has_seed = fs::exists(order_.job.seed), .depot = depot_folder_};
  for (const auto& [time, note] : by_age(depot_folder_ / "whole")) {
    if (has.commits.size() < most_commits_listed) {
      has.commits.push_back(note.filename());
    } else {
      fs::remove(note);
    }
  }
  return has;
}

void Lodging::note_whole(const std::string& commit) const { write_file(depot_folder_ / "whole" / commit, ""); }

void Lodging::stock(const Strings& tips) {
  const auto& job = order_.job;
  const Path folder = job.folder;
  // Each is unpacked aside and then moved, so that other jobs see all of it or none.
  if (const auto file = folder / cargo_file::seed; fs::exists(file)) {
    depot_.extract(file, folder / "seed");
    std::error_code another_was_first;
    fs::rename(folder / "seed", job.seed, another_was_first);
  }
  if (const auto file = folder / cargo_file::lfs; fs::exists(file)) {
    const auto aside = folder / "arrived";
    depot_.extract(file, aside);
    for (const auto& entry : fs::recursive_directory_iterator(aside)) {
      if (entry.is_regular_file())
        link_or_copy(entry.path(), depot_folder_ / "lfs/objects" / entry.path().lexically_relative(aside));
    }
  }
  if (const auto file = folder / cargo_file::objects; fs::exists(file)) depot_.unpack(file, false);
  for (const auto* name : {cargo_file::objects, cargo_file::seed, cargo_file::lfs, "seed", "arrived"})
    remove_tree(folder / name);
  for (const auto& tip : tips) note_whole(tip);
  first_copy_.close();
}

void Lodging::repack(Shipment& work, const Strings& tips) const {
  const Path folder = order_.job.folder;
  if (work.packs.empty()) return;
  // The host of a connection that was cut may be doing the same.
  const auto lock = open_file(folder / "repacking", O_RDWR | O_CREAT);
  flock(lock.get(), LOCK_EX);
  const auto packed = folder / cargo_file::work;
  if (!fs::exists(packed)) {
    for (const auto& pack : work.packs) depot_.unpack(folder / pack, true);
    replace_file(depot_folder_ / "refs/heads" / saved_branch(order_.ticket), work.head + '\n');
    note_whole(work.head);
    Strings heads{work.head};
    for (const auto* more : {&work.asides, &work.submodule_heads})
      heads.insert(heads.end(), more->begin(), more->end());
    depot_.pack(heads, tips, folder / "draft.pack");
    fs::rename(folder / "draft.pack", packed);
    for (const auto& pack : work.packs) fs::remove(folder / pack);
  }
  work.packs = {cargo_file::work};
}

}  // namespace afk
