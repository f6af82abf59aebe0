"""scale.py FOLDER MODULES: plans a generated project of 200 tests and 2,000 methods a module, and a tenth of it.

It stands in for the build tool (docs/glue.md), so the times are br's alone. The first run records with real JVMs.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from harness import BR, JDK, JUNIT

CLASSES, METHODS, TESTS = 20, 89, 10  # 2,020 methods, with the constructors
TEMPLATE = "m000"


def sources() -> dict[str, str]:
    """Each test runs a chain of nine methods, and two of them call into the next class."""
    files = {}
    for c in range(CLASSES):
        methods = []
        for m in range(METHODS):
            call = f"f{m + 1}(x + {m})" if (m + 1) % 9 and m + 1 < METHODS else f'"{TEMPLATE} {c}".length()'
            across = f" + Part{(c + 1) % CLASSES}.f{METHODS - 1}(x)" if m % 9 in (2, 5) and m < METHODS - 1 else ""
            methods.append(f"static int f{m}(int x) {{ return x * {c + 2} + {call}{across}; }}")
        tests = [
            f"@org.junit.Test public void case{t}() {{ org.junit.Assert.assertNotEquals(-1, Part{c}.f{t * 9}(1)); }}"
            for t in range(TESTS)
        ]
        files[f"Part{c}"] = f"package {TEMPLATE}; public class Part{c} {{\n" + "\n".join(methods) + "}"
        files[f"Part{c}Test"] = f"package {TEMPLATE}; public class Part{c}Test {{\n" + "\n".join(tests) + "}"
    return files


def generate(root: Path, modules: list[str]) -> None:
    """Compiles one module, and renames its package for the others."""
    shutil.rmtree(root, ignore_errors=True)
    template = root / "template"
    template.mkdir(parents=True)
    for name, source in sources().items():
        (template / f"{name}.java").write_text(source)
    subprocess.run([JDK / "javac", "-cp", ":".join(JUNIT), *template.iterdir()], check=True)
    for module in modules:
        (root / module / module).mkdir(parents=True)
        for path in template.glob("*.class"):
            (root / module / module / path.name).write_bytes(path.read_bytes().replace(b"m000", module.encode()))
    (root / "mvn").write_text(f'#!/bin/sh\nexec {sys.executable} {Path(__file__).resolve()} --build "$MODULES"\n')
    (root / "mvn").chmod(0o755)
    subprocess.run(["git", "init", "-q", root], check=True)


def exchange(task: subprocess.Popen, fields: list[tuple[str, object]]) -> list[list[str]]:
    task.stdin.write("".join(f"{key}={value}\0" for key, value in fields).encode() + b"\0")
    task.stdin.flush()
    answer = b""
    while answer != b"\0" and not answer.endswith(b"\0\0"):
        chunk = task.stdout.read1()
        assert chunk, "br task ended"
        answer += chunk
    return [field.split("=", 1) for field in answer.decode().split("\0") if field]


def build(count: int) -> None:
    """CPU time and memory are taken when each plan arrives."""
    run, wall, cpu, peak, started = os.environ["BR_RUN"], 0.0, 0.0, 0, 0
    Path(run, "reached").touch()
    for module in names(count):
        tests = [f"{module}/Part{c}Test" for c in range(CLASSES)]
        request = [("name", module), ("directory", Path(module).resolve()), ("java", JDK / "java")]
        request += [("classpath", path) for path in (".", *JUNIT)] + [("candidate", test) for test in tests]
        began = time.monotonic()
        with subprocess.Popen([f"{run}/br", "task", run], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as task:
            answer = exchange(task, [*request, ("candidates", "known")])
            wall += time.monotonic() - began
            cpu += int(Path(f"/proc/{task.pid}/schedstat").read_text().split()[0]) / 1e9
            peak = max(peak, int(Path(f"/proc/{task.pid}/status").read_text().split("VmHWM:")[1].split()[0]))
            if "nothing" not in dict(answer):
                started += 1
                java = [JDK / "java", dict(answer)["agent"], "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
                java += ["-cp", ":".join([".", *JUNIT]), "org.junit.runner.JUnitCore"]
                classes = [test.replace("/", ".") for test in tests if ["exclude", test] not in answer]
                subprocess.run([*java, *classes], cwd=module, stdout=subprocess.DEVNULL, check=True)
            exchange(task, [("verdict", "passed")])
    print(f"plans {wall:.2f} s, CPU {cpu:.2f} s, largest {peak / 1024:.0f} MB, {started} JVMs", end="; ")


def names(count: int) -> list[str]:
    return [f"m{number:03}" for number in range(count)]


def measure(root: Path, count: int, label: str) -> None:
    env = os.environ | {"MODULES": str(count)}
    done = subprocess.run([BR, "./mvn"], cwd=root, env=env, capture_output=True, text=True, check=True)
    size = sum(path.stat().st_size for name in names(count) for path in root.glob(f".blastradius/index/{name}-*"))
    summary = done.stderr.splitlines()[-1].removeprefix("br: ").split(";")[0]
    print(f"{count} modules, {label}: {done.stdout}{summary}; {size / (count * CLASSES * TESTS):.0f} bytes a test")


def main(root: Path, count: int) -> None:
    generate(root, names(count))
    measure(root, count, "recording")
    for size in (count // 10, count):
        measure(root, size, "nothing changed")
        edited = root / f"m{size - 1:03}" / f"m{size - 1:03}" / "Part3.class"
        edited.write_bytes(edited.read_bytes().replace(f"m{size - 1:03} 3".encode(), b"edited"))
        measure(root, size, "one class changed")


if __name__ == "__main__":
    if sys.argv[1] == "--build":
        build(int(sys.argv[2]))
    else:
        main(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
