#pragma once

#include "engine/turn.hpp"

// A dependant need not wait for its blocker's review, push and CI. It starts on a commit that the blocker lends it, and
// is delivered only on the one that the blocker was delivered with.

namespace afk {

/// Rounds and slices each build on the last, so their base cannot be changed under them.
bool allows_overlap(const Charter& charter);

/// For an idle task whose next stage is `next`: lends its commit once the gate has passed, or with --eager, before.
void lend(Turn& turn, std::size_t index, const Stage* next);

/// What it lends has changed. One that failed on its earlier commit gets another chance.
void tell_its_borrowers(Turn& turn, std::size_t index);

/// For a task with blockers that are not delivered: whether each has lent a commit.
bool may_start_early(const Turn& turn, std::size_t index);

/// The blocker's commit to start from.
const std::string& commit_to_build_on(const Task& blocker);

/// Notes what a task's base is about to be made of, if any of it is only lent.
void note_loans(Turn& turn, std::size_t index, const Indexes& under);

/// For an idle task. If a blocker has moved on, it loses its base, and its work is moved onto the next.
void follow_its_blockers(Turn& turn, std::size_t index);

/// True when `next`, or with none its delivery, must wait for a blocker.
bool waits_for_its_blockers(Turn& turn, std::size_t index, const Stage* next);

/// Its commit has not passed after all. What was started on it is cancelled, at no charge.
void recall_the_loan(Turn& turn, std::size_t index);

}  // namespace afk
