"""One history is replayed once; the later tests find its builds kept."""

import shlex
import signal
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import BR, BUILD, Case, Done, Project, finish
from history import PRICE_SOURCE, History

FORGETFUL = str(BUILD / "tests" / "forgetful" / "bin" / "br")
TESTS = 8
# Commits by their place.
BASE, HARMLESS, UNBUILT, BAD = range(4)


@dataclass
class Replayed:
    history: History
    commits: list[str]
    contents: dict
    interrupted: Done
    done: Done
    result: dict

    def up_to(self, commit: int) -> str:
        return f"{self.commits[BASE]}..{self.commits[commit]}"


def interrupt(history: History) -> Done:
    """Once the third build has started."""
    process = history.start(*history.line("HEAD~3"), env=history.env)
    next(line for line in process.stderr if "[2/3]" in line)
    while history.maven_runs() < UNBUILT + 1 and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGTERM)
    return finish(process)


@cache
def replayed() -> Replayed:
    history = History()
    history.write(".blastradius.conf", "store = ../store\npush = true\n")
    history.env |= {"BR_STORE": str(history.outside / "store"), "BR_PUSH": "true"}
    commits = [history.commit("Base")]
    history.replace(PRICE_SOURCE, b"net + net / 5", b"net * 6 / 5")
    commits.append(history.commit("Harmless"))
    history.replace(PRICE_SOURCE, b"net * 6 / 5", b"net *")
    commits.append(history.commit("Does not compile"))
    history.replace(PRICE_SOURCE, b"net *", b"net * 2")
    history.write("stock.txt", "empty")
    history.write("shaky", "")
    commits.append(history.commit("Breaks two tests, and shakes one"))
    # An uncommitted setting that hides an input is the cause of the miss.
    history.write(".blastradius.conf", "ignore = stock.txt\n")
    contents = history.contents()
    interrupted = interrupt(history)
    return Replayed(history, commits, contents, interrupted, *history.replay("HEAD~3..HEAD"))


def listed(result: dict, key: str) -> list[tuple[str, list[str]]]:
    return [(entry["commit"], entry.get("tests", [])) for entry in result[key]]


class Commits(Case):
    def test_counts(self) -> None:
        result = replayed().result
        counts = {key: result[key] for key in ("pairs", "executions", "selected", "new_failures", "killers")}
        self.assertEqual(counts, {"pairs": 2, "executions": 2 * TESTS, "selected": 3, "new_failures": 2, "killers": 0})
        selected = {name: part["selected"] for name, part in result["compared"].items()}
        self.assertEqual(selected, {"shared": 3, "wide": 3, "off": 3, "class-level": 6})
        self.assertEqual([(rule["name"], rule["selected"]) for rule in result["rules"]], [("code", 2), ("input", 1)])
        self.assertEqual(result["inputs"][0]["name"], "shop.Price.gross changed (code)")
        self.assertLess(0, result["selected_us"])
        self.assertLess(result["selected_us"], result["test_us"])
        self.assertEqual(result["runs_by_build"], 0)

    def test_a_miss_is_kept_apart_from_flaky_tests_and_broken_builds(self) -> None:
        r = replayed()
        self.assertEqual((r.done.status, r.result["would_miss"]), (1, 1))
        self.assertEqual(listed(r.result, "misses"), [(r.commits[BAD], ["shop.FileTest#stock"])])
        self.assertEqual(listed(r.result, "flaky"), [(r.commits[BAD], ["shop.FileTest#shaky"])])
        self.assertEqual(listed(r.result, "unbuilt"), [(r.commits[UNBUILT], [])])

    def test_the_command_of_a_miss_reproduces_it(self) -> None:
        r = replayed()
        command = r.result["misses"][0]["reproduce"]
        done = r.history.run(BR, *shlex.split(command)[1:], env=r.history.env)
        self.assertEqual(done.status, 1, done)
        self.assertIn("    shop.FileTest#stock\n    reproduce: br replay", done.out)
        there = Project()
        there.root = r.history.folder / "checkout"
        self.assertEqual(there.selected(), {"shop.PriceTest#gross", "shop.FileTest#shaky"})

    def test_it_resumes_without_building_again(self) -> None:
        r = replayed()
        self.assertEqual(r.interrupted.status, -signal.SIGTERM)
        self.assertIn("the same command resumes", r.interrupted.err)
        self.assertIn(" left)", r.done.err)
        runs = r.history.maven_runs()
        done, result = r.history.replay(r.up_to(HARMLESS))
        self.assertEqual((done.status, result["selected"], r.history.maven_runs()), (0, 1, runs))

    def test_other_settings_and_fresh_indexes_reuse_the_builds(self) -> None:
        r = replayed()
        runs = r.history.maven_runs()
        done, result = r.history.replay("--fresh", "--always", "RatesTest", r.up_to(HARMLESS))
        self.assertEqual((done.status, result["selected"], r.history.maven_runs()), (0, 5, runs))

    def test_the_users_project_is_untouched(self) -> None:
        r = replayed()
        self.assertEqual(r.history.contents(), r.contents)
        self.assertEqual(r.history.git("-C", str(r.history.folder / "checkout"), "remote"), "")

    def test_no_store_is_written(self) -> None:
        history = replayed().history
        self.assertEqual(list(history.outside.rglob("store")), [])


