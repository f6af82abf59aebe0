"""Times plain and recording runs of a build in turns, then a run with nothing changed."""

import statistics

from builds import Project, parser_for, project_of


def own_milliseconds(project: Project) -> float:
    return sum(task["own_us"] for task in project.tasks("report")) / 1000


def describe(label: str, values: list[float], unit: str) -> None:
    print(f"{label:32} {statistics.median(values):8.2f} {unit}  (from {min(values):.2f} to {max(values):.2f})")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    project = project_of(options)
    plain, recording, own = [], [], []
    for number in range(options.rounds):
        # Each goes first in turn, so that a drift in the machine's speed favours neither.
        if number % 2:
            plain.append(project.build().seconds)
        recording.append(project.record().seconds)
        own.append(own_milliseconds(project))
        if not number % 2:
            plain.append(project.build().seconds)
    unchanged = project.build(project.br)
    describe("plain run", plain, "s")
    describe("recording run", recording, "s")
    describe("recording / plain", [ours / theirs for ours, theirs in zip(recording, plain, strict=True)], "x")
    describe("plan plus fold, recording", own, "ms")
    describe(f"unchanged run ({len(unchanged.ran)} tests)", [unchanged.seconds], "s")
    describe("plan plus fold, unchanged", [own_milliseconds(project)], "ms")


if __name__ == "__main__":
    main()
