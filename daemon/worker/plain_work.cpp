#include "worker/plain_work.hpp"

#include <fcntl.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <set>

#include "common/error.hpp"
#include "common/folder.hpp"
#include "worker/pack.hpp"
#include "worker/scrub.hpp"
#include "worker/slot.hpp"

namespace afk {
namespace {

constexpr std::size_t most_plain_objects = 200;
constexpr std::size_t most_plain_bytes = std::size_t{256} << 10U;
constexpr std::size_t id_bytes = 20;

void insist(bool is_plain) {
  if (!is_plain) fail("not plain");
}

class PlainReader {
 public:
  explicit PlainReader(const Job& job) : job_(job), slot_{job.slot} { insist(static_cast<bool>(git_)); }

  PlainWork read() && {
    const auto ref = "refs/heads/" + job_.branch;
    insist(text_of_file("HEAD") == cat("ref: ", ref, '\n') &&
           text_of_file("packed-refs") == cat(job_.commit, ' ', ref, '\n'));
    const auto head = is_the_only_loose(ref) ? cat(trim(text_of_file(ref))) : job_.commit;
    if (head == job_.commit) return {head, checkout().tree_id()};

    list_loose_objects();
    insist(loose_.contains(head));
    for (want(head); !wanted_.empty();) take(wanted_.extract(wanted_.begin()).value());
    // Git would refuse to pack work with a part missing, and the files would be kept.
    insist(checkout().names_all(borrowed_));
    const auto& first = objects_.front();
    insist(first.kind == "commit" && first.content.starts_with("tree "));
    return {head, split(first_line(first.content), " ").at(1), make_pack(objects_)};
  }

 private:
  [[nodiscard]] Manifest checkout() const { return Manifest::read(open_file(slot_.index(), O_RDONLY)).value(); }

  [[nodiscard]] std::string text_of_file(const Path& name) const {
    const auto file = open_beneath(slot_.tree(), ".git" / name);
    insist(static_cast<bool>(file));
    return read_all(file.get(), most_plain_bytes);
  }

  /// False when there is no loose ref at all.
  [[nodiscard]] bool is_the_only_loose(const std::string& ref) const {
    const auto parts = split(ref, "/");
    auto folder = open_folder(git_.get(), parts.front());
    for (const auto& part : Strings(parts.begin() + 1, parts.end())) {
      const auto names = names_in(folder.get());
      if (names.empty()) return false;
      insist(names == Strings{part});
      folder = open_folder(folder.get(), part);
    }
    return true;
  }

  void list_loose_objects() {
    const auto objects = open_folder(git_.get(), "objects");
    for (const auto& first : names_in(objects.get())) {
      if (first.size() != 2) continue;
      for (const auto& rest : names_in(open_folder(objects.get(), first).get())) loose_.insert(first + rest);
      insist(loose_.size() <= most_plain_objects);
    }
  }

  void want(const std::string& id) {
    if (id == job_.commit || !seen_.insert(id).second) return;
    (loose_.contains(id) ? wanted_ : borrowed_).insert(id);
  }

  void take(const std::string& id) {
    auto object = inflate_object(text_of_file(Path("objects") / id.substr(0, 2) / id.substr(2)), room_);
    room_ -= object.content.size();
    if (object.kind == "commit") want_links_of_commit(object.content);
    if (object.kind == "tree") want_entries(object.content);
    objects_.push_back(std::move(object));
  }

  void want_links_of_commit(std::string_view commit) {
    for (const auto line : lines_of(commit)) {
      if (!line.starts_with("tree ") && !line.starts_with("parent ")) return;
      want(cat(line.substr(line.find(' ') + 1)));
    }
  }

  /// Each is "MODE NAME", a zero and an id.
  void want_entries(std::string_view tree) {
    while (!tree.empty()) {
      const auto end = tree.find('\0');
      insist(end != std::string_view::npos && tree.size() > end + id_bytes && !tree.starts_with("160000 "));
      want(boost::algorithm::hex_lower(std::string(tree.substr(end + 1, id_bytes))));
      tree.remove_prefix(end + 1 + id_bytes);
    }
  }

  const Job& job_;
  Slot slot_;
  Fd git_ = open_folder(AT_FDCWD, slot_.tree() / ".git");
  std::set<std::string> loose_;
  std::set<std::string> seen_;
  std::set<std::string> wanted_;
  /// Needed, and not in the worktree's own store.
  std::set<std::string> borrowed_;
  std::vector<GitObject> objects_;
  std::size_t room_ = most_plain_bytes;
};

}  // namespace

std::optional<PlainWork> read_plain_work(const Job& job) {
  auto work = capture([&] { return PlainReader(job).read(); });
  return work ? std::optional(std::move(*work)) : std::nullopt;
}

}  // namespace afk
