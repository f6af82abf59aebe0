"""A project with a git history, and a build command that counts its runs."""

import json
import tempfile
from pathlib import Path

from harness import BR, SCRATCH, Done, Project

SHOP = Path(__file__).parents[2] / "testdata" / "replay"
PRICE_SOURCE = "src/main/java/shop/Price.java"


class History(Project):
    def __init__(self) -> None:
        super().__init__(SHOP)
        self.outside = Path(tempfile.mkdtemp(dir=SCRATCH.name))
        self.folder = self.outside / "replay"
        self.maven = self.outside / "mvn-counted"
        self.maven.write_text(f"#!/bin/sh\necho >> '{self.outside}/runs'\nexec mvn -B -q \"$@\"\n")
        self.maven.chmod(0o755)
        self.env = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC", "SHAKEN": str(self.outside / "shaken")}
        self.env["XDG_CACHE_HOME"] = str(self.outside / "cache")
        self.git("init", "-q")

    def git(self, *arguments: str) -> str:
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2020-01-01T00:00:00Z")
        done = self.run("git", *identity, *arguments, env=dates)
        assert done.status == 0, done
        return done.out.strip()

    def commit(self, subject: str) -> str:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def maven_runs(self) -> int:
        return len((self.outside / "runs").read_text())

    def line(self, *arguments: str, br: str = BR, build: tuple[str, ...] = ()) -> list[str]:
        return [br, "replay", "--dir", str(self.folder), *arguments, "--", *(build or (str(self.maven), "test"))]

    def replay(self, *arguments: str, br: str = BR, build: tuple[str, ...] = ()) -> tuple[Done, dict]:
        done = self.run(*self.line("--format", "json", *arguments, br=br, build=build), env=self.env)
        assert done.out, done
        return done, json.loads(done.out)

    def contents(self) -> dict[Path, tuple[int, bytes]]:
        """Every entry, git's own too, with its time."""
        paths = self.root.rglob("*")
        return {path: (path.stat().st_mtime_ns, path.read_bytes() if path.is_file() else b"") for path in paths}
