#include "worker/performance.hpp"

#include <algorithm>
#include <ranges>

#include "common/error.hpp"
#include "worker/agent_run.hpp"
#include "worker/excerpt.hpp"
#include "worker/lapses.hpp"
#include "worker/layout.hpp"
#include "worker/leftovers.hpp"
#include "worker/lock.hpp"
#include "worker/login.hpp"
#include "worker/premises.hpp"
#include "worker/snapshot.hpp"
#include "worker/tab.hpp"

namespace afk {
namespace {

constexpr Duration longest_teardown = 5min;
constexpr Duration teardown_when_called_off = 3s;

Redactor redactor_for(const Job& job) {
  Redactor redactor;
  redactor.add_from(job.environment);
  if (job.agent) redactor.add_from(job.agent->environment);
  return redactor;
}

/// A checkout runs it, and it may run a script from the commit.
bool has_own_filter(const Repository& repository) {
  return std::ranges::any_of(repository.config | std::views::keys, [&](const std::string& key) {
    return key.starts_with("filter.") && (repository.lfs_store.empty() || !key.starts_with("filter.lfs."));
  });
}

class Performance {
 public:
  Performance(const Job& job, Leash& leash)
      : job_(job), slot_{job.slot}, leash_(leash), log_(Path(job.folder) / attempt_file::log, redactor_for(job)) {}

  JobResult run(std::optional<Standby> standby) && {
    if (const auto done = capture([&] { in_slot(std::move(standby)); }); !done) {
      const bool called_off = !leash_.called_off().empty() && !has_unsaved_work_;
      result_.seen.ending = called_off ? Ending::interrupted : Ending::broken;
      result_.seen.detail = called_off ? leash_.called_off() : done.error().what();
      if (has_unsaved_work_) set_tree_aside();
      log_.begin_section(cat("afkd: ", result_.seen.detail));
    }
    log_.flush();
    result_.seen.waited = waited_;
    for (auto* text : {&result_.seen.detail, &result_.seen.final_message, &result_.seen.excerpt}) {
      *text = log_.redactor().clean(*text);
    }
    return std::move(result_);
  }

  std::optional<Standby> prepare(Fd lock) && {
    Premises premises(job_, stock_, std::move(lock));
    move_in();
    Bin bin(slot_.bin());
    if (!job_.sandbox) {
      renew_tree(premises, *premises.enclose(), bin);
      return std::nullopt;
    }
    auto sandbox = premises.enclose_ahead();
    renew_tree(premises, sandbox.enclosure(), bin);
    if (has_own_filter(job_.repository)) return std::nullopt;
    return Standby{premises.give_up_lock(), std::move(sandbox)};
  }

 private:
  void in_slot(std::optional<Standby> standby) {
    fs::create_directories(slot_.root);
    has_unsaved_work_ = job_.agent && read_file_if_any(slot_.occupant()) == job_.folder;
    auto premises =
        standby ? Premises(job_, stock_, std::move(*standby))
                : Premises(job_, stock_, has_unsaved_work_ ? lock_slot(slot_) : await_lock(slot_.lock(), leash_));
    if (has_unsaved_work_) {
      std::ignore = capture([&] { return SharedLogin(job_).sync(); });
      result_.seen = {.ending = Ending::interrupted, .detail = "its worker was killed", .usage = Tab(job_).recall()};
    } else {
      move_in();
      work(premises);
    }
    // Also reached when the agent brought its own sandbox down.
    if (has_unsaved_work_) {
      const auto enclosure = premises.enclose();
      auto cell = cell_in(*enclosure);
      Snapshot snapshot(job_, cell);
      save(snapshot);
    }
  }

  void move_in() const {
    if (!leash_.called_off().empty()) fail(leash_.called_off());
    fs::remove(slot_.occupant());
    fs::create_directory(slot_.tree());
  }

  Cell cell_in(Enclosure& enclosure) { return {enclosure, slot_.tree(), job_.idle_timeout, leash_, log_}; }

  /// The scrub runs while the sandbox starts.
  Cell renew_tree(Premises& premises, Enclosure& enclosure, Bin& bin) {
    const auto left = premises.clean(bin);
    auto cell = cell_in(enclosure);
    check_out(job_, cell, left);
    return cell;
  }

  void work(Premises& premises) {
    Bin bin(slot_.bin());
    // Outlasts the enclosure, and so whatever the gate left running.
    Fd turn;
    const auto enclosure = premises.enclose();
    auto cell = renew_tree(premises, *enclosure, bin);
    add_untracked(job_, cell);
    if (const auto ready = since_boot(); job_.takes_turns) {
      turn = await_lock(slot_.gate_lock(), leash_);
      waited_ = since_boot() - ready;
    }
    if (set_up(cell)) {
      if (!job_.agent) {
        run_gate(cell);
      } else if (const auto ran = capture([&] { let_agent_work(cell); }); !ran) {
        result_.seen.ending = Ending::broken;
        result_.seen.detail = ran.error().what();
        if (result_.seen.usage.agent_session.empty()) result_.seen.usage = Tab(job_).recall();
        return;
      }
    }
    tear_down(cell);
  }

  Fate run_shell(Cell& cell, const std::string& command, Duration timeout, bool interruptible = true) {
    log_.begin_section(cat("$ ", command));
    return run_script(cell, command, timeout, interruptible);
  }

