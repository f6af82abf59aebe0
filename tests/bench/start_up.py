"""Times an empty Java program with and without the agent, in turns. The plan is made beforehand, as under a build."""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = "public class Empty { public static void main(String[] arguments) {} }"


def milliseconds(command: list[str | Path], folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True)
    return (time.perf_counter() - started) * 1000


def plan_folder(planner: subprocess.Popen[bytes], folder: Path, java: Path) -> str:
    """Speaks docs/glue.md as a bare agent does."""
    fields = ["tool=agent", f"directory={folder}", f"java={java}", f"classpath={folder}/classes"]
    planner.stdin.write("".join(field + "\0" for field in [*fields, ""]).encode())
    planner.stdin.flush()
    answer = b""
    while not answer.endswith(b"\0\0") and (more := planner.stdout.read1()):
        answer += more
    return next(field for field in answer.decode().split("\0") if field.startswith("folder=")).removeprefix("folder=")


def measure(br: Path, jdk: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, java = Path(name), jdk / "bin/java"
        (folder / "Empty.java").write_text(PROGRAM)
        (folder / "classes").mkdir()
        subprocess.run([jdk / "bin/javac", "-d", "classes", "Empty.java"], cwd=folder, check=True)
        with subprocess.Popen([br, "task"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as planner:
            agent = f"-agentpath:{br.parents[1]}/lib/libblastradius.so=task={plan_folder(planner, folder, java)}"
            commands = [[java, *options, "-cp", "classes", "Empty"] for options in ([], [agent])]
            times = [[milliseconds(command, folder) for command in commands] for _ in range(rounds)]
    plain, tracked = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"{jdk}: plain {plain:.1f} ms, with the agent {tracked:.1f} ms, added {tracked - plain:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("br", type=Path)
    parser.add_argument("jdks", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args()
    for jdk in options.jdks:
        measure(options.br.resolve(), jdk.resolve(), options.rounds)


if __name__ == "__main__":
    main()
