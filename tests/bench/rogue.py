"""Times `br --retry 1` on a generated suite with a slow shared harness and some polluter-victim pairs, beside a build
with a JVM for each class and a second build of the failures alone."""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from builds import Project, Result

POM = Path(__file__).parents[2] / "testdata" / "demo" / "pom.xml"
MAVEN = ["mvn", "-B", "test", "-Dsurefire.runOrder=alphabetical"]
HARNESS = """package p;
public class Harness {{
    static {{ try {{ Thread.sleep(1000); }} catch (InterruptedException e) {{ throw new IllegalStateException(e); }} }}
    public static int {fields}, calls;
    public static int call() {{ return ++calls; }}
    {borrowers}
}}
"""
TEST = """package p;
class T{number:05}Test {{
    @org.junit.jupiter.api.Test void reads() {{ org.junit.jupiter.api.Assertions.assertTrue(Harness.call() > 0); }}
    @org.junit.jupiter.api.Test void works() {{ Harness.call(); {body} }}
}}
"""


def generate(folder: Path, classes: int, pairs: int, chance: random.Random) -> dict[str, str]:
    """Gives each victim's polluter. Other tests read the same fields, and some change them and put them back."""
    for part in ("src/main/java/p", "src/test/java/p", ".git"):
        (folder / part).mkdir(parents=True)
    shutil.copy(POM, folder)
    fields = ", ".join(f"mode{pair}" for pair in range(pairs))
    borrowers = "".join(
        f"static void borrow{p}() {{ int old = mode{p}; mode{p} = 7; mode{p} = old; }}" for p in range(pairs)
    )
    (folder / "src/main/java/p/Harness.java").write_text(HARNESS.format(fields=fields, borrowers=borrowers))
    uses = ("Harness.borrow{}();", "Math.abs(Harness.mode{});")
    bodies = [chance.choice(uses).format(chance.randrange(pairs)) for _ in range(classes)]
    chosen, polluters = chance.sample(range(classes), 2 * pairs), {}
    for pair in range(pairs):
        polluter, victim = sorted(chosen[2 * pair : 2 * pair + 2])
        bodies[polluter] = f"Harness.mode{pair} = 1;"
        bodies[victim] = f"org.junit.jupiter.api.Assertions.assertEquals(0, Harness.mode{pair});"
        polluters[f"p.T{victim:05}Test#works"] = f"p.T{polluter:05}Test#works"
    for number, body in enumerate(bodies):
        (folder / f"src/test/java/p/T{number:05}Test.java").write_text(TEST.format(number=number, body=body))
    return polluters


def isolated(br: Path, folder: Path, classes: list[str]) -> Result:
    return Project(br, folder, [*MAVEN, "-DreuseForks=false", "-Dtest=" + ",".join(classes)]).build()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("br", type=lambda text: Path(text).resolve())
    parser.add_argument("--classes", type=int, default=1000)
    parser.add_argument("--pairs", type=int, default=10)
    parser.add_argument("--sample", type=int, default=40, help="classes to time with a JVM each, to scale up from")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        polluters = generate(folder, options.classes, options.pairs, random.Random(1))
        project = Project(options.br, folder, MAVEN)
        Project(options.br, folder, [*MAVEN, "-DskipTests"]).build()
        retried = project.build(options.br, "--retry", "1")
        (task,) = project.tasks("report")
        named = sum(polluters.get(verdict["id"]) == verdict.get("other") for verdict in task["retries"])
        jvms = statistics.median(verdict["jvms"] for verdict in task["retries"])
        print(f"br --retry 1: {retried.seconds:.1f} s, exit {retried.status}; named {named} of {len(polluters)}")
        print(f"  a median of {jvms} JVMs each, with the rerun; reruns alone took {task['rerun_us'] / 1e6:.1f} s")
        second = isolated(options.br, folder, [victim.partition("#")[0] for victim in polluters])
        print(f"a second build of the failures: {second.seconds:.1f} s")
        sample = isolated(options.br, folder, [f"T{number:05}Test" for number in range(options.sample)])
        each = (sample.seconds - second.seconds) / (options.sample - options.pairs)
        whole = sample.seconds + each * (options.classes - options.sample)
        print(f"a JVM for each class: {whole:.0f} s, scaled up from {options.sample} classes")
    return 0 if named == len(polluters) and retried.status == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
