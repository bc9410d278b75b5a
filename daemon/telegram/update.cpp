#include "telegram/update.hpp"

#include "common/text.hpp"

namespace afk {
namespace {

std::string id_at(const Json& object, std::string_view key) {
  return member(object, key).is_number_integer() ? dump(member(object, key)) : text_at(object, key);
}

std::int64_t integer_at(const Json& object, std::string_view key) {
  return parse_integer(id_at(object, key)).value_or(0);
}

}  // namespace

Update read_update(const Json& update) {
  const auto& tap = member(update, "callback_query");
  const auto& message = member(tap.is_null() ? update : tap, "message");
  Update read{.chat = id_at(member(message, "chat"), "id"), .message_id = integer_at(message, "message_id")};
  if (!tap.is_null()) {
    read.user = id_at(member(tap, "from"), "id");
    read.tap_id = id_at(tap, "id");
    read.tap_data = text_at(tap, "data");
    return read;
  }
  if (!message.contains("sender_chat")) read.user = id_at(member(message, "from"), "id");
  read.date =
      Time(std::chrono::seconds(std::clamp<std::int64_t>(integer_at(message, "date"), 0, std::int64_t{1} << 40U)));
  // Words that were passed on are somebody else's.
  if (!message.contains("forward_origin") && !message.contains("forward_date")) read.text = text_at(message, "text");
  const auto& earlier = member(message, "reply_to_message");
  // In a forum, every message counts as a reply to the one that opened its topic.
  if (!earlier.contains("forum_topic_created")) read.reply_to = integer_at(earlier, "message_id");
  read.moved_to = id_at(message, "migrate_to_chat_id");
  return read;
}

}  // namespace afk
