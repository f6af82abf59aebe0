"""Compares brscan's edges with those of jdeps and javap. Usage: compare_jdk.py BRSCAN JAR_OR_FOLDER..."""

import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from jars import CLASS_EDGES, jdeps_command, jdk_release, jdk_tool, lines_of, plain_copies

Edge = tuple[str, str]

# The kinds of use that jdeps does not look at. docs/brscan.md explains each.
UNSEEN_BY_JDEPS = {
    "class-bound",
    "annotation-value",
    "invisible-annotation",
    "type-annotation",
    "record-component",
    "method-type",
}

JDEPS_EDGE = re.compile(r" +(?:\d+/)?(\S+) +-> (?:\d+/)?(\S+)")
JAVAP_CLASS = re.compile(r"(?:[a-z-]+ )*?(?:class|interface) ([^ <]+)")
JAVAP_METHOD = re.compile(r"  (?:[^(]* )?([^ (]+)\(")
JAVAP_CALL = re.compile(r' +\d+: invoke(?!dynamic)\w+ .*?// \w*Method (?:("[^"]*"|[^.:]+)\.)?("[^"]*"|[^.:]+):(\(.*)')


def scan(brscan: str, jar: Path, *arguments: str) -> list[list[str]]:
    return [line.split("\t") for line in lines_of([brscan, *arguments, "--release", jdk_release(), str(jar)])]


def compare_with_jdeps(brscan: str, jar: Path, tally: Counter[str]) -> list[str]:
    theirs = {match.group(1, 2) for match in map(JDEPS_EDGE.match, lines_of(jdeps_command([jar]))) if match}
    ours = {(source, target) for source, target in scan(brscan, jar, *CLASS_EDGES)}
    kinds: dict[Edge, set[str]] = defaultdict(set)
    for source, target, kind in scan(brscan, jar, *CLASS_EDGES, "--kinds"):
        kinds[source, target].add(kind)
    tally["class edges that jdeps reports"] += len(theirs)
    tally.update("extra: " + " and ".join(sorted(kinds[edge])) for edge in ours - theirs)
    return [
        *(f"missing {edge}" for edge in theirs - ours),
        *(f"unexplained {edge}: {kinds[edge]}" for edge in ours - theirs if not kinds[edge] <= UNSEEN_BY_JDEPS),
        *(f"--kinds changes {edge}" for edge in ours ^ kinds.keys()),
        *([] if theirs else ["jdeps reports nothing"]),
    ]


def javap_calls(lines: list[str]) -> Iterator[Edge]:
    owner = heading = method = ""
    for line in lines:
        if call := JAVAP_CALL.match(line):
            target, name = (call[1] or owner).strip('"').replace("/", "."), call[2].strip('"')
            yield method, f"{target}#{name}{call[3]}"
        elif line.startswith("    descriptor: ("):
            declared = JAVAP_METHOD.match(heading)
            name = "<clinit>" if not declared else "<init>" if is_constructor(heading, owner) else declared[1]
            method = f"{owner}#{name}{line.removeprefix('    descriptor: ')}"
        elif declared := JAVAP_CLASS.match(line):
            owner = declared[1]
        heading = line


def is_constructor(heading: str, owner: str) -> bool:
    """javap names a constructor after its class, and gives it no result."""
    return bool(re.match(rf"  (?:(?:public|protected|private|strictfp) )*(?:<.*> )?{re.escape(owner)}\(", heading))


def compare_with_javap(brscan: str, jar: Path, tally: Counter[str]) -> list[str]:
    classes = [row[1] for row in scan(brscan, jar, "classes") if row[0] not in ("field", "method", "duplicate")]
    javap = [jdk_tool("javap"), "-J-Dfile.encoding=UTF-8", "-J-Dstdout.encoding=UTF-8", "-J-XX:+UseSerialGC"]
    javap += ["-J-XX:TieredStopAtLevel=1", "-c", "-p", "-s", "--multi-release", jdk_release(), "-cp", str(jar)]
    theirs: set[Edge] = set()
    for start in range(0, len(classes), 4000):
        theirs.update(javap_calls(lines_of(javap + classes[start : start + 4000])))
    ours = {(source, target) for source, target, kind in scan(brscan, jar, "edges", "--kinds") if kind == "call"}
    tally["method edges that javap shows"] += len(theirs)
    return [*(f"missing {edge}" for edge in theirs - ours), *(f"not in javap {edge}" for edge in ours - theirs)]


def main(brscan: str, *inputs: str) -> int:
    tally: Counter[str] = Counter()
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        jars = plain_copies([Path(path) for path in inputs], Path(folder))
        for jar in jars:
            problems = compare_with_jdeps(brscan, jar, tally) + compare_with_javap(brscan, jar, tally)
            for problem in problems[:3] + problems[3:][-3:]:
                print(f"{jar.name} ({len(problems)} problems): {problem}", flush=True)
            failed += bool(problems)
    for what, count in tally.most_common():
        print(f"{count:9} {what}")
    print(f"jdk: {len(jars) - failed} passed, {failed} failed")
    return int(failed > 0 or not jars)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
