#include <cstdlib>

#include "common/error.hpp"
#include "intake/question.hpp"
#include "intake/reply.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace afk;
  auto parts = split({data, size}, "\n");
  parts.resize(3);
  auto question = capture([&] { return read_question({.options = parts[1], .details = parts[2]}); });
  if (!question && question.error().code() != Exit::bad_input) std::abort();
  if (!question) question = read_question({.options = "A:drop;B:keep"});
  question->verb = read_reply(parts[0], *question);
  if (question->chosen() == nullptr && !holds({"", "PROCEED", "STOP", "EVOLVE", "DEFER"}, question->verb)) std::abort();
  read_phone_command(parts[0]);
  return 0;
}
