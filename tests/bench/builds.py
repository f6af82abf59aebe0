"""Runs a project's build with and without br, for the benchmarks that take any project."""

import argparse
import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "e2e"))
from judge import outcomes


@dataclass
class Result:
    seconds: float
    status: int
    ran: set[str]
    failed: set[str]


@dataclass
class Project:
    br: Path
    folder: Path
    command: list[str]

    def build(self, *wrapper: str | Path, timeout: float | None = None) -> Result:
        """Judges by the build tool's own XML reports."""
        since, started = time.time_ns(), time.perf_counter()
        limit = ["timeout", "--kill-after=5", str(timeout)] if timeout else []
        done = subprocess.run([*limit, *wrapper, *self.command], cwd=self.folder, capture_output=True)
        seconds, results = time.perf_counter() - started, outcomes(self.folder, since)
        failed = {test for test, tags in results.items() if tags & {"failure", "error"}}
        return Result(seconds, done.returncode, set(results), failed)

    def tasks(self, command: str) -> list[dict[str, Any]]:
        answer = subprocess.run(
            [self.br, command, "--format", "json"], cwd=self.folder, capture_output=True, check=True
        )
        return json.loads(answer.stdout)["tasks"]

    def store(self) -> Path:
        folders = [self.folder, *self.folder.parents]
        return next((folder for folder in folders if (folder / ".git").exists()), self.folder) / ".blastradius"

    def record(self) -> Result:
        shutil.rmtree(self.store(), ignore_errors=True)
        return self.build(self.br)


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("br", type=Path)
    parser.add_argument("folder", type=Path, help="a scratch checkout: its .blastradius folder is replaced")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the build, such as: mvn -o test")
    return parser


def project_of(options: argparse.Namespace) -> Project:
    return Project(options.br.resolve(), options.folder.resolve(), options.command)
