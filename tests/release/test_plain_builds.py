"""After `br init`, real builds select where br is on the PATH, and run everything where it is not."""

import os
from unittest import mock

from builds import EVERY_CLASS, POSTAGE_USERS, edit_postage, gradle_demo, take_classes, tool, with_br
from harness import BR, BUILD, Case, Project
from test_maven import DEMO

INSTALLED, ABSENT = with_br(BUILD / "bin"), with_br(None)


class PlainBuild(Case):
    def build(self, project: Project, line: list[str], env: dict[str, str], classes: set[str], status: int = 0) -> str:
        done = project.run(*line, env=env)
        self.assertEqual((done.status, take_classes(project)), (status, classes), done)
        return done.out + done.err

    def check_selection(self, project: Project, line: list[str]) -> None:
        self.assertEqual(project.br("init").status, 0)
        self.assertNotIn("br:", self.build(project, line, ABSENT, EVERY_CLASS))
        self.assertFalse((project.root / ".blastradius").exists())
        self.assertEqual(self.build(project, line, INSTALLED, EVERY_CLASS).count("br: 8 tests: 8 run"), 1)

        edit_postage(project)
        self.assertEqual(self.build(project, line, INSTALLED, POSTAGE_USERS).count("br: 8 tests"), 1)
        self.assertEqual(project.task("report")["mode"], "SELECT")

        # The same index serves both ways of starting, and `task` insists on one report.
        edit_postage(project, b"> 4999", b">= 5000")
        self.assertEqual(self.build(project, [BR, *line], INSTALLED, POSTAGE_USERS).count("br: 8 tests"), 1)
        self.assertEqual(project.task("report")["mode"], "SELECT")

    def check_trouble(self, project: Project, line: list[str]) -> None:
        self.build(project, [BR, "--off", *line], INSTALLED, EVERY_CLASS)
        edit_postage(project, b">= 5000", b">= 0")
        self.build(project, line, INSTALLED, POSTAGE_USERS, status=1)
        self.assertGreater(project.task("report")["failed"], 0)

        edit_postage(project, b">= 0", b">= 5000")
        project.write(".blastradius.conf", "alwyas = *\n")
        self.assertIn("did you mean 'always'", self.build(project, line, INSTALLED, EVERY_CLASS))

    def test_maven(self) -> None:
        self.check_selection(Project(DEMO), ["mvn", "-B", "test"])

    def test_slow_maven_3_9(self) -> None:
        project, line = Project(DEMO), [tool("maven-3.9", "mvn"), "-B", "-T2", "test"]
        self.check_selection(project, line)
        self.check_trouble(project, line)

    def test_slow_maven_4(self) -> None:
        self.check_selection(Project(DEMO), [tool("maven-4", "mvn"), "-B", "test"])

    def test_slow_gradle_7(self) -> None:
        old_jdk = tool("jdk-17", "java").removesuffix("/bin/java")
        with mock.patch.dict(os.environ, JAVA_HOME=old_jdk):
            self.check_selection(gradle_demo(), [tool("gradle-7", "gradle"), "test"])

    def test_slow_gradle_9_with_daemon_and_configuration_cache(self) -> None:
        project = gradle_demo("settings.gradle.kts")
        # The daemon ends by itself soon after the last build.
        line = [tool("gradle-9", "gradle"), "--daemon", "-Dorg.gradle.daemon.idletimeout=10000"]
        line += ["--configuration-cache", "test"]
        self.check_selection(project, line)
        self.check_trouble(project, line)
