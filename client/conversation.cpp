#include "client/conversation.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "client/connect.hpp"
#include "client/screen.hpp"
#include "common/clock.hpp"
#include "common/error.hpp"
#include "common/process.hpp"
#include "proto/channel.hpp"
#include "proto/message.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

constexpr int most_reconnections = 20;

void add_context(const Method& method, Json& params) {
  params["version"] = version();
  params["path"] = fs::absolute(params.value("path", ".")).string();
  const bool can_follow = std::ranges::contains(method.own_parameters, "live", &Parameter::name);
  if (can_follow && !params.contains("json") && Screen::is_available()) params["live"] = true;
  if (!method.is(with_caller)) return;
  params["cwd"] = fs::current_path().string();
  params["env"] = own_environment();
  // The daemon may run in another time zone.
  params["utcOffset"] = utc_offset_at(wall_time()) / 1min;
  if (params.contains("until"))
    params["until"] = cat('@', read_until(text_at(params, "until")).time_since_epoch() / 1s);
}

/// What the daemon has sent so far for one command.
class Listener {
 public:
  Listener(const Printer& printer, std::string file) : print_(printer), file_(std::move(file)) {}

  /// Prints notifications until the reply comes.
  std::optional<Json> await_reply(Channel& channel) {
    std::optional<Json> message;
    while ((message = channel.buffered()) ? !message->contains("id") : draw_and_read(channel)) {
      if (message) take(text_at(*message, "method"), member(*message, "params"));
    }
    Screen::erase();
    return message;
  }

  /// The request that picks up where a lost connection left off.
  std::optional<Json> take_resumption() { return std::exchange(resume_, std::nullopt); }

  [[nodiscard]] int show(const Json& reply) const {
    if (const auto& error = member(reply, "error"); !error.is_null()) {
      const auto code = static_cast<int>(number_at(error, "code"));
      throw Error(code > 0 ? static_cast<Exit>(code) : Exit::bad_input,
                  cat(trim(cat(text_at(error, "message"), '\n', notices_))));
    }
    const auto& result = member(reply, "result");
    print_(STDOUT_FILENO, result.contains("data") ? dump(result["data"], isatty(STDOUT_FILENO) != 0 ? 2 : -1) + '\n'
                                                  : text_at(result, "text"));
    const auto why = text_at(result, "why");
    print_(STDERR_FILENO, why.empty() ? notices_ : cat(why, '\n', notices_));
    return static_cast<int>(number_at(result, "exitCode"));
  }

 private:
  bool draw_and_read(Channel& channel) {
    screen_.draw();
    return channel.fill();
  }

  void take(const std::string& method, const Json& params) {
    if (method == "view") return screen_.set_view(params);
    Screen::erase();
    if (method == "output") print_(STDOUT_FILENO, text_at(params, "text"));
    if (method == "news") print_(STDOUT_FILENO, Screen::fitted(text_at(params, "text")));
    if (method == "file") save(text_at(params, "text"));
    if (method == "notice") notices_ += text_at(params, "text");
    // A person sees notices at once. For a script, the first line of stderr must explain the exit code.
    if (method == "notice" && isatty(STDERR_FILENO) != 0) print_(STDERR_FILENO, std::exchange(notices_, {}));
    if (method == "following") {
      // A log of the night should have them at its top, and stderr must wait for the exit's cause.
      if (!is_true(member(params, "params"), "json")) print_(STDOUT_FILENO, notices_);
      resume_ = make_request(1, text_at(params, "method"), member(params, "params"));
      if (holds({"wait", "status"}, text_at(params, "method"))) Screen::explain_interrupts();
    }
  }

  /// Only ever to the place that the command line named.
  void save(const std::string& text) const {
    if (file_ == "-") return print_(STDOUT_FILENO, text);
    const auto saved = capture([&] {
      if (!write_all(open_file(file_, O_WRONLY | O_CREAT | O_TRUNC).get(), text)) fail_with_errno(file_);
    });
    if (!saved) refuse("--html: ", saved.error().what(), ". Name a file that you can write.");
  }

  const Printer& print_;
  std::string file_;
  Screen screen_;
  std::string notices_;
  std::optional<Json> resume_;
};

int shut_down(const Places& places, const Json& request) {
  if (const auto connection = connect_to(places.socket)) {
    Channel channel(connection.get(), connection.get());
    channel.send(request);
    if (const auto reply = channel.receive(); reply && reply->contains("error"))
      refuse(text_at((*reply)["error"], "message"));
  }
  wait_until_gone(places);
  return 0;
}

}  // namespace

void print_plainly(int fd, std::string_view text) {
  // The reader of a pipe has had enough, as with `afkctl logs 01 -f | head`.
  if (!write_all(fd, text) && fd == STDOUT_FILENO) _exit(128 + SIGPIPE);
}

int converse(const Method& method, Json params, const Printer& print) {
  const auto places = own_places();
  add_context(method, params);
  auto request = make_request(1, method.name, params);
  if (method.name == "shutdown") return shut_down(places, request);

  Listener listener(print, text_at(params, "html"));
  for (int tries = 0; tries < most_reconnections; ++tries) {
    const auto connection = reach_daemon(places);
    Channel channel(connection.get(), connection.get());
    // A dying daemon can still accept a connection; a request that it never took is safe to send again.
    if (!channel.send(request)) continue;
    if (const auto reply = listener.await_reply(channel)) return listener.show(*reply);
    if (auto resumption = listener.take_resumption()) {
      request = std::move(*resumption);
      tries = 0;
    } else if (find_method(text_at(request, "method"))->is(once)) {
      break;
    }
  }
  throw Error(Exit::unreachable, cat("the daemon went away before it answered. See ", places.log().string()));
}

}  // namespace afk
