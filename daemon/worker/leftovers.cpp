#include "worker/leftovers.hpp"

#include "common/error.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

constexpr std::string_view between_names("\0", 1);

}  // namespace

void note_leftovers(const Slot& slot, const Manifest& found) {
  const auto checkout = Manifest::read(open_beneath(slot.root, slot.index().filename()));
  if (!checkout) return;
  auto [words, is_whole] = checkout->leftovers_in(found);
  // The boot comes last. A note that was cut short does not count, nor one whose removal a power cut undid.
  words.insert(words.end(), {is_whole ? "whole" : "part", boot_id()});
  write_file(slot.leftovers(), join(words, between_names));
}

std::optional<Leftovers> take_note_of_leftovers(const Slot& slot) {
  auto words = split(read_file_if_any(slot.leftovers()).value_or(""), between_names);
  fs::remove(slot.leftovers());
  if (words.size() < 2 || words.back() != boot_id()) return std::nullopt;
  return Leftovers{{words.begin(), words.end() - 2}, *(words.end() - 2) == "whole"};
}

std::optional<Remains> clear_away(const Leftovers& leftovers, const Slot& slot, Bin& bin) {
  const auto cleared = capture([&] {
    const auto tree = open_file(slot.tree(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    for (const auto& path : leftovers.paths) bin.take(tree.get(), path);
  });
  if (!cleared) return std::nullopt;
  return leftovers.is_whole ? Remains::whole : Remains::part;
}

}  // namespace afk
