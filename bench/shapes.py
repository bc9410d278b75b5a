"""Whether a task costs the same late in a long chain, behind many blockers, or in a late round of a loop."""

from collections.abc import Callable

from project import COMMIT_IN_FOLDERS, Project, ms, new_project, row, table, write_files

# The tasks that the nth of so many waits for.
GRAPHS: dict[str, Callable[[int, int], range]] = {
    "One chain": lambda n, _: range(max(n - 1, 0), n),
    "Layers of four, each task behind the whole layer before": lambda n, _: range(max(n // 4 * 4 - 4, 0), n // 4 * 4),
    "The last task behind all others": lambda n, size: range(n if n == size - 1 else 0),
}
ROUND = f"""
[ $AFK_STAGE = review ] && exec echo '<review>OK</review>'
AFK_TASK=job$AFK_ATTEMPT; {COMMIT_IN_FOLDERS}
if [ $AFK_ATTEMPT = $1 ]; then echo '<promise>NO MORE TASKS</promise>'; else echo 'Go on.'; fi
"""


def costs(project: Project, size: int, *options: str) -> tuple[str, str]:
    wall = project.run_night("-j", "4", *options)
    return ms(wall / size), ms(project.cpu_seconds()[0] / size)


def of_a_graph(blockers_of: Callable[[int, int], range], size: int) -> tuple[str, str]:
    with new_project() as project:
        project.configure(AGENT_CMD=COMMIT_IN_FOLDERS)
        for n in range(size):
            blockers = ", ".join(f"job{other}" for other in blockers_of(n, size)) or "none"
            write_files(project.tasks, {f"job{n}.md": f"# Job {n}\n\nBlocked by: {blockers}\n"})
        return costs(project, size)


def of_a_loop(size: int) -> tuple[str, str]:
    with new_project() as project:
        write_files(project.shared, {"agent": ROUND})
        project.configure(AGENT_CMD=f"exec bash {project.shared}/agent {size}", PIPELINE="loop")
        project.add_tasks(1)
        return costs(project, size)


def shapes() -> None:
    sizes = (10, 100, 500)
    table("Wall time (the daemon's CPU time) a task or round", *map(str, sizes))
    for name, blockers_of in GRAPHS.items():
        row(name, *("{} ({})".format(*of_a_graph(blockers_of, size)) for size in sizes))
    row("Rounds of `loop`, each with a review", *("{} ({})".format(*of_a_loop(size)) for size in sizes))
