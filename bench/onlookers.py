"""Whether one project's large night, and those who look at it, keep another project's ticks waiting."""

import json
import os
import socket
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from interfaces import Page
from project import AFKCTL, COMMIT_IN_FOLDERS, Project, ms, new_project, row, table, tick_times, timed

SECONDS_OF_LOOKING = 3


def loop_seconds(project: Project) -> float:
    """The CPU time of the daemon's first thread."""
    return int((project.daemon() / "schedstat").read_text().split()[0]) / 1e9


def ticks_during(project: Project, action: Callable[[], object]) -> list[str]:
    """The 99th percentile and the worst of ticks sent 2 ms apart."""
    with ThreadPoolExecutor(1) as pool:
        acting = pool.submit(action)
        times = tick_times(project, acting.done, project.root / "home")
        acting.result()
    return [ms(statistics.quantiles(times, n=100, method="inclusive")[98]), ms(max(times))]


def see_the_panel(project: Project) -> None:
    """As `status --watch` on a terminal, for one frame."""
    params = {"path": str(project.repo), "watch": True, "live": True}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "status", "params": params})
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(project.state / "afkd.sock"))
        connection.sendall(f"{request}\n".encode())
        with connection.makefile("rb") as lines:
            if not any(b'"method":"view"' in line for line in lines):
                raise RuntimeError("no panel came")


def look_at(project: Project, which: str) -> None:
    looks: dict[str, Callable[[], object]] = {
        f"`{words}`": partial(project.time_process, [AFKCTL, *words.split(), "--path", str(project.repo)])
        for words in ("status", "status --json", "report --json", "logs job1")}
    looks["The live page"] = Page(project).fetch
    if which == "active":
        looks["A frame of `status --watch`"] = partial(see_the_panel, project)
    for name, look in looks.items():
        before = loop_seconds(project)
        times = [timed(look) for _ in range(3)]
        on_the_loop = (loop_seconds(project) - before) / len(times)

        def keep_looking() -> None:
            end = time.monotonic() + SECONDS_OF_LOOKING
            while time.monotonic() < end:
                look()
        row(f"{name}, {which}", ms(statistics.median(times)), ms(on_the_loop), *ticks_during(project, keep_looking))


def run_all_but_the_last(project: Project, size: int) -> None:
    project.ctl("run", str(project.tasks), "--detach", "-j", "4")
    while not (project.shared / "held").exists():
        time.sleep(0.1)
    while f" {size - 1} proven" not in project.ctl("status"):
        time.sleep(1)


def prepare(project: Project, size: int) -> None:
    """The last task's agent waits for the file `go`."""
    hold = f": > {project.shared}/held; until [ -e {project.shared}/go ]; do sleep 0.2; done"
    project.configure(AGENT_CMD=f"if [ $AFK_TASK = job{size - 1} ]; then {hold}; fi; {COMMIT_IN_FOLDERS}")
    project.add_tasks(size)
    project.ctl("start", "2", "--path", str(project.root / "home"))


def onlookers() -> None:
    size = int(os.environ.get("TASKS", 1000))
    table(f"{size:,} tasks", "Took", "CPU time on the loop", "`tick`, 99th percentile", "Worst")
    with new_project() as project:
        prepare(project, size)
        row("The night opens and runs", "", "", *ticks_during(project, partial(run_all_but_the_last, project, size)))
        row("Nobody looks", "", "", *ticks_during(project, partial(time.sleep, SECONDS_OF_LOOKING)))
        look_at(project, "active")
        (project.shared / "go").touch()
        row("It integrates and ends", "", "", *ticks_during(project, partial(project.ctl, "wait")))
        look_at(project, "ended")
