#include "worker/transcript.hpp"

#include <unistd.h>

#include "agents/event_reader.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

// An agent can write there, and must not be able to keep the worker from its clocks.
constexpr int most_entries_searched = 100'000;
constexpr std::size_t most_files_followed = 100;
constexpr std::int64_t longest_transcript = std::int64_t{1} << 30U;
constexpr std::size_t transcript_chunk = std::size_t{1} << 16U;

}  // namespace

Transcript::Transcript(const Job& job, AgentReader& reader, const std::string& session)
    : agent_(*find_agent(job.agent->name)),
      reader_(reader),
      is_private_(job.sandbox),
      folder_(is_private_ ? Path(job.folder) / attempt_file::transcripts
                          : Path(job.agent->home.folder) / job.agent->home.transcripts) {
  find_files(session);
  read_on(true);
}

void Transcript::catch_up(bool thoroughly) {
  if (thoroughly || files_.empty() || since_boot() >= next_search_) find_files(reader_.usage_so_far().agent_session);
  read_on(false);
}

void Transcript::find_files(const std::string& session) {
  if (agent_.transcript_mark == nullptr || (!is_private_ && session.empty())) return;
  next_search_ = since_boot() + 1s;
  const auto mark = is_private_ ? "" : agent_.transcript_mark(session);
  std::error_code problem;
  fs::recursive_directory_iterator entry(folder_, fs::directory_options::skip_permission_denied, problem);
  for (int seen = 0; entry != end(entry) && seen < most_entries_searched && files_.size() < most_files_followed;
       entry.increment(problem), ++seen) {
    const auto& path = entry->path();
    if (path.extension() == ".jsonl" && path.native().contains(mark))
      files_.emplace(path.lexically_relative(folder_), Followed{.lines = LineBuffer(longest_event)});
  }
}

void Transcript::read_on(bool is_past) {
  for (auto& [name, followed] : files_) {
    const auto file = open_beneath(folder_, name);
    if (!file || lseek(file.get(), followed.offset, SEEK_SET) < 0) continue;
    while (followed.offset < longest_transcript) {
      const auto bytes = read_all(file.get(), transcript_chunk);
      if (bytes.empty()) break;
      followed.offset += std::ssize(bytes);
      followed.lines.feed(bytes);
      while (const auto line = followed.lines.next()) reader_.read_transcript(*line, is_past);
    }
  }
}

}  // namespace afk
