"""Issues and pull requests on the forges that the tests use: a real Gitea, and the stand-in for GitHub."""

import json
import os
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from project import COMMIT_A_FILE, ROOT, Project, ms, new_project, row, table, timed

LABEL = "ready-for-agent"
ROUND_TRIP_MS = 20
COLUMNS = ("Requests", "On loopback", f"With {ROUND_TRIP_MS} ms more a request")


class Forge:
    def __init__(self, kind: str, places: dict[str, Any]) -> None:
        self.is_github = kind == "github"
        self.site, self.direct, self.token = places["site"], places["direct"], places["tokens"]["owner"]
        self.api = "/api/v3" if self.is_github else "/api/v1"
        self.issues = 0
        self.post(f"{self.api}/user/repos", {"name": "project"})
        label = self.post(f"{self.api}/repos/owner/project/labels", {"name": LABEL, "color": "00aa00"})
        self.label = label["name" if self.is_github else "id"]

    def post(self, path: str, body: dict[str, object] | None = None, method: str = "POST") -> Any:
        """Not counted among the requests."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json",
                   "X-GitHub-Api-Version": "2022-11-28"}
        request = urllib.request.Request(self.direct + path, json.dumps(body).encode() if body else b"", headers,
                                         method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)

    def become_the_origin_of(self, project: Project) -> None:
        with_token = self.direct.replace("://", f"://owner:{self.token}@")
        project.call("git", "push", "-q", f"{with_token}/owner/project.git", "main")
        project.call("git", "remote", "add", "origin", f"{self.site}/owner/project.git")
        project.env |= ({"GITHUB_API_URL": self.site + self.api, "GH_TOKEN": self.token} if self.is_github
                        else {"GITEA_URL": self.site, "GITEA_TOKEN": self.token})

    def file_issues_up_to(self, count: int, is_a_chain: bool) -> None:
        for last in range(self.issues, count):
            body = f"Blocked by #{last}" if last and is_a_chain else ""
            self.post(f"{self.api}/repos/owner/project/issues",
                      {"title": f"Job {last}", "body": body, "labels": [self.label]})
        self.issues = count

    def measure(self, action: Callable[[], object], lag_ms: int = 0) -> tuple[float, int]:
        """Its time and the number of its requests, git's among them."""
        self.post("/_lag", {"ms": lag_ms})
        self.post("/_forget")
        return timed(action), len(self.post("/_calls")["calls"])

    def near_and_far(self, action: Callable[[], object]) -> list[str]:
        near, _ = self.measure(action)
        far, requests = self.measure(action, ROUND_TRIP_MS)
        return [f"{requests:,}", ms(near), ms(far)]


@contextmanager
def running_forge(kind: str) -> Iterator[Forge]:
    # Under root Gitea runs as another account, to which the room for projects is closed.
    with (tempfile.TemporaryDirectory(dir="/tmp") as folder,
          subprocess.Popen(["node", ROOT / "tests/tools/forge/serve.mjs", kind, folder], stdout=subprocess.PIPE,
                           start_new_session=True) as server):
        try:
            assert server.stdout
            yield Forge(kind, json.loads(server.stdout.readline()))
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def installed_forges() -> dict[str, str]:
    if (ROOT / "build/tools-forge/gitea/bin/gitea").exists():
        return {"github": "GitHub's stand-in", "gitea": "Gitea"}
    print("Gitea is not installed, and is left out.\n")
    return {"github": "GitHub's stand-in"}


def expect_tasks(project: Project, count: int, *words: str) -> None:
    if len(json.loads(project.ctl(*words, "--json"))["tasks"]) != count:
        raise RuntimeError(f"{' '.join(words)} did not have {count} tasks")


def forge_readers() -> None:
    forges = installed_forges()
    table("`afkctl plan --issues`, one chain", *COLUMNS)
    for kind, name in forges.items():
        with running_forge(kind) as forge, new_project() as project:
            forge.become_the_origin_of(project)
            project.ctl("history")
            for size in (100, 1000):
                forge.file_issues_up_to(size, is_a_chain=True)
                row(f"{name}, {size:,} issues",
                    *forge.near_and_far(lambda: expect_tasks(project, size, "plan", "--issues")))


def watch_until_idle(project: Project) -> None:
    project.ctl("watch")
    while "nothing to do" not in (doing := project.ctl("watch", "--list")):
        if "starting" not in doing:
            raise RuntimeError(doing)
        time.sleep(0.01)
    project.ctl("watch", "--off")


def run_with_green_ci(forge: Forge, project: Project) -> None:
    """Each pull request's check passes as soon as afkd is seen to wait for it."""
    project.ctl("run", "--issues", "-j", "4", "--set", "CI_TIMEOUT=10m", "--detach")
    checked = set()
    while (night := json.loads(project.ctl("status", "--json")))["session"]["status"] == "active":
        for task in night["tasks"]:
            if task["pullRequest"] and task["commit"] and task["commit"] not in checked:
                checked.add(task["commit"])
                forge.post(f"{forge.api}/repos/owner/project/statuses/{task['commit']}",
                           {"state": "success", "context": "tests"})
        time.sleep(0.2)
    project.ctl("wait")


def keep_pull_requests(forge: Forge, project: Project, size: int) -> None:
    def once(label: str, action: Callable[[], object]) -> None:
        seconds, requests = forge.measure(action)
        row(label, f"{requests:,}", ms(seconds), "")

    project.configure(CI_TIMEOUT="0", AGENT_CMD=f"name=job$AFK_TASK.$RANDOM; {COMMIT_A_FILE}")
    forge.become_the_origin_of(project)
    forge.file_issues_up_to(size, is_a_chain=False)
    once("`run --issues`", lambda: expect_tasks(project, size, "run", "--issues", "-j", "4"))
    row("`sync`, with nothing to do", *forge.near_and_far(lambda: project.ctl("sync")))
    row("`watch`, until it has found nothing to do", *forge.near_and_far(lambda: watch_until_idle(project)))
    for pull in range(size + 1, 2 * size + 1):
        forge.post(f"{forge.api}/repos/owner/project/issues/{pull}/comments", {"body": "One more file."})
    once("`sync`, with a comment on each", lambda: expect_tasks(project, size, "sync", "-j", "4"))
    for pull in range(size + 1, 2 * size + 1):
        forge.post(f"{forge.api}/repos/owner/project/pulls/{pull}", {"state": "closed"}, "PATCH")
    row("`sync --dry-run`, once all are closed", *forge.near_and_far(lambda: project.ctl("sync", "--dry-run")))
    forge.file_issues_up_to(2 * size, is_a_chain=False)
    once("`run --issues`, with CI that passes at once", lambda: run_with_green_ci(forge, project))
    project.add_tasks(size)
    project.run_night("-j", "4")
    once("`ship`, as one pull request", lambda: project.ctl("ship", stdin="GO\n"))


def pulls() -> None:
    for kind, name in installed_forges().items():
        for size in (5, 50):
            table(f"{name}, {size} pull requests", *COLUMNS)
            with running_forge(kind) as forge, new_project() as project:
                keep_pull_requests(forge, project, size)
            print()
