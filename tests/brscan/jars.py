"""What the comparisons with the JDK's tools, and the benchmark, share."""

import functools
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

CLASS_EDGES = ["edges", "--level", "class", "--all-references"]


def lines_of(command: list[str]) -> list[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout.split("\n")[:-1]


def jdk_tool(name: str) -> str:
    home = os.environ.get("JAVA_HOME")
    return str(Path(home, "bin", name)) if home else name


@functools.cache
def jdk_release() -> str:
    return lines_of([jdk_tool("jdeps"), "--version"])[0].split(".")[0].split("-")[0]


def jdeps_command(jars: list[Path]) -> list[str]:
    return [jdk_tool("jdeps"), "-v", "-filter:none", "--multi-release", jdk_release(), *map(str, jars)]


def plain_copies(inputs: list[Path], folder: Path) -> list[Path]:
    """Copies the jars, or those in a folder, less module-info: jdeps refuses a module whose needs it cannot find."""
    copies = []
    for jar in (jar for path in inputs for jar in (sorted(path.glob("*.jar")) if path.is_dir() else [path])):
        copy = folder / jar.name
        with zipfile.ZipFile(jar) as source:
            kept = [entry for entry in source.infolist() if not entry.filename.endswith(("module-info.class", ".jar"))]
            if len(kept) == len(source.infolist()):
                shutil.copy(jar, copy)
            else:
                with zipfile.ZipFile(copy, "w") as target:
                    for entry in kept:
                        target.writestr(entry, source.read(entry))
        copies.append(copy)
    return copies
