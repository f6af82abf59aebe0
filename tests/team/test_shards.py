"""Shards under the bare agent, where the JVM drops other shards' tests, and the merge of their indexes."""

import shutil

from fleet import CLASSES, EVERY_TEST, PART, SHARDS, TEST, Checkout, TeamCase, part, recorded, unrecorded
from harness import Done

WRITER = """package fleet;
public class AWriterTest {
    static String value;
    @org.junit.Test public void writes() { System.out.println("\\nran writes"); value = "set"; }
}"""
READER = """package fleet;
public class BReaderTest {
    @org.junit.Test public void reads() {
        System.out.println("\\nran reads");
        org.junit.Assert.assertNotNull(Part0.word(), AWriterTest.value);
    }
}"""


def copies(project: Checkout, count: int = SHARDS) -> list[Checkout]:
    return [Checkout(project.root) for _ in range(count)]


def run_shards(shards: list[Checkout], pin: str = "", **settings: object) -> list[Done]:
    return [shard.check(shard=f"{n}/{len(shards)}{pin}", **settings) for n, shard in enumerate(shards, 1)]


class Shards(TeamCase):
    def merged(self, project: Checkout, shards: list[Checkout]) -> Checkout:
        self.succeed(project.br("index", "merge", *(str(shard.root / ".blastradius") for shard in shards)))
        return project

    def test_first_run_is_split_and_the_merge_selects_nothing(self) -> None:
        shards = copies(unrecorded())
        runs = run_shards(shards)
        self.assert_each_ran_once(runs, EVERY_TEST)
        self.assertEqual([len(done.ran) for done in runs], [4] * SHARDS)
        self.assertEqual(shards[0].task("report")["total"], 4)
        self.assertEqual(shards[0].selected(), EVERY_TEST - runs[0].ran)
        merged = self.merged(unrecorded(), shards)
        self.assertEqual(merged.selected(), set())
        merged.edit(3)
        self.assert_ran(merged.check(), part(3))

    def test_different_indexes_and_a_new_class(self) -> None:
        project = recorded()
        stale = Checkout(project.root)
        for n in CLASSES:
            project.edit(n)
        project.compile(Part8=PART.format(n=8), C8Test=TEST.format(n=8, annotation="org.junit.Test", millis=0))
        shards = copies(project)
        shutil.rmtree(shards[1].root / ".blastradius")
        for n in CLASSES:
            shards[2].edit(n, "2")
        self.succeed(shards[2].check())
        for n in CLASSES:
            shards[2].edit(n)
        next(shards[3].root.glob(".blastradius/index/*.index")).write_text("damaged")
        must_run = [shard.selected("--shard", f"{n}/4") for n, shard in enumerate(shards, 1)]
        runs = run_shards(shards)
        ran = set().union(*(done.ran for done in runs))
        self.assert_each_ran_once(runs, ran)
        self.assertEqual((runs[0].ran, runs[2].ran), (must_run[0], must_run[2]))
        self.assertLessEqual(part(*CLASSES, 8), ran)
        self.assertEqual(self.merged(project, [stale, *shards]).selected(), set())

    def test_shard_with_nothing_to_run_is_green(self) -> None:
        project = recorded()
        project.edit(6)
        self.assert_each_ran_once(run_shards(copies(project, 2)), part(6))

    def test_failure_survives_the_merge_until_a_pass(self) -> None:
        project = recorded()
        shards = copies(project, 2)
        for shard in shards:
            shard.write("gremlin4", "")
        self.assertEqual(sorted(done.status for done in run_shards(shards, all=True)), [0, 1])
        for order in (shards, shards[::-1]):
            self.assertEqual(self.merged(Checkout(project.root), order).selected(), part(4))
        self.assert_ran(self.merged(project, shards).check(), part(4))
        self.assertEqual(self.merged(project, shards).selected(), set())

    def test_merge_does_not_select_a_failed_test_that_is_gone(self) -> None:
        old, new = recorded(), unrecorded()
        old.edit(4, "X")
        self.assert_ran(old.check(), part(4), status=1)
        (new.root / "classes/fleet/C4Test.class").unlink()
        self.succeed(new.check())
        self.assertEqual(self.merged(new, [old]).selected(), set())

    def test_merge_rests_no_claim_on_code_that_it_did_not_run(self) -> None:
        old, new = recorded(), unrecorded()
        new.edit(2, "X")
        new.edit(3, "X")
        self.assertEqual(new.run(*new.command()[: -len(CLASSES)], "fleet.C2Test").status, 1)
        self.succeed(new.br("index", "merge", str(old.root)), says="other code")
        self.assertLessEqual(part(2, 3), new.selected())

    def test_shared_index_balances_the_selected_tests_by_time(self) -> None:
        project = unrecorded()
        millis = {n: 20 * (n + 1) for n in CLASSES}
        project.compile(
            **{f"C{n}Test": TEST.format(n=n, annotation="org.junit.Test", millis=millis[n]) for n in CLASSES}
        )
        self.succeed(project.check())
        # Each test weighs a microsecond more than it took.
        time = {test: project.task("select", test)["skipped_us"] + 1 for test in part(*CLASSES)}
        for n in CLASSES:
            project.edit(n)
        pin = self.succeed(project.br("index", "id")).out.strip()
        runs = run_shards(copies(project), f"@{pin}")
        self.assert_each_ran_once(runs, part(*CLASSES))
        # The same times, dealt out longest first. A busy machine changes the times, but not what must follow from them.
        loads = [0] * SHARDS
        for micros in sorted(time.values(), reverse=True):
            loads[loads.index(min(loads))] += micros
        self.assertEqual(sorted(sum(map(time.get, done.ran)) for done in runs), sorted(loads))
        self.assert_ran(project.check(shard="1/4@another"), part(*CLASSES), says="every shard's tests")

    def test_companion_in_another_class_runs_with_its_test(self) -> None:
        project = unrecorded()
        project.compile(AWriterTest=WRITER, BReaderTest=READER)
        self.succeed(project.check())
        project.edit(0)
        pin = self.succeed(project.br("index", "id")).out.strip()
        for suffix in ("", f"@{pin}"):
            with self.subTest(suffix):
                runs = run_shards(copies(project, 2), suffix)
                self.assert_each_ran_once(runs, part(0) | {"writes", "reads"})

    def test_bad_usage(self) -> None:
        project = unrecorded()
        for shard in ("0/4", "5/4", "2", "a/b", "1/0", "1/2/3"):
            self.assert_refused(project.br("--shard", shard, "mvn"), "I/N", shard)
        self.assert_refused(project.br("index", "merge"), "folders")
        self.assert_refused(project.br("index", "merge", "nowhere"), "nowhere")
        self.assert_refused(project.br("index", "push"), "--store")
        self.assert_refused(project.br("--push", "mvn"), "--store")
        self.assert_refused(project.br("--store", "ftp://host/x", "mvn"), "s3://")
