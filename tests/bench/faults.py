"""Checks br on a real project: the same results as a plain run, nothing selected when nothing changed, and no
failure skipped after each of some faults, made by negating a condition in a different package each time."""

import random
import re
import sys
from pathlib import Path

from builds import Project, Result, parser_for, project_of

CONDITION = re.compile(rb"^(\s*(?:\} else )?if )(\((?!.*\b(?:instanceof|is)\b).*\))( ?\{\s*)$", re.MULTILINE)


def selection(project: Project) -> tuple[set[str], int, int]:
    """The ids of the tests that br would skip, and the executions that it would and could run."""
    tasks = project.tasks("select")
    tests = [test for task in tasks for test in task["tests"]]
    skipped = {test["id"] for test in tests if not test["run"]} - {test["id"] for test in tests if test["run"]}
    return skipped, sum(task["selected"] for task in tasks), sum(task["total"] for task in tasks)


def sources_by_package(project: Project, within: str, chance: random.Random) -> list[Path]:
    """Shuffled so that every package comes once before any comes twice."""
    packages: dict[Path, list[Path]] = {}
    for path in sorted(project.folder.glob(within)):
        if path.suffix in (".java", ".kt") and "/src/main/" in str(path) and CONDITION.search(path.read_bytes()):
            packages.setdefault(path.parent, []).append(path)
    order = {
        path: (rank, chance.random())
        for paths in packages.values()
        for rank, path in enumerate(chance.sample(paths, len(paths)))
    }
    return sorted(order, key=order.__getitem__)


def negate(path: Path, chance: random.Random) -> str:
    text = path.read_bytes()
    match = chance.choice(list(CONDITION.finditer(text)))
    path.write_bytes(text[: match.start()] + match[1] + b"(!" + match[2] + b")" + match[3] + text[match.end() :])
    line = text.count(b"\n", 0, match.end(1)) + 1
    return f"{path.name}:{line}"


def try_fault(project: Project, paths: list[Path], clean: Result, chance: random.Random) -> tuple[int, int]:
    """Gives the number of tests that the fault fails, and of those that br would skip."""
    originals = {path: path.read_bytes() for path in paths}
    try:
        places = " ".join(negate(path, chance) for path in paths)
        failed = project.build(timeout=3 * clean.seconds + 10).failed - clean.failed
        skipped, selected, total = selection(project)
    finally:
        for path, text in originals.items():
            path.write_bytes(text)
    missed = {test for test in failed if test in skipped or test.partition("#")[0] in skipped}
    print(f"{places}: {len(failed)} fail, {selected} of {total} selected, {len(missed)} missed", *sorted(missed))
    return len(failed), len(missed)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--faults", type=int, default=5, help="how many must make a test fail")
    parser.add_argument("--together", type=int, default=1, help="conditions to negate at once, for a slow suite")
    parser.add_argument("--within", default="**/*", help="a glob of the sources to break")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    project, chance = project_of(options), random.Random(options.seed)
    plain = project.build()
    if not plain.ran:
        raise SystemExit(f"the build ran no test, and ended with status {plain.status}")
    recording = project.record()
    is_same = (plain.ran, plain.failed, plain.status) == (recording.ran, recording.failed, recording.status)
    print(f"plain: {len(plain.ran)} tests, {len(plain.failed)} fail, {plain.seconds:.1f} s")
    print(f"recording: {'the same' if is_same else 'DIFFERENT'} results, {recording.seconds:.1f} s")
    unchanged = project.build(project.br)
    needless = unchanged.ran - plain.failed
    print(f"unchanged: {len(needless)} passing tests ran again, {unchanged.seconds:.1f} s", *sorted(needless)[:10])
    sources, caught, misses = sources_by_package(project, options.within, chance), 0, 0
    while caught < options.faults and sources:
        failures, missed = try_fault(project, sources[: options.together], plain, chance)
        del sources[: options.together]
        caught += failures > 0
        misses += missed
    return 0 if is_same and caught == options.faults and not misses else 1


if __name__ == "__main__":
    sys.exit(main())
