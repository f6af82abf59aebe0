"""The demo project under Maven and Gradle, and what each build really ran."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import Project
from test_maven import DEMO, QUICK

ROOT = Path(__file__).parents[2]
TOOLBOX_LACKS_MICROMAMBA = 3
GRADLE_BUILD = """plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
    testImplementation 'org.junit.jupiter:junit-jupiter:6.1.3'
    testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}
test { useJUnitPlatform() }
"""
EVERY_CLASS = {"shop.CartTest", "shop.PostageTest", "shop.PriceTest"}
POSTAGE_USERS = {"shop.CartTest", "shop.PostageTest"}


def tool(name: str, program: str) -> str:
    done = subprocess.run([ROOT / "tests/tools/toolbox", "home", name], capture_output=True, text=True, check=False)
    if done.returncode == TOOLBOX_LACKS_MICROMAMBA and os.environ.get("CI") != "true":
        raise unittest.SkipTest(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    return f"{done.stdout.strip()}/bin/{program}"


def gradle_demo(settings: str = "settings.gradle") -> Project:
    project = Project(DEMO)
    (project.root / "pom.xml").unlink()
    project.write("build.gradle", GRADLE_BUILD)
    project.write(settings, 'rootProject.name = "shop"\n')
    project.write("gradle.properties", f"org.gradle.jvmargs={QUICK['MAVEN_OPTS']}\norg.gradle.daemon=false\n")
    return project


def edit_postage(project: Project, old: bytes = b">= 5000", new: bytes = b"> 4999") -> None:
    project.replace("src/main/java/shop/Postage.java", old, new)


def take_classes(project: Project) -> set[str]:
    """The classes that ran, by the build's own reports, which this removes."""
    reports = list(project.root.rglob("TEST-*.xml"))
    classes = {report.stem.removeprefix("TEST-") for report in reports if "<testcase" in report.read_text()}
    for report in reports:
        report.unlink()
    return classes


def with_br(folder: Path | None) -> dict[str, str]:
    """An environment whose PATH has the br in this folder, and no other."""
    others = [entry for entry in os.environ["PATH"].split(":") if not Path(entry, "br").exists()]
    return QUICK | {"PATH": ":".join([str(folder), *others] if folder else others)}
