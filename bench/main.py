"""Usage: ./dev bench [PART...]

Prints the tables of docs/performance.md. With no PART, all but the last.

  requests  tick, hook, MCP and the socket, and the daemon at rest
  small     100 tasks in a tiny repository, beside ralphy and sandcastle
  large     32 tasks in a repository of 20,000 files, beside the same
  counts    processes and system calls for each task
  schedule  sleeping agents against the lower bound; SEED is the first of ten
  handover  how long a gate and a dependant wait for a worktree of 20,000 files
  readers   each form of task list, up to 10,000 tasks, and up to 1,000 issues from each forge
  pulls     publishing, CI, sync, watch and ship, with 5 and 50 pull requests on each forge
  steering  the commands that change a session, ask a question or set afkd up
  slices    auto, with 10 to 500 slices
  shapes    chains, layers and loops of 10 to 500 tasks or rounds
  nights    10 to 1,000 tasks, a year of history, and the commands that look at them
  load      200 agents at once, in one project and in 50, one that prints 1 GB, and its log
  onlookers ticks while a night of 1,000 tasks is looked at; TASKS chooses another size
  huge      10,000 tasks in one night; this takes some minutes
"""

import os
import sys

from forges import pulls
from interfaces import readers, requests
from objectives import slices
from onlookers import onlookers
from overhead import counts, handover, large, schedule, small
from project import room_for_projects
from scale import huge, load, nights
from shapes import shapes
from steering import steering

# A file system that has just freed many files is slow to make more, so the comparisons come early.
PARTS = {part.__name__: part for part in (requests, small, large, handover, schedule, counts, readers, pulls, steering,
                                          slices, shapes, nights, load, onlookers, huge)}

chosen = sys.argv[1:] or list(PARTS)[:-1]
if not set(chosen) <= set(PARTS):
    print(__doc__, file=sys.stderr)
    sys.exit(2)
with room_for_projects():
    for name in chosen:
        print(f"\n{name}: {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f} before\n", flush=True)
        PARTS[name]()