class Mutants(Case):
    def test_each_aim_takes_its_turn(self) -> None:
        r = replayed()
        done, result = r.history.replay("--mutants", "3", r.up_to(HARMLESS))
        self.assertEqual(done.status, 0, done)
        self.assertEqual([run["aim"] for run in result["mutant_runs"]], ["changed", "state", "random"])
        self.assertIn("shop.Price.gross(I)I@", result["mutant_runs"][0]["mutant"])
        self.assertLess(0, result["killers"])
        self.assertEqual(result["killers_selected"], result["killers"])

    def test_an_endless_mutant_times_out(self) -> None:
        r = replayed()
        # `amount > 0` becomes `amount >= 0`.
        done, result = r.history.replay("--timeout=5", "--mutant=shop.Price.digits(I)I@3:boundary", r.up_to(HARMLESS))
        self.assertEqual(done.status, 0, done)
        self.assertLess(0, result["killers_selected"])

    def test_a_br_without_its_state_rules_is_caught(self) -> None:
        r = replayed()
        arguments = ("--mutant", "shop.Parser.percent(Ljava/lang/String;)I@11:return", r.up_to(HARMLESS))
        done, result = r.history.replay(*arguments)
        self.assertEqual((done.status, result["killers"], result["killers_selected"]), (0, 2, 2))
        done, result = r.history.replay(*arguments, br=FORGETFUL)
        self.assertEqual((done.status, result["killers"], result["killers_selected"]), (1, 2, 0))
        self.assertEqual(sorted(result["misses"][0]["tests"]), ["shop.RatesTest#tax", "shop.RatesTest#taxAgain"])
        self.assertIn(arguments[1], shlex.split(result["misses"][0]["reproduce"]))

    def test_a_killer_that_fails_only_on_an_earlier_tests_cache_counts(self) -> None:
        r = replayed()
        arguments = ("--mutant", "shop.Parser.cents(Ljava/lang/String;)I@6:arithmetic", r.up_to(HARMLESS))
        done, result = r.history.replay(*arguments, br=FORGETFUL)
        self.assertEqual((done.status, result["killers"], result["killers_selected"]), (1, 2, 1))


class Usage(Case):
    def test_bad_usage_is_refused_before_anything_is_written(self) -> None:
        history = History()
        history.commit("Base")
        history.commit("Next")
        build = ("--", "mvn", "test")
        for arguments, cause in (
            (("HEAD~1",), "name a range and a build"),
            (build, "name one range"),
            (("HEAD~1", "HEAD", *build), "name one range"),
            (("nowhere..HEAD", *build), "no commit is named nowhere"),
            (("HEAD~1...HEAD", *build), "two dots"),
            (("HEAD..HEAD~1", *build), "holds no commit"),
            (("--mutants", "-1", "HEAD~1", *build), "whole number"),
            (("HEAD~1", "--mutants", *build), "needs a value"),
            (("--mutate", "Price", "HEAD~1", *build), "needs --mutants"),
            (("--format", "xml", "HEAD~1", *build), "text or json"),
            (("--all", "HEAD~1", *build), "no selection"),
            (("HEAD~1", "--", "make"), "neither Maven nor Gradle"),
            (("HEAD~1", "--", "mvn", "clean", "deploy"), "publish old commits"),
            (("HEAD~1", "--", "mvn", "-f", str(history.root / "pom.xml"), "test"), "your own checkout"),
            (("--dir", "target/replay", "HEAD~1", *build), "overlaps the project"),
            (("--dir", str(history.outside), "HEAD~1", *build), "holds other files"),
        ):
            with self.subTest(arguments):
                self.assert_refused(history.br("replay", *arguments, env={"HOME": str(history.folder)}), cause)
        self.assertEqual(list(history.outside.iterdir()), [history.maven])
        self.assert_refused(Project().br("replay", "HEAD~1", *build), "needs a git repository")

    def test_a_range_that_never_builds_could_not_be_run(self) -> None:
        history = History()
        history.commit("Base")
        history.commit("Next")
        history.maven.write_text('#!/bin/sh\necho "[$BR_EXPLAIN$GIT_INDEX_FILE]"\nexit 3\n')
        history.env |= {"BR_EXPLAIN": "true", "GIT_INDEX_FILE": str(history.root / ".git" / "index")}
        done, result = history.replay("HEAD~1")
        self.assertEqual((done.status, result["pairs"], len(result["unbuilt"])), (2, 0, 2))
        log = Path(result["unbuilt"][0]["reason"].split("; see ")[1])
        self.assertIn("[]\n", log.read_text())
