"""The commands that change a session or set afkd up, on small inputs and large."""

import json
import statistics
from functools import partial

from interfaces import Page
from phone import Phone, phone_for
from project import Project, compare, median_time, new_project, timed, write_files

JOURNAL = "journal --class reversible-act --title Split --rationale Long --outcome Done"
DEFER = "defer --question Port{n} --context Step"
ASK = "ask --title Drop{n} --context Unused --options A:drop;B:keep"
# Only a task's agent may file a finding, so it holds the watch.
FILE_FINDINGS = """
for n in 1 2 3; do
  start=$EPOCHREALTIME
  afkctl finding --severity nit --title "Typo $n" || exit
  echo "$start $EPOCHREALTIME" >> "$1/findings"
done
: > "$1/begun"
exec sleep 600
"""


def time_each(project: Project, *commands: str) -> dict[str, float]:
    """The median of three. `{n}` is 1, 2 and 3."""
    def median_of(words: str) -> float:
        numbers = iter("123")
        return median_time(lambda: project.ctl(*words.format(n=next(numbers)).split()))
    return {f"`{words.split()[0]}`": median_of(words) for words in commands}


def time_a_restart(project: Project) -> dict[str, float]:
    return {"`shutdown`": timed(lambda: project.ctl("shutdown")),
            "`tick`, which starts the daemon again": timed(lambda: project.ctl("tick"))}


def steer_a_night(size: int) -> dict[str, float]:
    with new_project() as project:
        write_files(project.shared, {"agent": FILE_FINDINGS})
        project.configure(AGENT_CMD=f"exec bash {project.shared}/agent {project.shared}")
        project.add_tasks(size)
        times = {"`run --detach`": timed(lambda: project.ctl("run", str(project.tasks), "--detach"))}
        project.wait_until((project.shared / "begun").exists)
        stamps = map(str.split, (project.shared / "findings").read_text().splitlines())
        times["`finding`, in the sandbox"] = statistics.median(float(end) - float(start) for start, end in stamps)
        times |= time_each(project, "pause", "resume", "jobs 1", "extend 1m", "add --id new{n} --title New",
                           "skip job{n}", "retry job{n}", "web")
        times["Pause, on the live page"] = timed(partial(Page(project).press, "pause"))
        return times | time_a_restart(project) | {"`stop`": timed(lambda: project.ctl("stop"))}


def time_questions(project: Project, phone: Phone) -> dict[str, float]:
    ids: list[str] = []

    def ask() -> None:
        ids.append(json.loads(project.ctl(*ASK.format(n=len(ids)).split()))["correlationId"])

    def answer_by_phone() -> None:
        phone.say("B")
        if json.loads(project.ctl("check", "--correlation", ids.pop(), "--wait", "60"))["verb"] != "B":
            raise RuntimeError("the answer did not arrive")

    times = {"`ask`": median_time(ask)} | time_each(project, f"check --correlation {ids[-1]}")
    return times | {"`answer`": timed(lambda: project.ctl("answer", ids.pop(), "B")),
                    "An answer on the live page": timed(partial(Page(project).press, "answer", subject=ids.pop(),
                                                                verb="B")),
                    "An answer by Telegram, until `check` has it": timed(answer_by_phone)}


def steer_an_agents_session(size: int) -> dict[str, float]:
    with new_project() as project, phone_for(project) as phone:
        phone.pair()
        project.ctl("start", "2")
        for n in range(size // 2):
            project.ctl(*JOURNAL.split())
            project.ctl(*DEFER.format(n=-n).split())
        times = time_each(project, "tick", JOURNAL, DEFER, "increment commits") | time_questions(project, phone)
        times |= time_each(project, "status") | time_a_restart(project)
        return times | {"`report`": timed(lambda: project.ctl("report"))}


def set_up(size: int) -> dict[str, float]:
    with new_project() as project, phone_for(project) as phone:
        project.commit({f"src/{n // 100}/{n}.c": "" for n in range(size)} | {"Makefile": "test:\n\t@true\n"})
        rules = [f"Bash(tool{n} --check:*)" for n in range(size)]
        write_files(project.root, {"home/.claude/settings.json": json.dumps({"permissions": {"allow": rules}})})
        project.ctl("history")
        times = {f"`{words}`": timed(lambda: project.ctl(*words.split())) for words in (
            "doctor", "init --force", "agent-setup", "agent-setup --undo", "pipeline show reviewed",
            "pipeline prompt review", "service install --dry-run", "start 2")}
        return times | {"`telegram setup`": timed(phone.pair)}


def steering() -> None:
    for steer, what in ((steer_a_night, "tasks"), (steer_an_agents_session, "journal entries and questions"),
                        (set_up, "files, and rules in the agent's settings")):
        compare({f"{size:,} {what}": steer(size) for size in (10, 10_000)})
        print()
