#include "worker/leftovers.hpp"

#include "common/error.hpp"
#include "common/system.hpp"

namespace afk {

void note_leftovers(const Slot& slot, const Manifest& found) {
  const auto checkout = Manifest::read(open_beneath(slot.root, slot.index().filename()));
  if (!checkout) return;
  auto [words, remains] = checkout->leftovers_in(found);
  // The boot comes last. A note that was cut short does not count, nor one whose removal a power cut undid.
  words.insert(words.end(), {remains == Remains::whole ? "whole" : "part", boot_id()});
  write_file(slot.leftovers(), join(words, nul));
}

std::optional<Leftovers> take_note_of_leftovers(const Slot& slot) {
  auto words = split(read_file_if_any(slot.leftovers()).value_or(""), nul);
  fs::remove(slot.leftovers());
  if (words.size() < 2 || words.back() != boot_id()) return std::nullopt;
  return Leftovers{{words.begin(), words.end() - 2}, *(words.end() - 2) == "whole" ? Remains::whole : Remains::part};
}

bool clear_away(const Leftovers& leftovers, const Slot& slot, Bin& bin) {
  const auto cleared = capture([&] {
    const auto tree = open_file(slot.tree(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    for (const auto& path : leftovers.paths) bin.take(tree.get(), path);
  });
  return cleared.has_value();
}

}  // namespace afk
