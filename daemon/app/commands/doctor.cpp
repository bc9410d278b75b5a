// afkctl doctor.

#include "app/commands/commands.hpp"
#include "app/setup/checks.hpp"
#include "app/setup/trial.hpp"
#include "launch/postings.hpp"
#include "report/words.hpp"
#include "telegram/api.hpp"

namespace afk {
namespace {

class Examination {
 public:
  Examination(Daemon& daemon, CallPtr call)
      : daemon_(daemon), call_(std::move(call)), patient_{Request(call_->params()), daemon.places} {
    patient_.charter.project = patient_.request.project;
    patient_.caller = patient_.request.caller;
  }

  void next() {
    if (results_.size() == checks().size() || !call_->is_awaited()) return finish();
    const auto started = capture([&] { (this->*checks()[results_.size()].start)(); });
    if (!started) record(std::unexpected(started.error()));
  }

 private:
  struct Check {
    const char* name;
    /// It leads to one call of `record`.
    void (Examination::*start)();
  };

  /// In order: each may use what those before it have learned.
  static const std::vector<Check>& checks() {
    static const std::vector<Check> list{
        {"settings", &Examination::blocking<check_project_settings>},
        {"user settings", &Examination::blocking<check_user_settings>},
        {"git", &Examination::blocking<check_git>},
        {"sandbox", &Examination::blocking<check_sandbox>},
        {"agent", &Examination::blocking<check_agents>},
        {"login", &Examination::blocking<check_logins>},
        {"forge", &Examination::blocking<check_forge>},
        {"telegram", &Examination::ask_telegram},
        {"disk", &Examination::blocking<check_disk>},
        {"lingering", &Examination::blocking<check_lingering>},
        {"gate", &Examination::try_gate},
        {"launchers", &Examination::try_launchers},
    };
    return list;
  }

  template <Checker check>
  void blocking() {
    daemon_.loop.offload(
        Lane::apart, [this] { return check(patient_); }, [this](const Result<Diagnosis>& found) { record(found); });
  }

  /// Sends nothing.
  void ask_telegram() {
    const auto& contact = patient_.contact;
    if (!contact.user.has_telegram()) {
      if (!patient_.charter.settings.notify_cmd.empty())
        return record(Diagnosis{Health::skipped, "NOTIFY_CMD tells you"});
      return record(Diagnosis{Health::warning,
                              "it is not set up, so nothing can ask you or alert you. Run: afkctl telegram setup"});
    }
    const auto& chat = contact.user.telegram.chat;
    telegram_ = std::make_unique<Api>(daemon_.loop, contact.user.telegram, contact.network);
    telegram_->call("getChat", {{"chat_id", parse_integer(chat).value_or(0)}}, [this, chat](const ApiReply& reply) {
      const auto* way_out =
          reply.is_refusal() ? ". Run: afkctl telegram setup" : ". Check the network, and HTTPS_PROXY.";
      record(reply.ok ? Diagnosis{Health::ok, "the bot knows chat " + chat}
                      : Diagnosis{Health::problem, reply.problem + way_out});
    });
  }

  void try_gate() {
    const auto& settings = patient_.charter.settings;
    if (call_->flag("no-gate")) return record(Diagnosis{Health::skipped, "--no-gate"});
    if (!patient_.runs_here()) return record(Diagnosis{Health::skipped, "nothing runs on this machine"});
    if (settings.verify_cmd.empty() || !patient_.has_repository() || (settings.sandbox && !patient_.has_sandbox))
      return record(Diagnosis{Health::skipped, "it needs the settings, the repository and the sandbox"});
    reservation_ = capture([&] { return daemon_.sessions.reserve(patient_.charter.project); }).value_or(nullptr);
    if (!reservation_) return record(Diagnosis{Health::skipped, "a session is at work in this project"});
    daemon_.loop.offload(
        Lane::apart,
        [this] {
          return prepare_trial(patient_.request.project, patient_.charter.settings, patient_.caller, daemon_.places);
        },
        [this](Result<Job> job) {
          if (!job) return record(std::unexpected(job.error()));
          job->commands = {patient_.charter.settings.verify_cmd};
          trial_ = std::make_unique<Trial>(daemon_, call_, std::move(*job),
                                           [this](const TrialOutcome& outcome) { record(diagnose(outcome)); });
        });
  }

