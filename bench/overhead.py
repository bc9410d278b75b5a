"""What afkd adds to agents that take no time, beside two other tools, and how well it fills its slots."""

import os
import random
import re
import shutil
import statistics
import subprocess
from collections import Counter
from pathlib import Path

from project import COMMIT_A_FILE, Project, ms, new_project, row, table, timed, write_files

PEERS = Path(__file__).parent.parent / "build/peers"
# Both tools run `claude`. One passes the prompt as an argument, the other on standard input.
CLAUDE = f"""#!/bin/sh
prompt=$*
case $prompt in *JOB_*) ;; *) prompt=$(cat) ;; esac
name=${{prompt#*JOB_}}
name=job${{name%%[!0-9]*}}
{COMMIT_A_FILE} &&
  echo '{{"type":"result","subtype":"success","result":"<promise>COMPLETE</promise>","usage":{{}}}}'
"""
# The seconds of a chain's tasks, and of those that need no other.
Times = tuple[list[float], list[float]]
# With --eager, all four slots come free at 4.4 s, when only the longest task is left.
UNLUCKY_TIMES: Times = ([0.8, 0.8, 0.8, 0.8, 1.6], [1.1, 1.1, 1.46, 1.1, 1.1, 1.47, 1.1, 1.1, 1.47, 1.2, 1.1, 1.1])


def add_files(project: Project, count: int) -> None:
    if count:
        project.commit({f"lib/part{n // 100}/unit{n}.txt": f"Unit {n}\n" * 20 for n in range(count)})
        project.call("git", "gc", "--quiet")
    os.sync()


def time_peer(project: Project, tasks: int, *argv: str) -> float:
    write_files(project.shared, {"claude": CLAUDE})
    (project.shared / "claude").chmod(0o755)
    project.env["PATH"] = f"{project.shared}:/usr/bin:/bin"
    # With no network, so that nothing phones home or waits for it.
    seconds = timed(lambda: project.call("unshare", "--map-root-user", "--net", *argv))
    subjects = set(project.call("git", "log", "--all", "--format=%s").splitlines())
    if not subjects >= {f"Did job{n}" for n in range(tasks)}:
        raise RuntimeError(f"{argv[0]} left tasks out")
    return seconds


def time_all(tasks: int, files: int) -> list[float]:
    """afkd's wall time and CPU time, then each peer's wall time."""
    node = subprocess.check_output(["node", "-p", "process.execPath"], text=True).strip()
    ralphy = "ralphy-linux-" + {"x86_64": "x64", "aarch64": "arm64"}[os.uname().machine]
    shutil.copy(Path(__file__).with_name("sandcastle.mjs"), PEERS)
    peers = [[str(PEERS / "node_modules/ralphy-cli/dist" / ralphy), "--yaml", "jobs.yaml", "--parallel",
              "--max-parallel", "4", "--base-branch", "main", "--no-browser"],
             [node, str(PEERS / "sandcastle.mjs"), str(tasks)]]
    with new_project() as project:
        project.add_tasks(tasks)
        add_files(project, files)
        ours = project.run_night("-j", "4")
        cpu = sum(project.cpu_seconds())
    theirs = []
    for argv in peers:
        with new_project() as project:
            project.commit({"jobs.yaml": "tasks:\n" + "".join(f"- title: JOB_{n} now\n" for n in range(tasks))})
            add_files(project, files)
            theirs.append(time_peer(project, tasks, *argv))
    return [ours, cpu, *theirs]


def compare(work: str, tasks: int, files: int, runs: int) -> None:
    ours, cpu, *theirs = (statistics.median(column) for column in zip(*(time_all(tasks, files) for _ in range(runs))))
    table("Work", "afkd", "Its CPU time", "ralphy", "sandcastle", "Against the faster")
    row(work, *(f"{seconds:.1f} s" for seconds in (ours, cpu, *theirs)), f"{min(theirs) / ours:.1f}x")


def small() -> None:
    compare("100 tasks, a tiny repository, the median of three", 100, 0, 3)


def large() -> None:
    compare("32 tasks, 20,000 files", 32, 20_000, 1)


