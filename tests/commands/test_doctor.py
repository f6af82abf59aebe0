"""`br doctor`: its checks, each made to fail, and its list of what keeps tests from being skipped."""

import re
import shutil

from harness import BUILD, CLASS_PATH, JDK, PRICE, Case, Done, Project, recorded, unrecorded


def section(done: Done, heading: str) -> str:
    (found,) = [part for part in done.out.split("\n\n") if part.startswith(heading)]
    return found


class Doctor(Case):
    def assert_finds(self, done: Done, status: int, *findings: str) -> None:
        self.assertEqual((done.status, done.err), (status, ""), done)
        for finding in findings:
            self.assertRegex(done.out, "(?m)^" + finding.replace(" ", " +"))

    def test_healthy_project_passes_and_is_left_alone(self) -> None:
        project = Project()
        project.write("pom.xml", "")
        done = project.br("doctor")
        self.assert_finds(done, 0, r"ok JDK \d", "ok agent .* loads", r"ok build Maven \d", "warn index there is none")
        self.assertEqual({path.name for path in project.root.iterdir()}, {".git", "pom.xml"})

    def test_each_fault_is_named(self) -> None:
        project = Project()
        project.write("build.gradle", "")
        project.write(".blastradius.conf", "\nalwyas = *\n")
        done = project.br("doctor", env={"JAVA_HOME": str(project.root), "PATH": str(project.root)})
        self.assert_finds(
            done, 1, "FAIL JDK .*JAVA_HOME", "FAIL build .*gradlew", "warn git ", r"FAIL settings .*:2: .*'always'"
        )

    def test_old_wrapper_is_read_and_not_run(self) -> None:
        project = Project()
        project.write("settings.gradle", "")
        project.write("gradlew", "#!/bin/sh\nexit 1\n").chmod(0o755)
        project.write("gradle/wrapper/gradle-wrapper.properties", "distributionUrl=x/gradle-6.9.4-bin.zip\r\n")
        self.assert_finds(project.br("doctor"), 0, r"warn build Gradle 6\.9\.4 is older")

    def test_broken_agent_is_found(self) -> None:
        project = Project()
        for folder in ("bin", "lib"):
            shutil.copytree(BUILD / folder, project.root / folder)
        agent = project.write("lib/libblastradius.so", "not a library")
        self.assert_finds(project.run("bin/br", "doctor"), 1, "FAIL agent .* does not load")
        agent.unlink()
        self.assert_finds(project.run("bin/br", "doctor"), 1, "FAIL agent .* install br again")

    def test_store_and_base_are_tried(self) -> None:
        project, store = recorded(), str(Project().root)
        git = "git init -qb main && git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty"
        self.assertEqual(project.run("sh", "-c", git).status, 0)
        self.assert_finds(project.br("doctor", "--store", store), 0, "warn store .* is empty", "ok git .*merge base")
        self.assertEqual(project.br("index", "push", "--store", store).status, 0)
        done = project.br("doctor", "--store", store, "--base", "gone")
        self.assert_finds(done, 0, "ok store .* holds 1 push", "warn git .* has no gone")
        self.assert_finds(project.br("doctor", "--store", "stock.txt"), 1, "FAIL store .*stock.txt")

    def test_damaged_index_is_found(self) -> None:
        project = recorded()
        project.index().write_bytes(b"damaged")
        self.assert_finds(project.br("doctor"), 0, r"warn index .*\.index: ")

    def test_costs_name_their_cause_a_test_and_a_remedy(self) -> None:
        classes = ("shop.ChildTest", "shop.InputTest", "shop.ShopTest")
        project = unrecorded(*classes)
        project.write(".blastradius.conf", "always = *#price\n")
        project.test(*classes)
        project.write("stock.txt", "stocked\n")
        project.test(*classes)
        done = project.br("doctor")
        self.assert_finds(done, 0, "ok index 5 tests in 1 task", "ok last run 3 of 5 tests ran")
        self.assertRegex(section(done, "Changes"), r"stock\.txt changed.*InputTest#file")
        self.assertRegex(section(done, "Tests that run every time"), rf"`always`.*{PRICE}\n +-> ")
        self.assertRegex(section(done, "Inputs"), r"(?s)stock\.txt.*InputTest#file.*`ignore`")
        opaque = section(done, "Opaque")
        self.assertRegex(opaque, r"program java.*ChildTest#startsJvm\n +-> .*`independent`")
        self.assertLessEqual(int(re.search(r"(\d+)%", opaque)[1]), 100)

    def test_scope_is_listed_with_its_methods(self) -> None:
        project = unrecorded("shop.TableTest")
        source = """package shop;
            public class TableTest {
                static class Table { static final String RATE = Postage.rate() + Price.currency(); }
                @org.junit.Test public void reads() { Table.RATE.length(); }
            }"""
        project.write("TableTest.java", source)
        compiled = project.run(str(JDK / "javac"), "-cp", CLASS_PATH, "-d", "classes", "TableTest.java")
        self.assertEqual((compiled.status, project.test("shop.TableTest").status), (0, 0))
        scopes = section(project.br("doctor"), "Scopes")
        self.assertRegex(scopes, r"100%  the initial value of shop\.TableTest\$Table\.RATE, with 3 methods")
