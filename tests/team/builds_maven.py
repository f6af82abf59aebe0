"""Stores and shards under real builds, where whole classes are left out and one push ends the build."""

from pathlib import Path

from fleet import CLASSES, EVERY_TEST, PART, PATIENT, TEST, Checkout, TeamCase, part, scratch_folder
from harness import Done
from servers import BUCKET, KEY, SECRET, minio

POM = (Path(__file__).parents[2] / "testdata" / "demo" / "pom.xml").read_text()
JUPITER = ("org.junit.jupiter", "junit-jupiter", "6.1.3", "org.junit.jupiter.api.Test")
TESTNG = ("org.testng", "testng", "7.13.0", "org.testng.annotations.Test")
QUICK = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}

SUITE_SET_UP = """package fleet;
public class SetUpTest {
    @org.testng.annotations.BeforeSuite public void start() { System.setProperty("started", "yes"); }
    @org.testng.annotations.DataProvider Object[][] rows() { return new Object[][] {{1, new String[0]}}; }
    @org.testng.annotations.Test(dataProvider = "rows")
    public void row(int n, String[] s) { System.out.println("ran row"); }
}"""
NESTED = """package fleet;
import org.junit.jupiter.params.*;
class OuterTest {
    @org.junit.jupiter.api.Nested class Inner {
        static Object[][] rows() { return new Object[][] {{1, new String[0], new int[0]}}; }
        @ParameterizedTest @org.junit.jupiter.params.provider.MethodSource("rows")
        void row(int n, String[] s, int[] i) { System.out.println("ran row"); }
    }
}"""


def maven_project(framework: tuple[str, ...], **more_tests: str) -> Checkout:
    project, pom = Checkout(), POM
    for old, new in zip(JUPITER[:3], framework, strict=False):
        pom = pom.replace(f">{old}<", f">{new}<")
    project.write("pom.xml", pom)
    project.write(".gitignore", "target/\n")
    for n in CLASSES:
        project.write(f"src/main/java/fleet/Part{n}.java", PART.format(n=n))
        project.write(f"src/test/java/fleet/C{n}Test.java", TEST.format(n=n, annotation=framework[3], millis=0))
    for name, source in more_tests.items():
        project.write(f"src/test/java/fleet/{name}.java", source)
    project.git("init", "-q", "-b", "main")
    project.commit()
    return project


def build(project: Checkout, *options: str, maven: tuple[str, ...] = (), env: dict[str, str] | None = None) -> Done:
    return project.br(*options, "mvn", "-B", "-q", "test", "-DfailIfNoTests", *maven, env=QUICK | (env or {}))


def edit(project: Checkout, number: int) -> None:
    project.replace(f"src/main/java/fleet/Part{number}.java", b"version 0", b"version 1")


class Maven(TeamCase):
    def run_shards(self, project: Checkout, count: int, maven: tuple[str, ...] = ()) -> list[Done]:
        """Merges their indexes into the project's."""
        shards = [Checkout(project.root) for _ in range(count)]
        runs = [build(shard, f"--shard={n}/{count}", maven=maven) for n, shard in enumerate(shards, 1)]
        self.succeed(project.br("index", "merge", *(str(shard.root) for shard in shards)))
        return runs

    def test_bucket_serves_a_shallow_clone_with_another_home_and_repository(self) -> None:
        store = ("--store", f"s3://{BUCKET}/maven{PATIENT}", "--store-endpoint", minio())
        keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
        main = maven_project(JUPITER)
        self.assert_ran(build(main, *store, "--push", env=keys), EVERY_TEST, says="for commit")
        main.git("switch", "-qc", "change")
        edit(main, 1)
        main.commit()
        clone, home = main.clone("--depth=1"), scratch_folder()
        # The new repository fills from the old one.
        old = (Path.home() / ".m2" / "repository").as_uri()
        mirror = f"<mirror><id>old</id><mirrorOf>*</mirrorOf><url>{old}</url></mirror>"
        (home / "settings.xml").write_text(f"<settings><mirrors>{mirror}</mirrors></settings>")
        maven = (f"-Dmaven.repo.local={home}/jars", "-s", f"{home}/settings.xml")
        done = build(clone, *store, maven=maven, env=keys | {"HOME": str(home)})
        self.assert_ran(done, part(1))
        self.assertTrue(any(home.glob("jars/org/junit/jupiter/junit-jupiter-api/*/*.jar")))

    def test_four_shards_then_a_change(self) -> None:
        project = maven_project(JUPITER, OuterTest=NESTED)
        self.assert_each_ran_once(self.run_shards(project, 4), EVERY_TEST | {"row"})
        self.assert_ran(build(project), set())
        edit(project, 5)
        self.assert_each_ran_once(self.run_shards(project, 2), part(5))
        self.assertEqual(project.run("mvn", "-B", "-q", "compile", env=QUICK).status, 0)
        self.assertEqual(project.selected(), set())

    def test_runner_splits_too(self) -> None:
        project, env = maven_project(JUPITER), {"XDG_CACHE_HOME": str(scratch_folder())}
        self.succeed(build(project, env=env))
        runs = [project.br("test", "--all", f"--shard={n}/2", env=env) for n in (1, 2)]
        self.assertEqual([done.status for done in runs], [0, 0], runs)
        self.assertTrue(all("8 tests: 8 run" in done.err for done in runs), runs)
        self.assertEqual(project.selected(), set())

    def test_named_tests_are_split_inside_the_jvm(self) -> None:
        runs = self.run_shards(maven_project(JUPITER, OuterTest=NESTED), 2, ("-Dtest=*Test",))
        self.assert_each_ran_once(runs, EVERY_TEST | {"row"})

    def test_testng_is_split_inside_the_jvm(self) -> None:
        project = maven_project(TESTNG, SetUpTest=SUITE_SET_UP)
        runs = self.run_shards(project, 2)
        self.assert_each_ran_once(runs, EVERY_TEST | {"row"})
        self.assertTrue(all(done.ran for done in runs))
        self.assert_ran(build(project), set())

    def test_testng_groups_keep_a_task_in_one_shard(self) -> None:
        project = maven_project(TESTNG)
        # Later versions look at each class alone, and so fail such a build by themselves.
        project.replace("pom.xml", b">3.7.0<", b">3.5.6<")
        project.replace(
            "src/test/java/fleet/C0Test.java", b"Test public void part", b'Test(groups="g") public void part'
        )
        needs = b'Test(dependsOnGroups="g") public void part'
        project.replace("src/test/java/fleet/C1Test.java", b"Test public void part", needs)
        runs = self.run_shards(project, 2)
        self.assert_each_ran_once(runs, EVERY_TEST)
        self.assertIn("one shard runs all", runs[0].err)