  Fate run_script(Cell& cell, const std::string& script, Duration timeout, bool interruptible = true) const {
    // Otherwise `make test | tee log` would pass whatever the tests said.
    return cell.supervise({.argv = {"bash", "-o", "pipefail", "-c", script},
                           .environment = job_.environment,
                           .timeout = timeout,
                           .idle_timeout = job_.idle_timeout,
                           .interruptible = interruptible});
  }

  /// Records a command's failure as the attempt's, unless it passed.
  bool passed(const Fate& fate, std::string_view name, Ending ending) {
    if (fate.status == 0) return true;
    const bool interrupted = fate.cut_off == Ending::interrupted;
    result_.seen = {
        .ending = interrupted ? Ending::interrupted : ending,
        .detail = interrupted ? fate.why
                              : cat(name, fate.status ? cat(" ended with exit ", *fate.status) : cat(": ", fate.why)),
        .exit_status = fate.status.value_or(-1),
        .excerpt = relevant_lines(log_.section())};
    return false;
  }

  bool set_up(Cell& cell) {
    if (job_.setup_cmd.empty()) return true;
    if (stock_.restore(cell)) {
      log_.begin_section("afkd: SETUP_INPUTS are as on the base, so what SETUP_CMD made there is reused");
      return true;
    }
    const bool is_to_be_kept = stock_.is_wanted(cell);
    const auto fate = run_shell(cell, job_.setup_cmd, job_.timeout);
    has_survivors_ = cell.spare_survivors();
    if (passed(fate, "SETUP_CMD", Ending::setup_failed)) {
      if (is_to_be_kept) keep_setup(cell);
      return true;
    }
    if (result_.seen.ending == Ending::interrupted) return false;
    if (const auto words = last_line(result_.seen.excerpt); !words.empty())
      result_.seen.detail += cat(" (", one_line(words), ')');
    return job_.setup_may_fail;
  }

  void keep_setup(Cell& cell) {
    const auto kept = capture([&] {
      if (has_survivors_) fail("it leaves a process running");
      stock_.keep(cell);
    });
    if (!kept) log_.begin_section(cat("afkd: SETUP_CMD will run every time, because ", kept.error().what()));
  }

  void run_gate(Cell& cell) {
    for (const auto& command : job_.commands) {
      log_.begin_section(cat("$ ", command));
      const auto fate = run_script(cell, noting_lapses(command, slot_), job_.timeout);
      if (!passed(fate, cat('`', one_line(command, 80), '`'), fate.cut_off.value_or(Ending::failed))) return;
    }
    result_.seen = {.ending = Ending::normal, .lapses = read_lapses(slot_)};
  }

  void let_agent_work(Cell& cell) {
    Snapshot snapshot(job_, cell);
    if (!job_.setup_cmd.empty()) snapshot.note_setup();
    write_file(slot_.occupant(), job_.folder);
    has_unsaved_work_ = true;
    result_.seen = run_agent(job_, cell, leash_, log_);
    save(snapshot);
    const bool stays_as_found = job_.sandbox && !has_survivors_ && job_.teardown_cmd.empty();
    if (const auto& found = snapshot.exact_index(); found && stays_as_found)
      std::ignore = capture([&] { note_leftovers(slot_, *found); });
  }

  void save(Snapshot& snapshot) {
    while (leash_.called_off().empty() && !disk_trouble(slot_.root).empty()) {
      if (result_.seen.ending == Ending::failed) result_.seen.ending = Ending::interrupted;
      leash_.wait({}, since_boot() + 1s);
    }
    result_.shipment = snapshot.take();
    has_unsaved_work_ = false;
  }

  void tear_down(Cell& cell) {
    if (job_.teardown_cmd.empty()) return;
    const auto limit = leash_.called_off().empty() ? longest_teardown : teardown_when_called_off;
    const auto fate = capture([&] { return run_shell(cell, job_.teardown_cmd, limit, leash_.called_off().empty()); });
    if (!fate || fate->status != 0) log_.begin_section("afkd: TEARDOWN_CMD failed, which does not change the verdict");
  }

  /// Work that git could not take must not be scrubbed for the next job.
  void set_tree_aside() {
    const auto kept = Path(job_.folder) / attempt_file::worktree;
    std::error_code problem;
    fs::remove(slot_.index(), problem);
    fs::remove(slot_.occupant(), problem);
    fs::rename(slot_.tree(), kept, problem);
    result_.seen.kept_at = problem ? slot_.tree() : kept;
    result_.seen.detail += cat("; the agent's files are kept in ", result_.seen.kept_at);
  }

  const Job& job_;
  Slot slot_;
  Leash& leash_;
  Log log_;
  SetupStock stock_{job_};
  JobResult result_;
  Duration waited_{};
  /// SETUP_CMD left a process running.
  bool has_survivors_ = false;
  bool has_unsaved_work_ = false;
};

}  // namespace

JobResult perform(const Job& job, Leash& leash, std::optional<Standby> standby) {
  return Performance(job, leash).run(std::move(standby));
}

std::optional<Standby> prepare_slot(const Job& forecast, Leash& leash, Fd slot_lock) {
  lay_out(forecast.folder, {{Path(attempt_file::socket).remove_filename(), ""}});
  return Performance(forecast, leash).prepare(std::move(slot_lock));
}

}  // namespace afk
