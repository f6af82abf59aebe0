"""Runs a case with chosen versions of the build tools, the JDK and JUnit."""

import functools
import os
import re
import subprocess
from dataclasses import dataclass, fields
from pathlib import Path

from case_file import CaseError, Step

TOOLBOX = Path(__file__).resolve().parents[1] / "tools/toolbox"
TOOLBOX_LACKS_MICROMAMBA = 3
DEFAULT_GRADLE = "9"


class ToolUnavailableError(CaseError):
    """A tool that the case needs cannot be installed on this machine."""


@functools.cache
def tool_home(name: str) -> str:
    if name.startswith("jdk-") and (home := os.environ.get(jdk_variable(name))):
        return home
    done = subprocess.run([TOOLBOX, "home", name], capture_output=True, text=True, check=False)
    if done.returncode == TOOLBOX_LACKS_MICROMAMBA:
        raise ToolUnavailableError(done.stderr.strip())
    if done.returncode:
        raise CaseError(f"cannot install {name}: {done.stderr.strip()}")
    print(done.stderr, end="", flush=True)
    return done.stdout.strip()


def jdk_variable(name: str) -> str:
    return f"JAVA_{name.removeprefix('jdk-')}_HOME"


@functools.cache
def machine_jdk() -> str:
    javac = f"{os.environ['JAVA_HOME']}/bin/javac" if os.environ.get("JAVA_HOME") else "javac"
    answer = subprocess.check_output([javac, "-version"], stderr=subprocess.STDOUT, text=True)
    return re.findall(r"javac (?:1\.)?(\d+)", answer)[0]


@dataclass(frozen=True)
class Versions:
    """An empty field keeps what the case or the machine has."""

    jdk: str = ""
    maven: str = ""
    surefire: str = ""
    gradle: str = ""
    jupiter: str = ""

    @classmethod
    def parse(cls, pairs: list[str]) -> "Versions":
        chosen = dict(pair.split("=", 1) for pair in pairs)
        if unknown := chosen.keys() - {field.name for field in fields(cls)}:
            raise CaseError(f"no such version to choose: {', '.join(sorted(unknown))}")
        return cls(**chosen)

    def __str__(self) -> str:
        return " ".join(f"{name}={version}" for name, version in vars(self).items() if version)

    def rewrite(self, text: str, oldest_jdk: int) -> str:
        """Puts these versions into the text of a case or a POM."""
        if self.surefire:
            plugin = r"(maven-(?:surefire|failsafe)-plugin</artifactId><version>)[^<]+"
            text = re.sub(plugin, rf"\g<1>{self.surefire}", text)
        if self.jupiter:
            text = re.sub(r"(junit-jupiter(?::|</artifactId><version>))[\d.]+", rf"\g<1>{self.jupiter}", text)
        return re.sub(r"(?<=<maven.compiler.release>)\d+", lambda old: str(min(int(old[0]), oldest_jdk)), text)

    def oldest_jdk(self, case: str) -> int:
        """Of those that the case builds or tests with, so that all can load its classes."""
        named = re.findall(r"\d+", " ".join(re.findall(r"^(?:jdk|needs):(.*)", case, re.MULTILINE)))
        return min(map(int, [self.jdk or machine_jdk(), *named]))

    def environment(self, step: Step) -> dict[str, str]:
        env = {k: v for k, v in os.environ.items() if k != "CI" and not k.startswith("BR_")}
        env["LC_ALL"] = "C.UTF-8"
        env["MAVEN_OPTS"] = env.get("MAVEN_OPTS", "") + " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        if jdk := step.settings.get("jdk", self.jdk):
            env["JAVA_HOME"] = tool_home(f"jdk-{jdk}")
        for name in step.words("needs"):
            env[jdk_variable(name)] = tool_home(name)
        if "gradle" in step.words("command"):
            env["PATH"] = f"{tool_home(f'gradle-{self.gradle or DEFAULT_GRADLE}')}/bin:{env['PATH']}"
        elif self.maven:
            env["PATH"] = f"{tool_home(f'maven-{self.maven}')}/bin:{env['PATH']}"
        return env | dict(pair.split("=", 1) for pair in step.words("env"))
