"""Whether time and memory stay flat with many tasks, many agents, much output and a long history."""

import shutil
import sqlite3
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from interfaces import time_commands
from project import (COMMIT_IN_FOLDERS, Project, compare, mb, median_time, ms, new_project, row, status_field, table,
                     tick_times, timed, write_files)

TASKS_IN_A_USUAL_NIGHT = 10


def copy_the_night(project: Project) -> None:
    """Makes it every night of a year, and of a month in each of 49 other projects."""
    project.ctl("shutdown")
    places = [f"{project.repo}{n}" for n in range(49) for _ in range(30)] + [str(project.repo)] * 364
    with closing(sqlite3.connect(project.state / "afkd.db")) as record, record:
        (session,), = record.execute("SELECT session FROM charters")
        for name in ("charters", "sessions", "briefs", "tasks", "attempts"):
            rows = record.execute(f"SELECT * FROM {name}").fetchall()
            record.execute(f"DELETE FROM {name}")
            insert = f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})"
            for n, place in enumerate(places):
                record.executemany(insert, ([cell.replace(session, f"2000-{n:04}").replace(str(project.repo), place)
                                             if isinstance(cell, str) else cell for cell in old] for old in rows))
            record.executemany(insert, rows)


def leave_a_years_refs(project: Project) -> None:
    """Each night's base in the vault, and its branches in the repository."""
    bases = [project.call("git", "commit-tree", "-p", "HEAD", "-m", f"Night {n}", "HEAD^{tree}").strip()
             for n in range(364)]
    project.call("git", "update-ref", "--stdin", stdin="".join(
        f"create refs/heads/afk/2000-{n:04}/job{task} {base}\n"
        for n, base in enumerate(bases) for task in range(TASKS_IN_A_USUAL_NIGHT)))
    vault, = (project.state / "vaults").glob("*.git")
    project.call("git", "push", "-q", str(vault), *(f"{base}:refs/afk/bases/{base}" for base in bases))


def let_a_year_pass(project: Project) -> None:
    write_files(project.tasks, {f"job{n}.md": f"# Old job {n}\n" for n in range(TASKS_IN_A_USUAL_NIGHT)})
    project.run_night("-j", "4")
    copy_the_night(project)
    leave_a_years_refs(project)


def time_nights(*nights: tuple[int, bool]) -> None:
    """Each has a size, and may come after a year of others."""
    commands = {}
    table("Tasks in the night", "Wall time a task", "The daemon's CPU time a task", "Its children's", "Peak size",
          "`ship`", "`gc`")
    for size, has_history in nights:
        with new_project() as project:
            project.configure(AGENT_CMD=COMMIT_IN_FOLDERS)
            if has_history:
                let_a_year_pass(project)
            project.add_tasks(size)
            wall = project.run_night("-j", "4")
            cells = [ms(seconds / size) for seconds in (wall, *project.cpu_seconds())]
            cells.append(mb(status_field(project.daemon(), "VmHWM")))
            history = ", after 1,835 nights" if has_history else ""
            commands[f"{size:,} tasks{history}"] = time_commands(project)
            row(f"{size:,}{history}", *cells, ms(timed(lambda: project.ctl("ship", stdin="GO\n"))),
                ms(timed(lambda: project.ctl("gc", "--older-than", "0"))))
    print()
    compare(commands)


def nights() -> None:
    time_nights((TASKS_IN_A_USUAL_NIGHT, False), (TASKS_IN_A_USUAL_NIGHT, True), (100, False), (1000, False))


def huge() -> None:
    time_nights((10_000, False))


def tick_until(project: Project, is_over: Callable[[], bool]) -> list[str]:
    """The median and the 99th percentile of ticks sent 2 ms apart."""
    times = tick_times(project, is_over)
    return [ms(statistics.median(times)), ms(statistics.quantiles(times, n=100)[98])]


def largest_worker(project: Project) -> int:
    """Its resident size in kilobytes."""
    children = [Path("/proc", pid) for pid in (project.daemon() / f"task/{project.daemon().name}/children")
                .read_text().split()]
    return max(status_field(child, "VmRSS") for child in children if (child / "comm").read_text() == "afk-worker\n")


def under_load(label: str, agents: int, talk: str, is_over: Callable[[Project, float], bool],
               projects: int = 1) -> None:
    with new_project() as project:
        project.configure(AGENT_CMD=f"mktemp {project.shared}/job.XXXXXX; {talk}")
        project.add_tasks(agents // projects)
        copies = [shutil.copytree(project.repo, project.root / f"repo{n}") for n in range(1, projects)]
        for repo in (project.repo, *copies):
            project.ctl("run", str(project.tasks), "--detach", "-j", str(agents // projects), "--path", str(repo))
        project.wait_until(lambda: len(list(project.shared.glob("job*"))) == agents)
        start = time.monotonic()
        ticks = tick_until(project, lambda: is_over(project, time.monotonic() - start))
        row(label, *ticks, mb(status_field(project.daemon(), "VmHWM")), mb(largest_worker(project)))


def read_a_long_log() -> None:
    with new_project() as project:
        project.configure(AGENT_CMD=f"yes a line of some words | head -c 1G; {COMMIT_IN_FOLDERS}")
        project.add_tasks(1)
        project.run_night()
        size = len(project.ctl("logs", "job0"))
        table("Command", "Time")
        row(f"`logs`, of {mb(size / 1024)}", ms(median_time(lambda: project.ctl("logs", "job0"))))


def load() -> None:
    table("Load", "`tick`, median", "99th percentile", "The daemon's peak", "Largest worker")
    chatter = 'exec perl -e "\\$| = 1; print qq(word ) x 40, qq(\\n) until select undef, undef, undef, 0.1"'
    under_load("200 agents, each printing 10 lines a second", 200, chatter, lambda _, seconds: seconds > 5)
    under_load("The same, spread over 50 projects", 200, chatter, lambda _, seconds: seconds > 5, projects=50)
    under_load("An agent printing 1 GB of random bytes", 1,
               'head -c 1G /dev/urandom; : > "${AFK_WORKTREE%/state/*}/shared/over"; exec sleep 600',
               lambda project, _: (project.shared / "over").exists())
    print()
    read_a_long_log()
