"""The stand-in for Telegram that the tests use."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from project import AFKCTL, ROOT, Project, write_files

OWNER = 4242


class Phone:
    def __init__(self, project: Project, address: str) -> None:
        self.project = project
        settings = {"telegram": {"apiBase": address}, "autoStop": {"maxEscalationsPerSession": 1000}}
        write_files(project.root, {"home/.config/afkd/config.json": json.dumps(settings)})

    def say(self, text: str) -> None:
        message = {"message_id": 1, "date": int(time.time()), "text": text, "chat": {"id": OWNER},
                   "from": {"id": OWNER}}
        with (self.project.root / "telegram/orders").open("a") as orders:
            print(json.dumps({"update": {"message": message}}), file=orders)

    def pair(self) -> None:
        """`telegram setup`, with an owner who sends its code at once."""
        with subprocess.Popen([AFKCTL, "telegram", "setup"], cwd=self.project.repo, env=self.project.env, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as setup:
            assert setup.stdin and setup.stdout
            with setup.stdin as keyboard:
                keyboard.write("123:dummy-bot-token\n")
            self.say(next(line for line in setup.stdout if "/start@" in line).split()[-1])
            if setup.wait() != 0:
                raise RuntimeError("telegram setup failed")


@contextmanager
def phone_for(project: Project) -> Iterator[Phone]:
    write_files(project.root, {"telegram/orders": ""})
    with subprocess.Popen(["node", ROOT / "tests/tools/mock-telegram.mjs", project.root / "telegram"], text=True,
                          stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield Phone(project, server.stdout.readline().split()[0])
        finally:
            server.kill()
