#!/usr/bin/env python3
"""What an attempt costs through a launcher. Usage: cost.py FOLDER-OF-THE-PROGRAMS LAUNCHER [WAITING-AGENTS]"""
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TASKS = 20


def processes(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for file in lists for child in file.read_text().split()]
    return [pid] + [below for child in children for below in processes(child)]


def processor_seconds(pid: int) -> float:
    """With the children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("Pss:")[2].split()[0]) / 1000


def measure(root: Path, programs: Path, launcher: str, waiting: int) -> None:
    repo = root / "repo"
    repo.mkdir()
    env = {**os.environ, "AFKD_HOME": str(root / "state"), "AFKD_SOCKET": str(root / "socket")}

    def ctl(*words: str) -> str:
        return subprocess.run([programs / "afkctl", *words], cwd=repo, env=env, capture_output=True, text=True).stdout

    def run(name: str, count: int, agent: str, *options: str) -> str:
        (root / name).mkdir()
        for number in range(count):
            (root / name / f"{name}{number}.md").write_text(f"# {name} {number}\n")
        return ctl("run", str(root / name), "--on", launcher, "--set", f"AGENT_CMD={agent}", "--json", *options)

    subprocess.run("git init -qb main; git config user.name Test; git config user.email test@example.invalid;"
                   "printf 'VERIFY_CMD=true\\nPIPELINE=quick\\n' > .afk.env; git add -A; git commit -qm Start",
                   shell=True, cwd=repo, check=True)
    try:
        ctl("status")
        daemon = int((root / "state/afkd.pid").read_text())
        began = time.monotonic()
        night = json.loads(run("quick", TASKS, "date > $AFK_TASK.txt"))
        took = time.monotonic() - began
        assert night["integration"]["state"] == "green", night
        attempts = len(list(root.glob("state/sessions/*/attempts/*")))
        print(f"{attempts} attempts, each {1000 * took / attempts:.0f} ms of the night's time and "
              f"{1000 * processor_seconds(daemon) / attempts:.0f} ms of this machine's processor")
        if waiting == 0:
            return
        run("slow", waiting, "echo waiting-$AFK_STAGE; sleep 600", "-j", str(waiting), "--detach")
        while sum("waiting-implement" in log.read_text() for log in root.glob("state/**/output.log")) < waiting:
            assert time.monotonic() < began + 600, ctl("status")
            time.sleep(0.5)
        everyone = processes(daemon)
        before = sum(map(processor_seconds, everyone))
        time.sleep(20)
        share = (sum(map(processor_seconds, everyone)) - before) / 20
        print(f"{waiting} agents at work: {100 * share:.1f}% of a core and {sum(map(megabytes, everyone)):.0f} MB here")
    finally:
        ctl("stop")
        ctl("wait")
        ctl("shutdown")


with tempfile.TemporaryDirectory() as folder:
    measure(Path(folder), Path(sys.argv[1]).resolve(), sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 0)
