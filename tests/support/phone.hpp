#pragma once

#include <memory>

#include "support/world.hpp"

namespace afk {

/// A world whose owner has Telegram, on a server of the test's own.
class PhoneWorld : public World {
 protected:
  static constexpr std::int64_t owner = 4242;
  static constexpr const char* token = "123:dummy-bot-token";

  /// Starts a script of tests/tools, and points the user's settings at it.
  void connect(const std::string& server = "mock-telegram.mjs", const Strings& arguments = {});
  void save_user_settings() const;

  /// `changes` are merged into the message.
  void say(const std::string& text, const Json& changes = Json::object()) const;
  /// On the latest question.
  void tap(const std::string& label, std::int64_t user = owner) const;
  /// With no reply, the connection is dropped.
  void fail_calls(const std::string& method, int times, const Json& reply = nullptr) const;

  /// The calls of that method which succeeded, or else those which failed.
  [[nodiscard]] std::vector<Json> calls(const std::string& method, bool succeeded = true) const;
  /// Waits for a message that holds the text, and returns its call.
  Json await_message(const std::string& text) const;  // NOLINT(*-nodiscard)

  [[nodiscard]] Output ask(const Strings& more = {}) const;
  /// Returns the question's id.
  [[nodiscard]] std::string asked(const Strings& more = {}) const;
  [[nodiscard]] Json check(const std::string& id, const std::string& wait = "0") const;

  Json user_settings{{"telegram", {{"botToken", token}, {"chatId", owner}}}};
  std::string proxy;

 private:
  void order(const Json& line) const;

  Path folder_ = root / "telegram";
  std::unique_ptr<Child> server_;
};

}  // namespace afk
