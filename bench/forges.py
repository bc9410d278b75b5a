"""Reading issues from the forges that the tests use: a real Gitea, and the stand-in for GitHub."""

import json
import os
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from project import Project, ms, new_project, row, table

ROOT = Path(__file__).parent.parent
LABEL = "ready-for-agent"
ROUND_TRIP_MS = 20


class Forge:
    def __init__(self, kind: str, places: dict[str, Any]) -> None:
        self.is_github = kind == "github"
        self.site, self.direct, self.token = places["site"], places["direct"], places["tokens"]["owner"]
        self.api = "/api/v3" if self.is_github else "/api/v1"
        self.issues = 0
        self.post(f"{self.api}/user/repos", {"name": "project"})
        label = self.post(f"{self.api}/repos/owner/project/labels", {"name": LABEL, "color": "00aa00"})
        self.label = label["name" if self.is_github else "id"]

    def post(self, path: str, body: dict[str, object] | None = None) -> Any:
        """Not counted among the requests."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json",
                   "X-GitHub-Api-Version": "2022-11-28"}
        request = urllib.request.Request(self.direct + path, json.dumps(body).encode() if body else b"", headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)

    def become_the_origin_of(self, project: Project) -> None:
        with_token = self.direct.replace("://", f"://owner:{self.token}@")
        project.call("git", "push", "-q", f"{with_token}/owner/project.git", "main")
        project.call("git", "remote", "add", "origin", f"{self.site}/owner/project.git")
        project.env |= ({"GITHUB_API_URL": self.site + self.api, "GH_TOKEN": self.token} if self.is_github
                        else {"GITEA_URL": self.site, "GITEA_TOKEN": self.token})

    def lengthen_the_chain_to(self, count: int) -> None:
        for last in range(self.issues, count):
            self.post(f"{self.api}/repos/owner/project/issues",
                      {"title": f"Job {last}", "body": f"Blocked by #{last}" if last else "", "labels": [self.label]})
        self.issues = count

    def time_a_plan(self, project: Project, lag_ms: int) -> tuple[float, int]:
        """With the number of its requests, git's among them."""
        self.post("/_lag", {"ms": lag_ms})
        self.post("/_forget")
        start = time.perf_counter()
        plan = project.ctl("plan", "--issues", "--json")
        seconds = time.perf_counter() - start
        if len(json.loads(plan)["tasks"]) != self.issues:
            raise RuntimeError(f"the issues were not read as {self.issues} tasks")
        return seconds, len(self.post("/_calls")["calls"])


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


def forge_readers() -> None:
    table("`afkctl plan --issues`, one chain", "Requests", "On loopback", f"With {ROUND_TRIP_MS} ms more a request")
    for kind, name in (("github", "GitHub's stand-in"), ("gitea", "Gitea")):
        if kind == "gitea" and not (ROOT / "build/tools-forge/gitea/bin/gitea").exists():
            row("Gitea is not installed", "", "", "")
            continue
        with running_forge(kind) as forge, new_project() as project:
            forge.become_the_origin_of(project)
            project.ctl("history")
            for size in (100, 1000):
                forge.lengthen_the_chain_to(size)
                near, _ = forge.time_a_plan(project, 0)
                far, requests = forge.time_a_plan(project, ROUND_TRIP_MS)
                row(f"{name}, {size:,} issues", f"{requests:,}", ms(near), ms(far))
