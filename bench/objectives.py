"""`afkctl auto`, from a few slices to the most that a plan may have."""

import json
import time

from project import COMMIT_IN_FOLDERS, ms, new_project, row, table, write_files

# Its argument is the number of slices, and each has a brief of 2 KB.
AGENT = f"""
case $AFK_STAGE in
  spec | temper) echo 'Each file holds its own name.' ;;
  clarify) echo 'Decision coverage: CLEAR' ;;
  define)
    brief=$(printf 'Write the file, with care. %.0s' $(seq 75))
    for n in $(seq "$1"); do
      afkctl add --id "job$n" --title "Job $n" --scope "*/job$n.txt" --brief "$brief" || exit
    done ;;
  implement) {COMMIT_IN_FOLDERS} ;;
  vet | review) echo '<review>OK</review>' ;;
esac
"""


def slices() -> None:
    table("Slices", "`auto`", "Wall time a slice", "The daemon's CPU time a slice", "Its children's")
    for size in (10, 100, 500):
        with new_project() as project:
            write_files(project.shared, {"agent": AGENT})
            project.configure(AGENT_CMD=f"exec bash {project.shared}/agent {size}")
            start = time.perf_counter()
            report = json.loads(project.ctl("auto", "Write the files", "--parallel", "4", "--json"))
            wall = time.perf_counter() - start
            if sum(task["state"] == "proven" for task in report["tasks"]) != size + 1:
                raise RuntimeError("the objective left slices out")
            row(f"{size}", ms(wall), *(ms(seconds / size) for seconds in (wall, *project.cpu_seconds())))
