"""Writes a step's files into the case's project, and commits them."""

import re
import subprocess
from pathlib import Path

from case_file import CaseError, Step

JUPITER = "org.junit.jupiter:junit-jupiter:6.1.3"
POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cases</groupId><artifactId>case</artifactId><version>1</version>
  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>{deps}</dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.7.0</version>
      <configuration><runOrder>alphabetical</runOrder>{surefire}</configuration></plugin>
    {plugins}
  </plugins></build>
</project>
"""
DEPENDENCY = "\n<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"


def has_own_build(first: Step) -> bool:
    return any(re.fullmatch(r"pom\.xml|settings\.gradle.*", name) for name, _ in first.files)


def generated_pom(step: Step, extra_plugins: str) -> str:
    deps = "".join(DEPENDENCY.format(*dep.split(":")) for dep in step.words("deps", JUPITER))
    plugins = step.settings.get("plugins", "") + extra_plugins
    return POM.format(deps=deps, surefire=step.settings.get("surefire", ""), plugins=plugins)


def edit(path: Path, lines: list[str]) -> None:
    text = path.read_text()
    lines = [line for line in lines if line]
    for old, new in zip(lines[::2], lines[1::2], strict=True):
        if (old[0], new[0]) != ("-", "+") or text.count(old[2:]) != 1:
            raise CaseError(f"{path.name} must hold exactly once: {old}")
        text = text.replace(old[2:], new[2:])
    path.write_text(text)


def write_files(root: Path, step: Step) -> None:
    for header, lines in step.files:
        verb, _, name = header.partition(" ")
        if verb == "edit":
            edit(root / name, lines)
        elif verb == "delete":
            (root / name).unlink()
        else:
            (root / header).parent.mkdir(parents=True, exist_ok=True)
            (root / header).write_text("\n".join(lines).rstrip("\n") + "\n")


def git(root: Path, *args: str) -> None:
    settings = ["-c", "user.name=case", "-c", "user.email=case@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *settings, *args], cwd=root, check=True, capture_output=True)


def commit(root: Path, step: Step, number: int) -> None:
    """The first step is on `main`, and the rest on a branch."""
    if step.settings.get("git") == "no":
        return
    if number == 0:
        git(root, "init", "-b", "main")
        (root / ".git/info/exclude").write_text("target/\nbuild/\n.gradle/\n.kotlin/\n")
    elif number == 1:
        git(root, "switch", "-c", "change")
    if step.settings.get("commit") != "no":
        git(root, "add", "-A")
        git(root, "commit", "--allow-empty", "-m", step.title)
