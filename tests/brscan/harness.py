"""A scratch folder for each test, with ways to make classes and jars in it and to run brscan on them."""

import io
import os
import re
import struct
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from jars import jdk_tool

BUILD = Path(os.environ.get("BUILD", "build")).resolve()
BRSCAN = str(BUILD / "bin" / "brscan")
FRAMEWORKS = [str(jar) for jar in (BUILD / "jars" / "frameworks").glob("junit-*.jar")]


def constant(text: bytes) -> bytes:
    return struct.pack(">BH", 1, len(text)) + text


def tiny_class(
    name: bytes = b"a/Tiny", major: int = 52, code: bytes = b"\xb1", more_constants: tuple[int, bytes] = (0, b"")
) -> bytes:
    """A class with the one method `static void run()`, in which constant 9 is Object.notify()."""
    pool = constant(name) + b"\7\0\1" + constant(b"java/lang/Object") + b"\7\0\3" + constant(b"run")
    pool += constant(b"()V") + constant(b"Code") + constant(b"notify") + b"\x0a\0\4\0\x0a\x0c\0\x08\0\6"
    count, constants = more_constants
    body = struct.pack(">HHI", 1, 0, len(code)) + code + bytes(4)
    method = struct.pack(">HHHHHI", 9, 5, 6, 1, 7, len(body)) + body
    header = struct.pack(">6H", 0x21, 2, 4, 0, 0, 1)
    return struct.pack(">IHHH", 0xCAFEBABE, 0, major, 11 + count) + pool + constants + header + method + bytes(2)


def zipped(entries: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as jar:
        for name, contents in entries.items():
            jar.writestr(name, contents)
    return out.getvalue()


def compile_java(folder: Path, source: str, *flags: str) -> str:
    """Compiles `source`, in which each package statement starts a new file, into `folder`."""
    files = []
    for number, text in enumerate(re.split(r"(?m)^(?= *package )", source)[1:]):
        public = re.search(r"public +(?:abstract |final )?(?:class|interface) (\w+)", text)
        files.append(folder.with_suffix(".src") / str(number) / f"{public[1] if public else 'Source'}.java")
        files[-1].parent.mkdir(parents=True)
        files[-1].write_text(text, encoding="utf-8")
    javac = [jdk_tool("javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-d", str(folder)]
    subprocess.run([*javac, *flags, *map(str, files)], check=True)
    return str(folder)


class Case(unittest.TestCase):
    folder: Path
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="brscan ,")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    def write(self, name: str, contents: bytes) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        return name

    def run_brscan(self, *arguments: str, status: int = 0, under: tuple[str, ...] = ()) -> tuple[str, str]:
        command = [*under, BRSCAN, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=60)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(bool(done.stderr), status == 2, done.stderr)
        return done.stdout, done.stderr

    def rows(self, *arguments: str, status: int = 0) -> list[tuple[str, ...]]:
        return [tuple(line.split("\t")) for line in self.run_brscan(*arguments, status=status)[0].splitlines()]

    def classes(self, *arguments: str) -> list[tuple[str, str]]:
        """Each class's name and container."""
        return [(row[1], row[5]) for row in self.rows("classes", *arguments) if row[0] == "class"]
