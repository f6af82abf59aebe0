"""`br test` with tests that kill, stall or flood their fork. One Maven build describes the task for all of them."""

import json
import shutil
import signal
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from harness import BR, PATIENCE, SCRATCH, Case, Done, Project, finish
from test_maven import DEMO, MAVEN, QUICK

CACHE = {"XDG_CACHE_HOME": str(Path(SCRATCH.name) / "cache")}
METHODS = {"exits", "fillsMemory", "floods", "hangs", "isOnItsOwn", "needsToken", "writesOddText"}


@cache
def built() -> Project:
    project = Project(DEMO)
    shutil.copy(Path(__file__).parent / "forks" / "ForkTest.java", project.root / "src/test/java/shop")
    secrets = ["-Dshop.token=quince", "-Dshop.db=jdbc:h2:mem;PASSWORD=quince", "-Dshop.url=ftp://me:quince@shop.test/"]
    done = project.br(*MAVEN, "-Dmaven.compiler.release=11", "-DargLine=-Xmx64m", *secrets, env=QUICK | CACHE)
    assert done.status == 0, done
    return project


def br_test(*arguments: str) -> tuple[Done, dict[str, str]]:
    """Also gives the outcome of each test that ran."""
    done = built().br("test", "--format", "json", *arguments, env=CACHE)
    (task,) = json.loads(done.out)["tasks"]
    return done, {test["id"].removeprefix("shop.ForkTest#"): test["outcome"] for test in task["tests"] if test["run"]}


def failed(outcomes: dict[str, str]) -> set[str]:
    return {test for test, outcome in outcomes.items() if outcome == "failed"}


def wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(pid: str) -> bool:
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


class Runner(Case):
    def test_each_death_is_its_tests_and_the_rest_run(self) -> None:
        done, outcomes = br_test("--all", "--forks", "2", "-Dtrouble=exits fills floods")
        self.assertEqual((done.status, failed(outcomes)), (1, {"exits", "fillsMemory", "floods"}), done.err)
        self.assertLess(METHODS | {"shop.PostageTest#chargesSmallOrders"}, set(outcomes))
        for words in ("exited with status 0", "OutOfMemoryError", "flooded its output"):
            self.assertIn(words, done.err)
        self.assertLessEqual({"exits", "fillsMemory", "floods"}, set(br_test()[1]))

    def test_a_hung_test_times_out(self) -> None:
        done, outcomes = br_test("ForkTest", "--off", "--timeout", "15", "-Dtrouble=hangs")
        self.assertEqual((done.status, set(outcomes), failed(outcomes)), (1, METHODS, {"hangs"}), done.err)
        self.assertIn("timed out after 15 s", done.err)

    def test_death_in_a_tear_down_is_its_classs(self) -> None:
        done, outcomes = br_test("ForkTest", "--off", "-Dtrouble=tear-down")
        self.assertEqual((done.status, failed(outcomes)), (1, {"shop.ForkTest"}), done.err)

    def test_fail_fast_stops_and_claims_nothing_for_the_rest(self) -> None:
        done, outcomes = br_test("ForkTest#needsToken", "ForkTest#writesOddText", "--fail-fast", "-Dtrouble=token odd")
        self.assertEqual(done.status, 1)
        self.assertEqual(done.err.count("FAIL "), 1, done.err)
        self.assertEqual(outcomes["needsToken"], "failed")
        self.assertIn("needsToken", br_test()[1])

    def test_ctrl_c_leaves_no_process(self) -> None:
        pids = built().root / "target" / "pids"
        pids.unlink(missing_ok=True)
        process = built().start("env", "--default-signal", BR, "test", "ForkTest#hangs", "-Dtrouble=hangs", env=CACHE)
        wait_for(lambda: pids.exists() and pids.read_text().endswith("\n"))
        self.assertEqual([is_alive(pid) for pid in pids.read_text().split()], [True, True])
        process.send_signal(signal.SIGINT)
        self.assertEqual(finish(process).status, -signal.SIGINT)
        wait_for(lambda: not any(map(is_alive, pids.read_text().split())))

    def test_text_stays_text(self) -> None:
        done, _ = br_test("ForkTest#writesOddText", "--off", "-Dtrouble=odd")
        self.assertNotIn("\x1b", done.err)
        report = ElementTree.parse(built().root / "target/surefire-reports/TEST-shop.ForkTest.xml")
        self.assertEqual(report.find("*/failure").get("message"), ']]></failure> & "?[2J\\0 \U0001f600')
        self.assertEqual(report.findtext("*/system-out"), "hi??\n")

    def test_a_credential_is_not_kept(self) -> None:
        done, outcomes = br_test("ForkTest#needsToken", "--off", "-Dtrouble=token")
        self.assertEqual(outcomes, {"needsToken": "failed"})
        self.assertIn("-Dshop.token=", done.err)
        self.assertEqual(br_test("ForkTest#needsToken", "--off", "-Dtrouble=token", "-Dshop.token=quince")[0].status, 0)
        (launch,) = Path(CACHE["XDG_CACHE_HOME"]).glob("blastradius/launches/*")
        self.assertNotIn(b"quince", launch.read_bytes())
        self.assertEqual(launch.parent.stat().st_mode & 0o077, 0)

    def test_watch_runs_what_a_changed_class_affects(self) -> None:
        br_test()
        path = built().root / "target/classes/shop/Postage.class"
        sound = path.read_bytes()
        self.addCleanup(path.write_bytes, sound)
        process = built().start(BR, "test", "--watch", env=CACHE)
        self.addCleanup(finish, process)
        self.addCleanup(process.terminate)

        def summary() -> str:
            return "".join(iter(process.stderr.readline, "br: watching for changed class files; Ctrl-C ends it\n"))

        self.assertIn(": 0 run", summary())
        built().replace("target/classes/shop/Postage.class", b"\x11\x13\x88", b"\x11\x13\x87")
        self.assertIn("shop.Postage.forOrderOf changed", summary())

    def test_refusals(self) -> None:
        self.assert_refused(Project().br("test"), "no build has run")
        self.assert_refused(built().br("test", "NoSuchTest", env=CACHE), "NoSuchTest")
        self.assert_refused(built().br("test", "--forks", "many", env=CACHE), "whole number")
        self.assert_refused(built().br("test", env={"XDG_CACHE_HOME": SCRATCH.name}), "run the build once")
