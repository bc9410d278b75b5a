#include "client/ship.hpp"

#include <unistd.h>

#include "client/conversation.hpp"
#include "common/file.hpp"
#include "common/text.hpp"

namespace afk {

int ask_to_ship(Json params) {
  const auto& method = *find_method("ship");
  std::string shown;
  const int code = converse(method, params, [&](int fd, std::string_view text) {
    if (fd == STDOUT_FILENO) shown += text;
    print_plainly(fd, text);
  });
  if (code != 0 || shown.empty()) return code;

  print_plainly(STDOUT_FILENO, "Type GO to do that: ");
  std::string word;
  for (std::string letter; word.size() < 100 && !(letter = read_all(STDIN_FILENO, 1)).empty() && letter != "\n";)
    word += letter;
  if (isatty(STDIN_FILENO) == 0) print_plainly(STDOUT_FILENO, "\n");
  // A run that ended well is no failure for want of a GO.
  if (is_true(params, "unless-asked") && trim(word) != "GO") return 0;
  params.update({{"word", word}, {"shown", shown}});
  return converse(method, std::move(params));
}

}  // namespace afk
