#include "support/phone.hpp"

#include <fcntl.h>

#include <ranges>

#include "common/clock.hpp"
#include "support/model_server.hpp"

namespace afk {

void PhoneWorld::connect(const std::string& server, const Strings& arguments) {
  write_file(folder_ / "orders", "");
  auto all = arguments;
  all.insert(all.begin(), folder_);
  server_ = std::make_unique<Child>(node_command(server, all));
  const auto urls = split(server_->announcement(), " ");
  user_settings["telegram"]["apiBase"] = urls.front();
  proxy = urls.back();
  save_user_settings();
}

void PhoneWorld::save_user_settings() const { write_file(home / ".config/afkd/config.json", dump(user_settings)); }

void PhoneWorld::order(const Json& line) const {
  ASSERT_TRUE(write_all(open_file(folder_ / "orders", O_WRONLY | O_APPEND).get(), dump(line) + '\n'));
}

void PhoneWorld::say(const std::string& text, const Json& changes) const {
  Json message{{"message_id", 1},
               {"date", wall_time().time_since_epoch() / 1s},
               {"text", text},
               {"chat", {{"id", owner}}},
               {"from", {{"id", owner}}}};
  message.update(changes);
  order({{"update", {{"message", message}}}});
}

void PhoneWorld::tap(const std::string& label, std::int64_t user) const {
  const auto sent = calls("sendMessage");
  for (const auto& call : std::views::reverse(sent)) {
    for (const auto& row : member(member(call["params"], "reply_markup"), "inline_keyboard")) {
      for (const auto& button : row) {
        if (!text_at(button, "text").starts_with(label)) continue;
        const Json message{{"message_id", call["reply"]["result"]["message_id"]},
                           {"chat", {{"id", call["params"]["chat_id"]}}}};
        return order(
            {{"update",
              {{"callback_query",
                {{"id", "tap"}, {"data", button["callback_data"]}, {"from", {{"id", user}}}, {"message", message}}}}}});
      }
    }
  }
  fail("no button starts with ", label);
}

void PhoneWorld::fail_calls(const std::string& method, int times, const Json& reply) const {
  order({{"fault", method}, {"times", times}, {"reply", reply}});
}

std::vector<Json> PhoneWorld::calls(const std::string& method, bool succeeded) const {
  std::vector<Json> found;
  for (const auto& line : split(read_file_if_any(folder_ / "calls").value_or(""), "\n")) {
    const auto call = parse_json(line).value_or(Json());
    if (text_at(call, "method") == method && is_true(call["reply"], "ok") == succeeded) found.push_back(call);
  }
  return found;
}

Json PhoneWorld::await_message(const std::string& text) const {
  Json found;
  await("a message with: " + text, [&] {
    for (const auto& call : calls("sendMessage")) {
      if (text_at(call["params"], "text").contains(text)) found = call;
    }
    return !found.is_null();
  });
  return found;
}

Output PhoneWorld::ask(const Strings& more) const {
  Strings words{"ask",      "--title", "Drop the old table", "--context", "It is unused", "--options", "A:drop;B:keep",
                "--mypick", "B",       "--confidence",       "60"};
  words.append_range(more);
  return ctl(words);
}

std::string PhoneWorld::asked(const Strings& more) const {
  const auto output = ask(more);
  if (output.status != 0) fail("ask ended with ", output.status, ": ", output.err);
  return text_at(parse_json(output.out).value(), "correlationId");
}

Json PhoneWorld::check(const std::string& id, const std::string& wait) const {
  return parse_json(ctl({"check", "--correlation", id, "--wait", wait}).out).value();
}

}  // namespace afk
