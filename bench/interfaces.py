"""The time that each way into the daemon takes, on small inputs and large."""

import json
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable

from forges import forge_readers
from project import AFKCTL, Project, mb, median_time, ms, new_project, row, status_field, table, timed, write_files


def against_true(project: Project, label: str, words: list[str], stdin: str = "") -> None:
    (project.root / "input").write_text(stdin)
    runs = [(project.time_process([AFKCTL, *words], project.root / "input"), project.time_process(["/bin/true"]))
            for _ in range(300)]
    ours, floor = (statistics.median(times) for times in zip(*runs))
    row(label, ms(ours), f"{ours / floor:.1f}x")


def through_mcp(project: Project, tool: str, arguments: dict[str, str], calls: int) -> float:
    with subprocess.Popen([AFKCTL, "mcp"], cwd=project.repo, env=project.env, text=True, bufsize=1,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        def ask(method: str, params: dict[str, object]) -> None:
            assert server.stdin and server.stdout
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n")
            if (answer := json.loads(server.stdout.readline())).get("result", {"isError": True}).get("isError"):
                raise RuntimeError(f"{method}: {answer}")

        ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench"}})
        return median_time(lambda: ask("tools/call", {"name": tool, "arguments": arguments}), calls)


def wake_ups(project: Project) -> int:
    return sum(status_field(thread, "voluntary_ctxt_switches") for thread in (project.daemon() / "task").iterdir())


def write_transcript(project: Project) -> str:
    reading = {"payload": {"rate_limits": {"secondary": {"used_percent": 1, "window_minutes": 7 * 24 * 60}}}}
    turn = f"{json.dumps({'payload': {'text': 'word ' * 1000}})}\n{json.dumps(reading)}\n"
    write_files(project.root, {"rollout.jsonl": turn * 10_000})
    return str(project.root / "rollout.jsonl")


def requests() -> None:
    with new_project() as project:
        project.ctl("history")
        time.sleep(0.5)
        before = wake_ups(project)
        time.sleep(3)
        at_rest = f"{mb(status_field(project.daemon(), 'VmRSS'))}, {wake_ups(project) - before} wake-ups in 3 s"

        def event(name: str = "PreToolUse", command: str = "make test", **more: object) -> str:
            return json.dumps({"hook_event_name": name, "session_id": "bench", "cwd": str(project.repo),
                               "tool_name": "Bash", "tool_input": {"command": command}} | more)

        project.ctl("hook", stdin=event(command="afkctl start 1"))
        project.ctl("start", "1", "100%")
        table("Request", "Time", "Against `/bin/true`")
        against_true(project, "`afkctl tick`", ["tick", "--path", str(project.repo)])
        for label, stdin in {
            "`afkctl hook`, a one-line command": event(),
            "A command of 100 KB": event(command="echo hello; " * 8500),
            "A prompt of 100 KB": event("UserPromptSubmit", prompt="word " * 20_000),
            "The end of a turn": event("Stop"),
            "The status line": event("Status", rate_limits={"seven_day": {"used_percentage": 1}}),
            "A command from Codex, with a transcript of 50 MB": event(turn_id="1",
                                                                      transcript_path=write_transcript(project)),
        }.items():
            against_true(project, label, ["hook"], stdin)
        row("`tick` through MCP", ms(through_mcp(project, "tick", {}, 2000)), "")
        entry = {"class": "reversible-act", "title": "A step", "rationale": "It was next", "outcome": "Done"}
        row("`journal` through MCP, on disk", ms(through_mcp(project, "journal", entry, 500)), "")
        entry["context"] = "word " * 12_000
        row("The same, with 60 KB of text", ms(through_mcp(project, "journal", entry, 50)), "")
        print()
        table("Daemon", "")
        with project.ticker() as tick:
            seconds = sum(timed(lambda: tick(100)) for _ in range(500))
        row("Ticks a second on one connection, 100 in flight", f"{50_000 / seconds:,.0f}")
        row("At rest", at_rest)


def grace_phases(count: int) -> str:
    modules = "".join(f"<M-J{n}><depends>{f'M-J{n - 1}' if n else 'none'}</depends><target><source>src/j{n}.c</source>"
                      f"</target></M-J{n}>\n" for n in range(count))
    phases = "".join(f'<Phase-{n + 1}><step-1 module="M-J{n}">Job {n}</step-1></Phase-{n + 1}>\n' for n in range(count))
    return (f"<DevelopmentPlan><Modules>{modules}</Modules><ImplementationOrder>{phases}</ImplementationOrder>"
            "</DevelopmentPlan>")


def grace_plan(count: int) -> str:
    steps = "".join(f"<T-{n:03}><Title>Job {n}</Title><DependsOn>{f'T-{n - 1:03}' if n > 1 else ''}</DependsOn>"
                    f"</T-{n:03}>\n" for n in range(1, count + 1))
    return (f'<GraceChangePlan status="approved"><C-ALL><ImplementationPlan>{steps}</ImplementationPlan></C-ALL>'
            "</GraceChangePlan>")


def bead(n: int) -> str:
    links = [{"issue_id": f"bd-{n}", "depends_on_id": f"bd-{n - 1}", "type": "blocks"}] if n else []
    return json.dumps({"id": f"bd-{n}", "title": f"Job {n}", "status": "open", "issue_type": "task",
                       "dependencies": links}) + "\n"


# For each form, a chain of so many tasks. The first part of each path is the list's name.
CHAINS: dict[str, Callable[[int], dict[str, str]]] = {
    "Folder": lambda count: {f"list/{n + 1}.md": f"# Job {n}\n\n" + (f"Blocked by: {n}\n" if n else "")
                             for n in range(count)},
    "Checklist": lambda count: {"TODO.md": "".join(f"- [ ] Job {n}\n  In detail.\n" for n in range(count))},
    "spec-kit": lambda count: {"tasks.md": "".join(f"## Phase {n}: Part\n\n- [ ] T{n:03} Job {n}\n\n"
                                                   for n in range(1, count + 1))},
    "Kiro": lambda count: {"tasks.md": "".join(f"- [ ] {n}. Job {n}\n  - [ ] {n}.1 Part\n"
                                               for n in range(1, count + 1))},
    "JSON": lambda count: {"prd.json": json.dumps({"tasks": [
        {"id": f"j{n}", "title": f"Job {n}", "dependsOn": [f"j{n - 1}"] if n else []} for n in range(count)]})},
    "YAML": lambda count: {"tasks.yaml": "tasks:\n" + "".join(f"- title: Job {n}\n" for n in range(count))},
    "Task Master": lambda count: {"tasks.json": json.dumps({"master": {"tasks": [
        {"id": n + 1, "title": f"Job {n}", "status": "pending", "dependencies": [n] if n else [],
         "subtasks": [{"id": 1, "title": "Part"}]} for n in range(count)]}})},
    "beads": lambda count: {"issues.jsonl": "".join(map(bead, range(count)))},
    "GRACE": lambda count: {"development-plan.xml": grace_phases(count)},
    "GRACE 4": lambda count: {"plan.xml": grace_plan(count)},
}


def readers() -> None:
    sizes = (100, 1000, 10_000)
    table("`afkctl plan`, one chain", *(f"{size:,} tasks" for size in sizes))
    with new_project() as project:
        project.ctl("history")
        for form, write in CHAINS.items():
            times = []
            for size in sizes:
                folder, files = project.tasks / f"{form} {size}", write(size)
                write_files(folder, files)
                source = str(folder / next(iter(files)).split("/")[0])
                start = time.perf_counter()
                plan = project.ctl("plan", source, "--json")
                times.append(time.perf_counter() - start)
                if len(json.loads(plan)["tasks"]) != size:
                    raise RuntimeError(f"{source} was not read as {size} tasks")
            row(form, *map(ms, times))
    print()
    forge_readers()


class Page:
    """The live page, and the requests that its script makes."""

    def __init__(self, project: Project) -> None:
        self.browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.address = project.ctl("web").strip()
        self.session = json.loads(project.ctl("history", "--here", "--json"))["sessions"][0]["id"]

    def fetch(self) -> None:
        self.browser.open(self.address).read()

    def open_a_diff(self) -> None:
        self.browser.open(f"{self.address}diff/{self.session}/1").read()

    def press(self, button: str, **more: str) -> None:
        order = json.dumps({"method": button, "session": self.session} | more).encode()
        headers = {"Content-Type": "application/json", "Origin": self.address.rsplit("/", 2)[0]}
        self.browser.open(urllib.request.Request(f"{self.address}act", order, headers)).read()


def time_commands(project: Project) -> dict[str, float]:
    """Those that look at a night that has ended."""
    commands = ["status", "status --json", "status --all", "report", "report --json", "report --html -", "wait",
                "logs job1", "history", "gc --dry-run", "doctor --no-gate"]
    times = {f"`{words}`": median_time(lambda: project.ctl(*words.split())) for words in commands}
    times["`plan`, of the same tasks"] = median_time(lambda: project.ctl("plan", str(project.tasks)))
    page = Page(project)
    times |= {"The live page": median_time(page.fetch), "A diff on it": median_time(page.open_a_diff)}
    project.ctl("shutdown")
    return times | {"`history`, which starts the daemon": timed(lambda: project.ctl("history"))}
