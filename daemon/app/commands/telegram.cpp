// afkctl telegram setup.

#include <random>

#include "app/commands/commands.hpp"
#include "app/opening/request.hpp"
#include "app/users_file.hpp"
#include "common/system.hpp"
#include "intake/user_settings.hpp"

namespace afk {
namespace {

constexpr Duration longest_wait = 10min;

class Setup : public std::enable_shared_from_this<Setup> {
 public:
  Setup(Daemon& daemon, CallPtr call)
      : daemon_(daemon), call_(std::move(call)), alarm_(daemon.loop, [this] { look_again(); }) {
    const auto caller = caller_of(call_->params());
    const auto project = project_of(call_->params());
    Strings notices;
    contact_ = find_contact({.project = project}, caller, notices);
    const Path chosen = value_of(caller, "AFK_CONFIG");
    file_ = find_user_settings(project, caller).value_or(chosen.is_absolute() ? chosen : usual_user_settings(caller));
    auto& account = contact_.user.telegram;
    if (const auto token = cat(trim(call_->text("token"))); !token.empty() && token != account.token) {
      check_bot_token("What you entered", token);
      account.token = token;
      account.chat.clear();
    }
    if (account.token.empty())
      refuse("no token was given. Make a bot with @BotFather in Telegram, and paste its token when asked.");
    bot_ = &daemon.bots.of(contact_);
    bot_->api().http().use(contact_.network);
  }

  void begin() {
    bot_->api().call("getMe", Json::object(), [self = shared_from_this()](const ApiReply& reply) {
      if (!reply.ok) return self->call_->reject(Error(Exit::not_sent, reply.problem));
      self->call_->attempt([&] {
        self->contact_.user.has_telegram() ? self->send_test()
                                           : self->wait_for_the_owner(text_at(reply.result, "username"));
      });
    });
  }

 private:
  /// Anybody can write to a bot, so the owner is whoever knows the code on this terminal.
  void wait_for_the_owner(const std::string& name) {
    if (daemon_.setting_up) refuse("another afkctl telegram setup is waiting.");
    const auto code = std::to_string(std::uniform_int_distribution(10'000'000, 99'999'999)(random_));
    call_->print(
        printable(cat("Open https://t.me/", name, "?start=", code,
                      " and press Start.\nFor a group, add the bot and send: /start@", name, ' ', code, '\n')));
    daemon_.setting_up = [self = shared_from_this(), code](Bot& bot, const Update& update) {
      if (&bot == self->bot_ && holds(split(update.text, " \n"), code))
        self->call_->attempt([&] { self->accept(update); });
    };
    daemon_.sessions.listen_also_to(bot_);
    alarm_.ring_in(1s);
  }

  void look_again() {
    if (!daemon_.setting_up || contact_.user.has_telegram()) return;
    if (since_boot() > give_up_at_)
      call_->reject(Error(Exit::needs_person, cat("the code did not arrive. ", bot_->problem())));
    call_->is_awaited() ? alarm_.ring_in(1s) : stop_waiting();
  }

  void stop_waiting() {
    daemon_.sessions.listen_also_to(nullptr);
    daemon_.loop.post([self = shared_from_this()] {});
    daemon_.setting_up = nullptr;
  }

  void accept(const Update& update) {
    auto& account = contact_.user.telegram;
    auto settings = parse_json_object(file_, read_file_if_any(file_).value_or(""));
    settings["telegram"]["botToken"] = account.token;
    settings["telegram"]["chatId"] = update.chat;
    if (account.allowed_users.empty() && !update.user.empty())
      settings["telegram"]["allowedUserIds"] = {parse_integer(update.user).value_or(0)};
    rewrite_users_file(file_, dump(settings, 2) + '\n');
    fs::permissions(file_, fs::perms::owner_read | fs::perms::owner_write);
    account.chat = update.chat;
    send_test();
    stop_waiting();
  }

  void send_test() {
    const auto& chat = contact_.user.telegram.chat;
    const Json message{{"chat_id", parse_integer(bot_->chat_now(chat)).value_or(0)},
                       {"text", "afkd can reach you here."}};
    bot_->api().call("sendMessage", message,
                     [call = call_, done = cat("A test message went to chat ", chat, ". The settings are in ",
                                               file_.string(), '\n')](const ApiReply& reply) {
                       reply.ok ? call->reply({.text = done}) : call->reject(Error(Exit::not_sent, reply.problem));
                     });
  }

  Daemon& daemon_;
  CallPtr call_;
  Contact contact_;
  Path file_;
  Bot* bot_ = nullptr;
  Alarm alarm_;
  Duration give_up_at_ = since_boot() + longest_wait;
  std::random_device random_;
};

}  // namespace

void command::telegram(Daemon& daemon, const CallPtr& call) {
  if (call->text("action") != "setup") refuse("the one action is: afkctl telegram setup");
  std::make_shared<Setup>(daemon, call)->begin();
}

}  // namespace afk
