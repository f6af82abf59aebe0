"""A copy of a small compiled project for each test, with ways to run br and the bare agent in it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", "build")).resolve()
BR = str(BUILD / "bin" / "br")
JDK = Path(os.environ["JAVA_HOME"]) / "bin"
JUNIT = sorted(str(jar) for glob in ("junit-4*", "hamcrest-core-*") for jar in (BUILD / "jars" / "junit").glob(glob))
CLASS_PATH = ":".join(["classes", *JUNIT])
SCRATCH = tempfile.TemporaryDirectory(prefix="br é,")
PATIENCE = 300

POSTAGE, PRICE = "shop.ShopTest#postage", "shop.ShopTest#price"
FILE, SETTINGS = "shop.InputTest#file", "shop.InputTest#settings"
CONSOLE = "shop.ConsoleTest#obeys"
EVERY_TEST = {POSTAGE, PRICE, FILE, SETTINGS}
USUAL_CLASSES = ("shop.ShopTest", "shop.InputTest")


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def ran(self) -> set[str]:
        """By the tests' own word."""
        return set(re.findall(r"(?m)^ran (\S+)$", self.out))


class Project:
    def __init__(self, source: Path | None = None) -> None:
        self.root = Path(tempfile.mkdtemp(dir=SCRATCH.name))
        if source:
            shutil.copytree(source, self.root, dirs_exist_ok=True)
        (self.root / ".git").mkdir(exist_ok=True)

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def replace(self, name: str, old: bytes, new: bytes) -> None:
        contents = (self.root / name).read_bytes()
        assert contents.count(old) == 1, f"{name} does not hold {old!r} once"
        self.write(name, contents.replace(old, new))

    def edit_postage(self, *, breaks: bool = False) -> None:
        """Changes a string in the class file, which saves starting the compiler."""
        self.replace("classes/shop/Postage.class", b"flat fee", b"free    " if breaks else b"low rate")

    def index(self) -> Path:
        (path,) = self.root.glob(".blastradius/**/*.index")
        return path

    def start(self, *command: str, env: dict[str, str] | None = None) -> subprocess.Popen:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("BR_")}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, cwd=self.root, env=inherited | (env or {}), encoding="utf-8", **pipes)

    def run(self, *command: str, env: dict[str, str] | None = None, stdin: str = "") -> Done:
        return finish(self.start(*command, env=env), stdin)

    def br(self, *arguments: str, env: dict[str, str] | None = None, stdin: str = "") -> Done:
        return self.run(BR, *arguments, env=env, stdin=stdin)

    def task(self, *arguments: str) -> dict:
        """The one task in a command's JSON."""
        done = self.br(*arguments, "--format", "json")
        assert done.status == 0, done.err
        (task,) = json.loads(done.out)["tasks"]
        return task

    def selected(self, *arguments: str, env: dict[str, str] | None = None) -> set[str]:
        done = self.br("select", *arguments, env=env)
        assert done.status == 0, done.err
        return set(done.out.splitlines())

    def test(
        self, *classes: str, options: tuple[str, ...] = (), env: dict[str, str] | None = None, stdin: str = ""
    ) -> Done:
        return self.run(*junit(*classes, options=options), env=env, stdin=stdin)


def finish(process: subprocess.Popen, stdin: str = "") -> Done:
    with process:
        try:
            out, err = process.communicate(stdin, PATIENCE)
        finally:
            process.kill()
    return Done(process.returncode, out, err)


def await_line(process: subprocess.Popen, wanted: str) -> None:
    assert wanted + "\n" in iter(process.stdout.readline, ""), f"it ended without printing {wanted}"


@cache
def agent() -> str:
    return Project().br("agent").out.removesuffix("\n")


def junit(*classes: str, options: tuple[str, ...] = ()) -> list[str]:
    java = [str(JDK / "java"), agent(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", *options]
    return [*java, "-cp", CLASS_PATH, "org.junit.runner.JUnitCore", *(classes or USUAL_CLASSES)]


def unrecorded(*classes: str) -> Project:
    """It holds only these test classes, since br takes any other for a new one."""
    project = Project(BUILD / "tests" / "commands" / "project")
    for path in project.root.glob("classes/shop/*Test.class"):
        if f"shop.{path.stem}" not in (classes or USUAL_CLASSES):
            path.unlink()
    project.write("stock.txt", "stocked")
    return project


@cache
def first_run() -> tuple[Project, Done]:
    project = unrecorded()
    done = project.test()
    assert (done.status, done.ran) == (0, EVERY_TEST), done
    return project, done


def recorded() -> Project:
    """A copy of the project, made after a run in which every test passed."""
    return Project(first_run()[0].root)


class Case(unittest.TestCase):
    maxDiff = None

    def assert_ran(self, done: Done, tests: set[str], status: int = 0, says: str = "") -> None:
        self.assertEqual((done.ran, done.status), (tests, status), done)
        self.assertIn(says, done.err)

    def assert_refused(self, done: Done, *words: str) -> None:
        """One line on stderr, and the status for bad usage."""
        self.assertEqual((done.status, done.out, done.err.count("\n")), (2, "", 1), done)
        for word in words:
            self.assertIn(word, done.err)
