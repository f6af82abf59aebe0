"""Compares `brscan tests` with the frameworks' own discovery.

Usage: compare_discovery.py BRSCAN TEST_CLASSES CLASS_PATH
The class path holds Discover, the frameworks and all that the tests need.
"""

import os
import sys

from jars import jdk_tool, lines_of

# With no configuration to read, the frameworks log nothing.
QUIET = [f"-Djava.util.logging.config.file={os.devnull}", "-Dslf4j.internal.verbosity=ERROR"]


def main(brscan: str, folder: str, class_path: str) -> int:
    theirs = set(lines_of([jdk_tool("java"), *QUIET, "-cp", f"{folder}:{class_path}", "Discover", folder]))
    rows = lines_of([brscan, "tests", "--classpath", class_path, folder])
    ours = {test for test in (row.split("\t")[0] for row in rows) if "#" in test}
    for test in sorted(ours ^ theirs):
        print("only brscan finds" if test in ours else "brscan misses", test)
    print(f"discovery: {len(ours & theirs)} passed, {len(ours ^ theirs)} failed")
    return int(ours != theirs or not ours)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