def count_work(tasks: int) -> Counter[str]:
    with new_project() as project:
        project.add_tasks(tasks)
        trace = project.root / "trace"
        project.call("strace", "--follow-forks", "--output", str(trace), "sh", "-c",
                     f"afkctl run {project.tasks} -j 4 && afkctl shutdown")
        text = trace.read_text(errors="replace")
        return Counter(re.findall(r'execve\("[^"]*?([^"/]+)"', text)) + Counter(
            {"System calls, in all processes": len(re.findall(r"^\d+ +\w+\(", text, re.MULTILINE))})


def counts() -> None:
    """What 50 more tasks add, so that the night's own start and end drop out."""
    table("For each task", "Count")
    for name, count in (count_work(60) - count_work(10)).most_common():
        row(name if " " in name else f"Starts of `{name}`", f"{count / 50:,.{0 if count > 5000 else 1}f}")


def handover() -> None:
    """One slow task and four that wait for it, in a large repository."""
    with new_project() as project:
        def stamp(name: str) -> str:
            return f"date +%s.%N > {project.shared}/{name}"

        def at(name: str) -> float:
            return float((project.shared / name).read_text())

        project.configure(VERIFY_CMD=stamp("$AFK_TASK.gate"),
                          AGENT_CMD=f"name=$AFK_TASK; {stamp('$name.start')}; sleep 10; {COMMIT_A_FILE}; "
                                    f"{stamp('$name.end')}")
        dependants = [f"next{n}" for n in range(4)]
        write_files(project.tasks, {"first.md": "# Go first\n"} |
                    {f"{name}.md": f"# Do {name}\n\nBlocked by: first\n" for name in dependants})
        add_files(project, 20_000)
        project.run_night("-j", "4")
        table("From", "To", "Time")
        row("An agent's end", "Its gate's command", ms(at("first.gate") - at("first.end")))
        row("That gate's end", "The last of four dependants' agents",
            ms(max(at(f"{name}.start") for name in dependants) - at("first.gate")))


def random_times(seed: int) -> Times:
    dice = random.Random(seed)
    chain, free = ([round(dice.uniform(0.8, 1.6), 2) for _ in range(count)] for count in (5, 12))
    return chain, free


def ratio_to_the_bound(times: Times, is_eager: bool) -> float:
    """A chain, listed after tasks that need nothing: taking them in order would start it too late."""
    gate, slots = 0.25, 4
    chain = {f"link{n}": seconds for n, seconds in enumerate(times[0])}
    sleeps = {f"free{n}": seconds for n, seconds in enumerate(times[1])} | chain
    with new_project() as project:
        project.configure(VERIFY_CMD=f"sleep {gate}", VERIFY_LOCK="0", EAGER=str(int(is_eager)),
                          AGENT_CMD=f'name=$AFK_TASK; sleep "$(cat {project.shared}/$name)"; {COMMIT_A_FILE}')
        write_files(project.shared, {name: str(seconds) for name, seconds in sleeps.items()})
        blockers = {f"link{n}": f"Blocked by: link{n - 1}\n" for n in range(1, len(chain))}
        write_files(project.tasks, {f"{name}.md": f"# Do {name}\n\n{blockers.get(name, '')}" for name in sleeps})
        took = project.run_night("-j", str(slots))
    along_the_chain = sum(chain.values()) + (1 if is_eager else len(chain)) * gate
    # The base's gate comes before all, and the integration's after.
    return took / (2 * gate + max(along_the_chain, sum(sleeps.values()) / slots + gate))


def schedule() -> None:
    first = int(os.environ.get("SEED", "1"))
    table("Order", "Median of ten seeds", "Worst", "Times chosen against `--eager`")
    for name, is_eager in (("Default", False), ("`--eager`", True)):
        ratios = [ratio_to_the_bound(random_times(seed), is_eager) for seed in range(first, first + 10)]
        row(name, f"{statistics.median(ratios):.2f}x", f"{max(ratios):.2f}x",
            f"{ratio_to_the_bound(UNLUCKY_TIMES, is_eager):.2f}x")
