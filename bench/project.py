"""A throw-away repository with a home and a daemon of its own, and the ways to time it."""

import json
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
PROGRAMS = Path(os.environ.get("AFK_BIN", ROOT / "build/bin")).resolve()
AFKCTL = str(PROGRAMS / "afkctl")
COMMIT_A_FILE = 'echo "$name" > "$name.txt" && git add "$name.txt" && git commit -qm "Did $name"'
# As in a real project. Every commit to one folder of thousands would write it all again.
COMMIT_IN_FOLDERS = f"name=$AFK_TASK; mkdir -p ${{name%??}} && cd ${{name%??}} && {COMMIT_A_FILE}"


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.repo, self.tasks, self.state, self.shared = (root / name for name in ("repo", "tasks", "state", "shared"))
        for folder in (self.repo, self.tasks, self.shared, root / "home"):
            folder.mkdir()
        (root / "home/.gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n")
        self.env = {"PATH": f"{PROGRAMS}:/usr/bin:/bin", "HOME": str(root / "home"), "AFKD_HOME": str(self.state)}
        self.call("git", "init", "-qb", "main")
        self.commit({".gitignore": ".afk.env\n"})
        self.configure()

    def call(self, *argv: str, stdin: str = "") -> str:
        done = subprocess.run(argv, cwd=self.repo, env=self.env, input=stdin, capture_output=True, text=True,
                              errors="replace")
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(argv)}: exit {done.returncode}: {done.stderr[-500:]}")
        return done.stdout

    def ctl(self, *words: str, stdin: str = "") -> str:
        return self.call(AFKCTL, *words, stdin=stdin)

    def commit(self, files: dict[str, str]) -> None:
        write_files(self.repo, files)
        self.call("git", "add", "--all")
        self.call("git", "commit", "-qm", "Start")

    def configure(self, **changes: str) -> None:
        settings = {"PIPELINE": "quick", "VERIFY_CMD": "true", "AGENT_CMD": f"name=$AFK_TASK; {COMMIT_A_FILE}",
                    "SANDBOX_WRITABLE": str(self.shared)} | changes
        (self.repo / ".afk.env").write_text("".join(f"{key}='{value}'\n" for key, value in settings.items()))

    def add_tasks(self, count: int) -> None:
        write_files(self.tasks, {f"job{n}.md": f"# Job {n}\n" for n in range(count)})

    def run_night(self, *options: str) -> float:
        """Its wall time. A night that did not deliver and integrate every task measures nothing."""
        start = time.perf_counter()
        report = json.loads(self.ctl("run", str(self.tasks), "--json", *options))
        seconds = time.perf_counter() - start
        if len(report["integration"]["included"]) != len(list(self.tasks.iterdir())):
            raise RuntimeError("the night left tasks out")
        return seconds

    def wait_until(self, is_there: Callable[[], bool]) -> None:
        """Throws if the session ends first."""
        while not is_there():
            self.ctl("tick")
            time.sleep(0.1)

    def daemon(self) -> Path:
        return Path("/proc", (self.state / "afkd.pid").read_text().strip())

    def cpu_seconds(self) -> tuple[float, float]:
        """The daemon's own, and that of all the processes under it that have ended."""
        ticks = [int(field) for field in (self.daemon() / "stat").read_text().rpartition(")")[2].split()[11:15]]
        return sum(ticks[:2]) / os.sysconf("SC_CLK_TCK"), sum(ticks[2:]) / os.sysconf("SC_CLK_TCK")

    def time_process(self, argv: Sequence[str], stdin: Path = Path(os.devnull)) -> float:
        """With as little of Python in the figure as can be."""
        files = [(os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0),
                 (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        start = time.perf_counter()
        status = os.waitpid(os.posix_spawn(argv[0], list(argv), self.env, file_actions=files), 0)[1]
        if status != 0:
            raise RuntimeError(f"{' '.join(argv)} failed")
        return time.perf_counter() - start

    @contextmanager
    def ticker(self, folder: Path | None = None) -> Iterator[Callable[[int], None]]:
        """A function that sends so many ticks down one connection, and waits for their answers."""
        params = {"path": str(folder or self.repo)}
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tick", "params": params}) + "\n"
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.state / "afkd.sock"))
            with connection.makefile("rb") as answers:
                def tick(count: int) -> None:
                    connection.sendall(request.encode() * count)
                    for _ in range(count):
                        if b'"exitCode":0' not in (answer := answers.readline()):
                            raise RuntimeError(f"a tick was answered with {answer!r}")
                yield tick


def tick_times(project: Project, is_over: Callable[[], bool], folder: Path | None = None) -> list[float]:
    """Of ticks sent 2 ms apart; two at least."""
    times: list[float] = []
    with project.ticker(folder) as tick:
        while len(times) < 2 or not is_over():
            times.append(timed(lambda: tick(1)))
            time.sleep(0.002)
    return times


def remove_files(folder: str, names: list[str]) -> None:
    for name in names:
        Path(folder, name).unlink()


@contextmanager
def room_for_projects() -> Iterator[None]:
    """Nothing is removed before the end, because a file system that has just freed many files is slow to make more."""
    with tempfile.TemporaryDirectory(prefix="afk") as room:
        tempfile.tempdir = room
        try:
            yield
        finally:
            print("\nRemoving the projects. A disk that discards each freed block takes minutes.", flush=True)
            with ThreadPoolExecutor(32) as pool:
                for folder, _, names in os.walk(room):
                    pool.submit(remove_files, folder, names)


@contextmanager
def new_project() -> Iterator[Project]:
    project = Project(Path(tempfile.mkdtemp(prefix="")))
    try:
        yield project
    finally:
        if (project.state / "afkd.sock").exists():
            project.ctl("shutdown")


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def status_field(process: Path, name: str, file: str = "status") -> int:
    lines = (process / file).read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))


def timed(action: Callable[[], Any]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_time(action: Callable[[], Any], runs: int = 3) -> float:
    return statistics.median(timed(action) for _ in range(runs))


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.{0 if seconds >= 0.01 else 2}f} ms"


def mb(kilobytes: float) -> str:
    return f"{kilobytes / 1024:.1f} MB"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def table(*headings: str) -> None:
    row(*headings)
    print("|---" * len(headings) + "|")


def compare(columns: dict[str, dict[str, float]]) -> None:
    """Each column has a time for each command."""
    table("Command", *columns)
    for name in next(iter(columns.values())):
        row(name, *(ms(times[name]) for times in columns.values()))
