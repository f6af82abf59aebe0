"""Times brscan and jdeps on a small jar, a large one and all of them. Usage: brscan.py BRSCAN JAR_OR_FOLDER..."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "brscan"))
from jars import CLASS_EDGES, jdeps_command, jdk_release, plain_copies


def measure(command: list[str], rounds: int) -> tuple[float, float]:
    """The best seconds and the least peak MiB. GNU time reads the peak: a child of Python's starts out as large."""
    results = []
    for _ in range(rounds):
        with tempfile.NamedTemporaryFile("r") as peak:
            start = time.perf_counter()
            subprocess.run(["time", "-f", "%M", "-o", peak.name, *command], stdout=subprocess.DEVNULL, check=True)
            results.append((time.perf_counter() - start, int(peak.read()) / 1024))
    return min(seconds for seconds, _ in results), min(memory for _, memory in results)


def compare(brscan: str, title: str, jars: list[Path]) -> None:
    our_time, our_memory = measure([brscan, *CLASS_EDGES, "--release", jdk_release(), *map(str, jars)], 5)
    their_time, their_memory = measure(jdeps_command(jars), 2)
    print(
        f"{title} ({sum(jar.stat().st_size for jar in jars) / 1e6:.1f} MB): "
        f"brscan {our_time * 1000:.0f} ms and {our_memory:.0f} MiB, "
        f"jdeps {their_time * 1000:.0f} ms and {their_memory:.0f} MiB: "
        f"{their_time / our_time:.1f}x faster in 1/{their_memory / our_memory:.1f} of the memory",
        flush=True,
    )


def main(brscan: str, *inputs: str) -> None:
    print("Class edges (target: at least 10x faster than jdeps, in at most 1/5 of its memory)")
    with tempfile.TemporaryDirectory() as folder:
        jars = sorted(plain_copies([Path(path) for path in inputs], Path(folder)), key=lambda jar: jar.stat().st_size)
        for jar in (jars[0], jars[-1]):
            compare(brscan, jar.name, [jar])
        compare(brscan, f"{len(jars)} jars", jars)


if __name__ == "__main__":
    main(*sys.argv[1:])
