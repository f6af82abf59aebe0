"""Builds a series of commits with several commands in turns, each in a checkout of its own, and sums up the time and
the test executions. The first commit is not counted: there a selector has nothing to go on."""

import argparse
import json
import shlex
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree


@dataclass
class Lane:
    label: str
    command: list[str]
    folder: Path
    seconds: float = 0
    executions: int = 0
    broken_builds: int = 0


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=True).stdout


def list_commits(project: Path, revisions: list[str]) -> list[str]:
    commits = []
    for revision in revisions:
        commits += git(project, "rev-parse", revision.partition("..")[0]).split()
        if ".." in revision:
            commits += git(project, "rev-list", "--reverse", "--first-parent", revision).split()
    return commits


def open_lane(text: str, project: Path, scratch: Path) -> Lane:
    """A worktree, so that it is as sparse as the project's own."""
    label, _, command = text.partition("=")
    folder = scratch / label
    git(project, "worktree", "add", "--force", "--detach", str(folder))
    return Lane(label, shlex.split(command), folder)


def build(lane: Lane, commit: str) -> tuple[float, int, bool]:
    """Gives the seconds, the executions and whether the build passed."""
    # A build tool leaves the output of a deleted source behind.
    if git(lane.folder, "diff", "--name-only", "--no-renames", "--diff-filter=D", "HEAD", commit):
        for output in [*lane.folder.rglob("target/*classes"), *lane.folder.rglob("build/classes")]:
            shutil.rmtree(output, ignore_errors=True)
    git(lane.folder, "checkout", "--force", commit)
    since, started = time.time_ns(), time.perf_counter()
    with (lane.folder.parent / f"{lane.label}.log").open("a") as log:
        status = subprocess.run(lane.command, cwd=lane.folder, stdout=log, stderr=log).returncode
    seconds = time.perf_counter() - started
    reports = [path for path in lane.folder.rglob("TEST-*.xml") if path.stat().st_mtime_ns > since]
    return seconds, sum(len(list(ElementTree.parse(path).iter("testcase"))) for path in reports), status == 0


def counts_of_br(br: Path, lanes: list[Lane]) -> tuple[int, int]:
    """The executions that br ran in its last build, and those that a full run has."""
    for lane in lanes:
        if (lane.folder / ".blastradius").exists():
            answer = subprocess.run([br, "report", "--format", "json"], cwd=lane.folder, capture_output=True)
            tasks = json.loads(answer.stdout)["tasks"] if answer.stdout else []
            return sum(task["selected"] for task in tasks), sum(task["total"] for task in tasks)
    return 0, 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, fromfile_prefix_chars="@")
    parser.add_argument("br", type=Path)
    parser.add_argument("project", type=Path, help="a scratch clone, which gains a worktree for each lane")
    parser.add_argument("scratch", type=Path, help="a new folder for the checkouts and their logs")
    parser.add_argument("commits", nargs="+", help="commits or ranges, oldest first; @FILE has one on each line")
    parser.add_argument("--lane", action="append", required=True, metavar="LABEL=COMMAND")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True)
    lanes = [open_lane(text, options.project, options.scratch.resolve()) for text in options.lane]
    selected = total = 0
    for number, commit in enumerate(list_commits(options.project, options.commits)):
        # Each goes first in turn, so that a drift in the machine's speed favours none.
        for lane in lanes[number % len(lanes) :] + lanes[: number % len(lanes)]:
            seconds, executions, has_passed = build(lane, commit)
            print(f"{number:4} {commit[:10]} {lane.label:12} {seconds:7.1f} s {executions:6} executions", flush=True)
            lane.seconds += seconds if number else 0
            lane.executions += executions if number else 0
            lane.broken_builds += not has_passed
        ran, out_of = counts_of_br(options.br.resolve(), lanes) if number else (0, 0)
        selected, total = selected + ran, total + out_of
    for lane in lanes:
        print(f"{lane.label:12} {lane.seconds:8.1f} s {lane.executions:8} executions, {lane.broken_builds} failed")
    if total:
        print(f"br selected {selected} of {total} executions: {selected / total:.1%}")


if __name__ == "__main__":
    main()
