"""A generated project in git. Each class has a test of its own part, and one that uses nothing that we edit."""

import os
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from harness import CLASS_PATH, JDK, SCRATCH, Case, Done, Project, junit

CLASSES = range(8)
EVERY_TEST = {f"fleet.C{n}Test#{method}" for n in CLASSES for method in ("part", "other")}
SHARDS = 4
# After a store's address, so that only the test of slowness depends on the time.
PATIENT = "?timeout=300"

# No test may take the machine's own credentials, or ask its metadata address for any.
for variable in [name for name in os.environ if name.startswith(("AWS_", "GIT_"))]:
    del os.environ[variable]
os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:1",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "GIT_CONFIG_GLOBAL": os.devnull,
    "no_proxy": ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")])),
}

PART = 'package fleet; public class Part{n} {{ public static String word() {{ return "version 0"; }} }}'
TEST = """package fleet;
public class C{n}Test {{
    @{annotation} public void part() throws Exception {{
        System.out.println("\\nran fleet.C{n}Test#part");
        Thread.sleep({millis});
        boolean fails = Part{n}.word().endsWith("X") || new java.io.File("gremlin{n}").exists();
        if (fails) throw new AssertionError();
    }}
    @{annotation} public void other() {{ System.out.println("\\nran fleet.C{n}Test#other"); }}
}}"""


def part(*numbers: int) -> set[str]:
    return {f"fleet.C{n}Test#part" for n in numbers}


def scratch_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


class Checkout(Project):
    """Its class files are in git, and edits change those. A file named gremlinN fails a test behind br's back."""

    def git(self, *arguments: str) -> str:
        person = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always")
        done = self.run("git", *person, *arguments)
        assert done.status == 0, done
        return done.out.strip()

    def commit(self) -> str:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def edit(self, number: int, version: str = "1") -> None:
        """Version X fails its test."""
        name = f"classes/fleet/Part{number}.class"
        before, _, after = (self.root / name).read_bytes().partition(b"version ")
        self.write(name, before + b"version " + version.encode() + after[1:])

    def clone(self, *options: str) -> "Checkout":
        other = Checkout()
        (other.root / ".git").rmdir()
        other.git("clone", "-q", *options, self.root.as_uri(), ".")
        return other

    def command(self) -> list[str]:
        names = sorted(path.stem for path in self.root.glob("classes/fleet/*Test.class"))
        return junit(*(f"fleet.{name}" for name in names))

    def check(self, env: dict[str, str] | None = None, **settings: object) -> Done:
        variables = {f"BR_{name.upper()}": str(value) for name, value in settings.items()}
        if isinstance(settings.get("store"), Path):
            variables["BR_STORE"] += PATIENT
        return self.run(*self.command(), env=variables | (env or {}))

    def compile(self, **sources: str) -> None:
        folder = scratch_folder()
        for name, source in sources.items():
            (folder / f"{name}.java").write_text(source)
        javac = [JDK / "javac", "-J-XX:TieredStopAtLevel=1", "-cp", CLASS_PATH, "-d", "classes"]
        subprocess.run([*javac, *folder.iterdir()], cwd=self.root, check=True)

    def snapshots(self) -> set[str]:
        return {path.name for path in self.root.glob(".blastradius/index/*") if path.is_dir()}


@cache
def compiled() -> Checkout:
    project = Checkout()
    project.compile(
        **{f"Part{n}": PART.format(n=n) for n in CLASSES},
        **{f"C{n}Test": TEST.format(n=n, annotation="org.junit.Test", millis=0) for n in CLASSES},
    )
    project.write(".blastradius.conf", "ignore = gremlin*\n")
    project.write(".gitignore", "gremlin*\n")
    project.git("init", "-q", "-b", "main")
    project.commit()
    return project


@cache
def first_run() -> Checkout:
    project = unrecorded()
    done = project.check()
    assert (done.status, done.ran) == (0, EVERY_TEST), done
    return project


def unrecorded() -> Checkout:
    return Checkout(compiled().root)


def recorded() -> Checkout:
    """On main, with a clean tree and an index of its one commit."""
    return Checkout(first_run().root)


class TeamCase(Case):
    def succeed(self, done: Done, says: str = "") -> Done:
        self.assertEqual(done.status, 0, done)
        self.assertIn(says, done.err)
        return done

    def assert_each_ran_once(self, runs: list[Done], tests: set[str]) -> None:
        self.assertEqual([done.status for done in runs], [0] * len(runs), runs)
        self.assertEqual(Counter(test for done in runs for test in done.ran), Counter(tests), runs)
