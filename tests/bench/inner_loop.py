"""Times `br test` beside the build tool on the same tests, after the edit that is in the project now. The project must
have been recorded before the edit, and compiled after it. The build gets the tests as -Dtest."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from builds import Project, parser_for, project_of


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    project = project_of(options)
    selected = sum(task["selected"] for task in project.tasks("select"))
    names = subprocess.check_output([project.br, "select", "--format", "surefire"], cwd=project.folder, text=True)
    sides = {
        "br test": Project(project.br, project.folder, [str(project.br), "test"]),
        "the build": Project(project.br, project.folder, [*project.command, f"-Dtest={names.strip()}"]),
    }
    times: dict[str, list[float]] = {name: [] for name in sides}
    with tempfile.TemporaryDirectory() as scratch:
        kept = shutil.copytree(project.store() / "index", Path(scratch) / "index")
        for _ in range(options.rounds):
            for name, side in sides.items():
                result = side.build()
                times[name].append(result.seconds)
                print(f"{name}: {len(result.ran)} test methods, {len(result.failed)} fail, {result.seconds:.2f} s")
            shutil.rmtree(project.store() / "index")
            shutil.copytree(kept, project.store() / "index")
    ours, theirs = (statistics.median(seconds) for seconds in times.values())
    print(f"{selected} executions: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f}x")
    return 0 if selected else 1


if __name__ == "__main__":
    sys.exit(main())
