"""Runs clang-tidy on every translation unit, and skips those that passed before with the very same inputs."""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "afkd-dev/tidy"


def output_of(*argv: str) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def inputs_by_source(database: Path) -> dict[str, list[str]]:
    rules = output_of("clang-scan-deps-22", f"--compilation-database={database}").replace("\\\n", " ")
    rows = [[word.replace("\0", " ") for word in rule.replace("\\ ", "\0").split()] for rule in rules.splitlines()]
    return {row[1]: row[1:] for row in rows}


def problems_in(source: str, build: Path) -> str:
    tidy = subprocess.run(["clang-tidy-22", "--quiet", "-p", str(build), source], capture_output=True, text=True)
    if tidy.returncode == 0:
        return ""
    return tidy.stdout or tidy.stderr or f"{source}: clang-tidy ended with {tidy.returncode}"


def main() -> int:
    build = Path(sys.argv[1])
    database = build / "compile_commands.json"
    commands = {entry["file"]: entry["command"] for entry in json.loads(database.read_text())}
    inputs = inputs_by_source(database)
    tool = output_of("clang-tidy-22", "--version").splitlines()[0]
    PASSED.mkdir(parents=True, exist_ok=True)

    def check(source: str) -> bool:
        key = hashlib.sha256((tool + commands[source]).replace(str(ROOT), "").encode())
        settings = [folder / ".clang-tidy" for folder in Path(source).parents if folder.is_relative_to(ROOT)]
        for path in [__file__, *(str(path) for path in settings if path.exists()), *inputs[source]]:
            key.update(digest(path))
        mark = PASSED / key.hexdigest()
        if not mark.exists() and (problems := problems_in(source, build)):
            print(problems, flush=True)
            return False
        mark.touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(check, sorted(commands, key=lambda source: -len(inputs[source]))))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} translation units are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