  [[nodiscard]] Diagnosis diagnose(const TrialOutcome& outcome) const {
    const auto& settings = patient_.charter.settings;
    if (!outcome.passed()) {
      return {
          settings.allow_red_base && outcome.seen.ending == Ending::failed ? Health::warning : Health::problem,
          cat(trim(outcome.account()),
              "\nMend the base. If it passes in your checkout, a clean one lacks something: see SETUP_CMD, SEED_GLOBS, "
              "PASS_ENV and SANDBOX_READABLE.")};
    }
    const auto account = cat('`', one_line(settings.verify_cmd, 80), "` ", outcome.account());
    if (outcome.seen.signs.no_tests)
      return {Health::warning, account + ". Point VERIFY_CMD at tests, or it proves nothing."};
    return {Health::ok, account};
  }

  /// Those of --on, or else all that the user's settings name.
  void try_launchers() {
    launchers_ = patient_.request.launchers;
    for (const auto& machine : patient_.contact.user.launchers) {
      if (patient_.request.launchers.empty()) launchers_.push_back(machine.name);
    }
    std::erase(launchers_, local_machine);
    if (launchers_.empty()) return record(Diagnosis{Health::ok, "none, so all runs on this machine"});
    if (patient_.charter.settings.verify_cmd.empty() || !patient_.has_repository())
      return record(Diagnosis{Health::skipped, "it needs the settings and the repository"});
    if (!reservation_)
      reservation_ = capture([&] { return daemon_.sessions.reserve(patient_.charter.project); }).value_or(nullptr);
    if (!reservation_) return record(Diagnosis{Health::skipped, "a session is at work in this project"});
    try_next_launcher();
  }

  void try_next_launcher() {
    if (launchers_.empty() || !call_->is_awaited()) return record(of_launchers_);
    const auto name = launchers_.front();
    launchers_.erase(launchers_.begin());
    const auto note = [this, name](const Diagnosis& found) {
      of_launchers_.health = std::max(of_launchers_.health, found.health);
      of_launchers_.detail += cat(name, ": ", found.detail, '\n');
      try_next_launcher();
    };
    daemon_.loop.offload(
        Lane::apart,
        [this, name, tries_gate = !call_->flag("no-gate")] {
          const auto& settings = patient_.charter.settings;
          const auto& request = patient_.request;
          auto posting = posting_for(name, patient_.contact.user.launchers, settings, request.caller, patient_.caller);
          auto commands = tries_gate && posting.machine.runs_gates ? Strings{settings.verify_cmd} : Strings{};
          return prepare_trial_on(std::move(posting), request.project, settings, patient_.caller, daemon_.places,
                                  std::move(commands));
        },
        [this, note](Result<Job> job) {
          if (!job) return note({Health::problem, job.error().what()});
          auto judge = [this, note, has_gate = !job->commands.empty()](const TrialOutcome& outcome) {
            if (outcome.seen.ending == Ending::broken) return note({Health::problem, outcome.seen.detail});
            note(has_gate || !outcome.passed() ? diagnose(outcome)
                                               : Diagnosis{Health::ok, "it has what a worker needs"});
          };
          trial_ = std::make_unique<Trial>(daemon_, call_, std::move(*job), std::move(judge));
        });
  }

  void record(const Result<Diagnosis>& found) {
    constexpr std::size_t margin = 24;
    const auto [health, words] = found ? *found : Diagnosis{Health::problem, found.error().what()};
    const auto* name = checks()[results_.size()].name;
    const auto detail = printable(trim(words));
    if (health == Health::problem) problems_.emplace_back(name);
    results_.push_back({{"name", name}, {"state", name_of(health)}, {"detail", detail}});
    if (!call_->flag("json"))
      call_->print(cat(padded(cat(padded(cat(name_of(health)), 9), name), margin),
                       replace_all(detail, "\n", '\n' + std::string(margin, ' ')), '\n'));
    next();
  }

  void finish() {
    reservation_.reset();
    Answer answer;
    if (call_->flag("json")) answer.data = {{"ok", problems_.empty()}, {"checks", results_}};
    if (!problems_.empty()) {
      answer.code = Exit::needs_person;
      answer.why = cat("Not ready for a night: ", join(problems_, ", "), '.');
    }
    call_->reply(std::move(answer));
    daemon_.loop.post([this, &daemon = daemon_] { daemon.under_way.erase(this); });
  }

  Daemon& daemon_;
  CallPtr call_;
  Patient patient_;
  Json results_ = Json::array();
  Strings problems_;
  Sessions::Reservation reservation_;
  std::unique_ptr<Api> telegram_;
  std::unique_ptr<Trial> trial_;
  /// Still to be tried.
  Strings launchers_;
  Diagnosis of_launchers_;
};

}  // namespace

void command::doctor(Daemon& daemon, const CallPtr& call) {
  const auto examination = std::make_shared<Examination>(daemon, call);
  daemon.under_way[examination.get()] = examination;
  examination->next();
}

}  // namespace afk
