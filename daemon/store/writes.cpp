#include "store/writes.hpp"

#include "model/graph.hpp"
#include "store/terse.hpp"

namespace afk {
namespace {

Write::Body terse_body(auto row) {
  return [row = std::move(row)] { return to_terse_text(row); };
}

template <class Body>
Write put(std::string_view table, const State& state, std::integral auto key, const Body& body) {
  Write write{cat("REPLACE INTO ", table, " VALUES (?, ?, ?)"), {state.charter.id, static_cast<std::int64_t>(key)}};
  // Not in the list above, which would copy it again.
  write.values.emplace_back(terse_body(body));
  return write;
}

/// Its slices have rows of their own, or each that is added or built would have all the others written again.
Write put_task(const State& state, std::size_t index) {
  Write write{"REPLACE INTO tasks VALUES (?, ?, ?)", {state.charter.id, static_cast<std::int64_t>(index)}};
  write.values.emplace_back([row = Progress(state.tasks[index])]() mutable {
    row.plan.slices.clear();
    row.plan.proposed_slices.clear();
    return to_terse_text(row);
  });
  return write;
}

void put_slices(const State& state, const Changes& changes, Writes& writes) {
  const auto number = [](std::size_t size) { return static_cast<std::int64_t>(size); };
  for (const auto index : changes.plans)
    writes.push_back({"DELETE FROM slices WHERE session = ? AND key = ?", {state.charter.id, number(index)}});
  const auto put_list = [&](auto list, std::int64_t is_proposed, auto changed) {
    for (const auto index : changes.plans) {
      for (std::size_t place = 0; place < (state.tasks[index].plan.*list).size(); ++place)
        changed.emplace(index, place);
    }
    for (const auto& [index, place] : changed) {
      // The same step may have cut the list short.
      if (const auto& items = state.tasks[index].plan.*list; place < items.size()) {
        writes.push_back({"REPLACE INTO slices VALUES (?, ?, ?, ?, ?)",
                          {state.charter.id, number(index), is_proposed, number(place), terse_body(items[place])}});
      }
    }
  };
  put_list(&Plan::slices, 0, changes.slices);
  put_list(&Plan::proposed_slices, 1, changes.proposed_slices);
}

}  // namespace

Writes writes_for_new(const State& state) {
  const auto& charter = state.charter;
  Changes everything;
  for (std::size_t index = 0; index < state.tasks.size(); ++index) {
    everything.tasks.insert(index);
    everything.new_tasks.push_back(index);
    if (!state.tasks[index].plan.slices.empty() || !state.tasks[index].plan.proposed_slices.empty())
      everything.plans.insert(index);
  }
  auto writes = writes_for(state, everything);
  writes.push_back({"INSERT INTO charters VALUES (?, ?, ?, ?)",
                    {charter.id, charter.project, charter.repository.base, to_text(charter)}});
  return writes;
}

Writes writes_for(const State& state, const Changes& changes) {
  const auto& id = state.charter.id;
  Writes writes{{"REPLACE INTO sessions VALUES (?, ?, ?)", {id, cat(name_of(state.session.status))}}};
  writes.back().values.emplace_back([session = state.session] { return to_text(session); });
  for (const auto index : changes.new_tasks) {
    const auto& task = state.tasks[index];
    writes.push_back(
        {"INSERT INTO briefs VALUES (?, ?, ?, ?, ?)",
         {id, static_cast<std::int64_t>(index), state.charter.project, task.fingerprint, terse_body(task.spec)}});
  }
  for (const auto index : changes.tasks) writes.push_back(put_task(state, index));
  put_slices(state, changes, writes);
  for (const auto index : changes.tasks) {
    const auto& task = state.tasks[index];
    if (task.publication.number == 0 || was_finished(task)) continue;
    writes.push_back({"REPLACE INTO pulls VALUES (?, ?, ?, ?)",
                      {state.charter.project, task.publication.number, id, static_cast<std::int64_t>(index)}});
  }
  for (const auto key : changes.attempts) writes.push_back(put("attempts", state, key, state.attempts.at(key)));
  for (const auto key : changes.effects_started) writes.push_back(put("effects", state, key, state.pending.at(key)));
  for (const auto key : changes.decisions) writes.push_back(put("decisions", state, key, state.decisions[key]));
  for (const auto key : changes.journal) writes.push_back(put("journal", state, key, state.journal[key]));
  for (const auto key : changes.effects_answered) {
    writes.push_back({"DELETE FROM effects WHERE session = ? AND key = ?", {id, key}});
  }
  return writes;
}

Write write_for_bot(const std::string& bot, std::string memory) {
  return {"REPLACE INTO bots VALUES (?, ?)", {bot, std::move(memory)}};
}

Write write_to_forget_pull(const std::string& project, Number number) {
  return {"DELETE FROM pulls WHERE project = ? AND number = ?", {project, number}};
}

}  // namespace afk
