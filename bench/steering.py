"""The commands that change a session, on a small one and a large one."""

from project import Project, median_time, ms, new_project, row, table, timed

SIZES = (10, 10_000)
JOURNAL = "journal --class reversible-act --title Split --rationale Long --outcome Done"


def time_each(project: Project, *commands: str) -> dict[str, float]:
    """The median of three. `{n}` is 1, 2 and 3."""
    def median_of(words: str) -> float:
        numbers = iter("123")
        return median_time(lambda: project.ctl(*words.format(n=next(numbers)).split()))
    return {words.split()[0]: median_of(words) for words in commands}


def steer_a_night(size: int) -> dict[str, float]:
    with new_project() as project:
        project.configure(AGENT_CMD=f": > {project.shared}/begun; exec sleep 600")
        project.add_tasks(size)
        times = {"run --detach": timed(lambda: project.ctl("run", str(project.tasks), "--detach"))}
        project.wait_until((project.shared / "begun").exists)
        times |= time_each(project, "pause", "resume", "jobs 1", "extend 1m", "add --id new{n} --title New",
                           "skip job{n}", "retry job{n}")
        return times | {"stop": timed(lambda: project.ctl("stop"))}


def steer_an_agents_session(size: int) -> dict[str, float]:
    with new_project() as project:
        times = {"init --dry-run": timed(lambda: project.ctl("init", "--dry-run", "--set", "VERIFY_CMD=true")),
                 "start": timed(lambda: project.ctl("start", "2"))}
        for _ in range(size):
            project.ctl(*JOURNAL.split())
        return times | time_each(project, JOURNAL, "defer --question Port --context Step", "increment commits")


def steering() -> None:
    for steer, rows in ((steer_a_night, "tasks"), (steer_an_agents_session, "journal entries")):
        columns = [steer(size) for size in SIZES]
        table("Command", *(f"{size:,} {rows}" for size in SIZES))
        for name in columns[0]:
            row(f"`{name}`", *(ms(times[name]) for times in columns))
        print()
