#include "support/browser.hpp"

#include "support/model_server.hpp"

namespace afk {

Json browse(const std::string& url, const std::vector<std::vector<Json>>& steps) {
  const Scratch home;
  auto command = node_command("browse.mjs", {url, dump(steps)});
  command.environment["HOME"] = home.path();
  const auto output = run(command);
  if (output.status != 0) fail(output.err);
  return parse_json(output.out).value();
}

void expect_unharmed(const Json& page) {
  EXPECT_EQ(page["errors"], Json::array());
  EXPECT_EQ(page["requests"], Json::array());
  EXPECT_THAT(page["dialogs"].get<Strings>(), Each(StartsWith("End the session?")));
  EXPECT_THAT(page["tags"].get<Strings>(), Each(Not(AnyOf("img", "script"))));
  EXPECT_THAT(page["attributes"].get<Strings>(), Each(Not(AnyOf(StartsWith("on"), "autofocus", "src"))));
  EXPECT_THAT(text_at(page, "text"), AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xE2\x80\xAE"))));
  EXPECT_FALSE(is_true(page, "scrollsSideways"));
}

}  // namespace afk
