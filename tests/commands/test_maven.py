"""What needs a real build: sources for the preview, and a Surefire to read our filter."""

import re
from pathlib import Path

from harness import Case, Project

DEMO = Path(__file__).parents[2] / "testdata" / "demo"
MAVEN = ("mvn", "-B", "-q", "test")
QUICK = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
FURTHER_ROOT = b"""<executions><execution><id>further</id><goals><goal>compile</goal></goals><configuration>
<compileSourceRoots><root>src/main/further</root></compileSourceRoots>
<useIncrementalCompilation>false</useIncrementalCompilation></configuration></execution></executions>"""


def take_reports(project: Project) -> set[str]:
    """The tests in Surefire's reports, which it then removes."""
    tests = set()
    for report in project.root.glob("target/surefire-reports/TEST-*.xml"):
        found = re.findall(r'<testcase name="(\w+)[^"]*" classname="([^"]+)"', report.read_text())
        tests |= {f"{cls}#{method}" for method, cls in found}
        report.unlink()
    return tests


class Maven(Case):
    def test_preview_then_filter(self) -> None:
        project = Project(DEMO)
        done = project.br(*MAVEN, "-Dshop.key=quince", env=QUICK | {"SHOP_KEY": "quince"})
        self.assertEqual(done.status, 0, done)
        every_test = take_reports(project)
        self.assertEqual({test["id"] for test in project.task("report")["tests"]}, every_test)
        self.assertEqual(project.selected(), set())
        for path in (project.root / ".blastradius").rglob("*"):
            self.assertFalse(path.is_file() and b"quince" in path.read_bytes(), path)

        project.replace("src/main/java/shop/Postage.java", b">= 5000", b"> 4999")
        preview = project.selected()
        self.assertLess({"shop.PostageTest#chargesSmallOrders"}, preview)
        self.assertLess(preview, every_test)
        self.assertIn("Postage.java", project.task("select")["warnings"][0])
        self.assertEqual(project.selected("--format", "surefire"), {"*"})

        self.assertEqual(project.run(*MAVEN[:-1], "compile", env=QUICK).status, 0)
        selected = project.selected()
        self.assertLess({"shop.PostageTest#chargesSmallOrders"}, selected)
        self.assertLessEqual(selected, preview)
        (pattern,) = project.selected("--format", "surefire")
        self.assertEqual(project.run(*MAVEN, f"-Dtest={pattern}", env=QUICK).status, 0)
        self.assertEqual(take_reports(project), selected)

    def test_sources_that_only_the_compiler_knows(self) -> None:
        project = Project(DEMO)
        project.replace("pom.xml", b"<version>3.16.0</version>", b"<version>3.13.0</version>" + FURTHER_ROOT)
        further = project.write("src/main/further/shop/Coupon.java", "package shop; class Coupon {}")
        self.assertEqual(project.br(*MAVEN, env=QUICK).status, 0)
        package = project.root / "src/main/java/shop"

        package.touch()  # as an editor does that saves by renaming
        self.assert_ran(project.br("test"), set())
        further.touch()
        self.assert_refused(project.br("test"), "further/shop/Coupon.java is newer")

        further.unlink()
        package.touch()
        self.assert_refused(project.br("test"), "src/main/java/shop is newer")
        (project.root / "target/classes/shop/Coupon.class").touch()  # as a generator does
        self.assert_ran(project.br("test"), set())
