"""Reads a case into steps. The format is in testdata/cases/README.md."""

import re
import shlex
from dataclasses import dataclass, field

LASTING_KEYS = {"deps", "surefire", "plugins", "command", "flags", "env", "jdk", "needs", "folder", "git"}
KEYS = LASTING_KEYS | {"commit", "before", "after", "fails", "heals", "runs", "skips", "says", "red"}


class CaseError(Exception):
    """The case is malformed, or the build did not do what it demands."""


@dataclass
class Step:
    title: str
    settings: dict[str, str] = field(default_factory=dict)
    files: list[tuple[str, list[str]]] = field(default_factory=list)

    def words(self, key: str, default: str = "") -> list[str]:
        return shlex.split(self.settings.get(key, default))


def parse(text: str) -> list[Step]:
    steps = [Step("first run")]
    for line in text.splitlines():
        step = steps[-1]
        if match := re.fullmatch(r"== (.+) ==", line):
            steps.append(Step(match[1], {k: v for k, v in step.settings.items() if k in LASTING_KEYS}))
        elif match := re.fullmatch(r"-- (.+) --", line):
            step.files.append((match[1], []))
        elif step.files:
            step.files[-1][1].append(line)
        elif line.strip() and not line.startswith("#"):
            key, _, value = line.partition(":")
            if key not in KEYS:
                raise CaseError(f"unknown key in: {line}")
            step.settings[key] = value.strip()
    steps[0].settings.setdefault("runs", "*")
    return steps
