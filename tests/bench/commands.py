"""Times each command of br and brscan in a project that br has recorded, with nothing changed since."""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROUNDS = 7


def milliseconds(command: list[str | Path], folder: Path) -> float:
    times = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        times.append(time.perf_counter() - started)
        if done.returncode > 1:
            raise SystemExit(done.stderr)
    return statistics.median(times) * 1000


def br_commands(scratch: Path) -> list[list[str | Path]]:
    store = ["--store", scratch / "store"]
    return [
        ["agent"],
        ["select"],
        ["select", "--format", "json"],
        ["select", "--format", "surefire"],
        *(["report", "--format", name] for name in ("text", "json", "markdown", "html")),
        ["doctor"],
        ["index", "show"],
        ["index", "show", "--all"],
        ["index", "id"],
        ["index", "push", *store],
        ["index", "pull", *store],
        ["index", "merge", scratch / "shard"],
        ["index", "prune"],
        ["init"],
        ["test"],
    ]


def brscan_commands(brscan: Path, project: Path) -> list[list[str | Path]]:
    folders = [*project.rglob("target/*classes"), *project.rglob("build/classes/*/*")]
    listing = subprocess.run([brscan, "classes", "--format", "json", *folders], capture_output=True, check=True)
    names = [entry["name"] for entry in json.loads(listing.stdout)["classes"] if entry["kind"] == "method"]
    return [
        *([command, *folders] for command in ("classes", "edges", "tests", "verify")),
        ["diff", folders[0], folders[-1]],
        ["path", names[0], names[-1], *folders],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("br", type=Path)
    parser.add_argument("folder", type=Path, help="a scratch checkout: `br init` edits it")
    options = parser.parse_args()
    br, project = options.br.resolve(), options.folder.resolve()
    brscan = br.with_name("brscan")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(project / ".blastradius", Path(scratch, "shard"))
        for program, commands in ((brscan, brscan_commands(brscan, project)), (br, br_commands(Path(scratch)))):
            for command in commands:
                words = " ".join(word for word in command if isinstance(word, str) and "#" not in word)
                print(f"{program.name + ' ' + words:32} {milliseconds([program, *command], project):8.1f} ms")


if __name__ == "__main__":
    main()
