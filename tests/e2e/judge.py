"""Compares what a step demands with the build tool's own XML reports and exit status."""

import re
from pathlib import Path
from xml.etree import ElementTree

from case_file import Step


def outcomes(root: Path, since: int) -> dict[str, set[str]]:
    """Maps each test that ran after `since` to the XML tags under its invocations."""
    results: dict[str, set[str]] = {}
    for report in root.rglob("TEST-*.xml"):
        if report.stat().st_mtime_ns <= since or ".blastradius" in report.parts:
            continue
        for case in ElementTree.parse(report).iter("testcase"):
            tags = {child.tag for child in case}
            if "skipped" not in tags:
                name = case.get("classname", "") + "#" + re.split(r"[({\[]", case.get("name", ""))[0]
                results.setdefault(name, set()).update(tags)
    return results


def matching(names: list[str], tests: set[str]) -> set[str]:
    return {t for t in tests for n in names if n in ("*", t) or t.startswith((n + "#", n + "$"))}


def judge(step: Step, results: dict[str, set[str]], status: int, output: str, plain: bool) -> list[str]:
    ran = set(results)
    failed = {test for test, tags in results.items() if tags & {"failure", "error"}}
    flaky = {test for test, tags in results.items() if tags & {"flakyFailure", "flakyError"}}
    must_fail, must_run = step.words("fails"), step.words("runs")
    if plain:  # a full run stops at the module whose test would have healed
        must_fail += step.words("heals")
        must_run = [] if step.words("heals") else must_run + step.words("skips")
    faults = [f"MISSED {name}" for name in must_fail if not matching([name], failed)]
    faults += [f"NOT RUN {name}" for name in must_run if not matching([name], ran)]
    faults += [f"FAILED {test}" for test in sorted(failed - matching(must_fail, failed))]
    if not faults and bool(status) != bool(must_fail or step.words("red")):
        faults.append(f"EXIT {status}")
    if not plain:
        faults += [f"NOT HEALED {name}" for name in step.words("heals") if not matching([name], flaky)]
        faults += [f"NEEDLESS {test}" for test in sorted(matching(step.words("skips"), ran))]
        faults += [f"UNSAID {text}" for text in step.words("says") if text not in output]
    return faults
