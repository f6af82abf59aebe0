"""br select, br report and br index show, after runs under the bare agent."""

from harness import CONSOLE, EVERY_TEST, FILE, POSTAGE, PRICE, Case, Done, Project, first_run, recorded, unrecorded


class Select(Case):
    def test_copy_at_another_path_selects_nothing(self) -> None:
        project = recorded()
        for form in ("text", "surefire", "gradle"):
            self.assertEqual(project.selected("--format", form), set())
        self.assert_ran(project.test(), set(), says="0 run, 4 skipped")

    def test_each_format_names_the_affected_tests(self) -> None:
        project = recorded()
        project.edit_postage()
        project.write("stock.txt", "stocked ")
        self.assertEqual(project.selected(), {POSTAGE, FILE})
        self.assertCountEqual(project.br("select", "--format=surefire").out.strip().split(","), [POSTAGE, FILE])
        self.assertCountEqual(
            project.br("select", "--format", "gradle").out.split(),
            ["--tests=shop.ShopTest.postage", "--tests=shop.InputTest.file"],
        )
        task = project.task("select")
        self.assertEqual((task["mode"], task["total"], task["selected"]), ("SELECT", 4, 2))
        self.assertEqual({t["id"]: t["run"] for t in task["tests"]}, {t: t in (POSTAGE, FILE) for t in EVERY_TEST})

    def test_select_leaves_the_index_alone(self) -> None:
        project = recorded()
        project.edit_postage()
        before = project.index().read_bytes()
        self.assertEqual([project.selected(), project.selected()], [{POSTAGE}, {POSTAGE}])
        self.assertEqual(project.index().read_bytes(), before)

    def test_explain_says_why_a_test_runs_or_is_skipped(self) -> None:
        project = recorded()
        project.edit_postage()
        self.assertRegex(project.br("select", "--explain").out, rf"\ARUN +{POSTAGE} .*Postage.rate.*changed.*\n\Z")
        self.assertRegex(
            project.br("select", "--explain", "ShopTest#price").out, rf"\ASKIP +{PRICE} .*passed at \d{{4}}-.*\n\Z"
        )

    def test_unknown_test_is_refused(self) -> None:
        done = recorded().br("select", "NoSuchTest")
        self.assertEqual((done.status, done.out), (2, ""))
        self.assertIn("NoSuchTest", done.err)

    def test_filters_select_everything_before_the_first_run(self) -> None:
        project = unrecorded()
        self.assertEqual(project.selected("--format", "surefire"), {"*"})
        self.assertEqual(project.selected("--format", "gradle"), {"--tests=*"})


class Report(Case):
    def test_first_run_tracks(self) -> None:
        project, done = first_run()
        self.assertIn("TRACK", done.err)
        task = project.task("report")
        self.assertEqual((task["mode"], task["total"], task["selected"]), ("TRACK", 4, 4))

    def test_counts_add_up_and_match_what_ran(self) -> None:
        project = recorded()
        project.edit_postage(breaks=True)
        project.write("stock.txt", "stocked ")
        self.assert_ran(project.test(), {POSTAGE, FILE}, status=1, says="br --all")
        task = project.task("report")
        self.assertEqual((task["total"], task["selected"], task["failed"]), (4, 2, 1))
        self.assertCountEqual([test["id"] for test in task["tests"]], EVERY_TEST)
        outcomes = {test["id"]: test["outcome"] for test in task["tests"] if test["run"]}
        self.assertEqual(outcomes, {POSTAGE: "failed", FILE: "passed"})
        text = project.br("report").out
        self.assertIn("4 tests: 2 run (1 failed), 2 skipped", text)
        self.assertRegex(text, rf"FAIL +{POSTAGE} .*Postage.rate")
        self.assertRegex(text, rf"RUN +{FILE} .*stock.txt")
        self.assertNotIn(PRICE, text)
        self.assertRegex(project.br("report", "--explain").out, rf"SKIP +{PRICE}")

    def test_absent_or_damaged_report_is_refused(self) -> None:
        self.assert_refused(unrecorded().br("report"), "no build")
        project = recorded()
        (report,) = project.root.glob(".blastradius/**/report.json")
        report.write_bytes(report.read_bytes()[:40])
        self.assert_refused(project.br("report"), "damaged")


class IndexShow(Case):
    def test_lists_claims_and_tombstones(self) -> None:
        project = recorded()
        project.edit_postage(breaks=True)
        self.assert_ran(project.test(), {POSTAGE}, status=1)
        shown = project.br("index", "show").out
        self.assertIn("3 claims\t1 tombstones", shown)
        self.assertIn(f"{POSTAGE}\ttombstone", shown)
        self.assertIn(f"{PRICE}\tclaim", shown)

    def test_lists_the_inputs_of_a_named_test(self) -> None:
        project = recorded()
        shown = project.br("index", "show", PRICE).out
        self.assertIn("shop/Price.currency", shown)
        self.assertNotIn("shop/Postage.rate", shown)
        everything = project.br("index", "show", "--all").out
        self.assertIn("shop/Postage.rate", everything)
        self.assertNotIn(str(first_run()[0].root), everything)


class AllAndOff(Case):
    def test_all_runs_everything_and_finds_no_miss(self) -> None:
        self.assert_ran(recorded().test(env={"BR_ALL": "true"}), EVERY_TEST, says="would have skipped no failure")

    def audited(self, typed: str) -> tuple[Project, Done]:
        project = unrecorded("shop.ConsoleTest")
        self.assert_ran(project.test("shop.ConsoleTest"), {CONSOLE})
        return project, project.test("shop.ConsoleTest", env={"BR_ALL": "true"}, stdin=typed)

    def test_audit_names_a_miss(self) -> None:
        project, done = self.audited("dollar")
        self.assert_ran(done, {CONSOLE}, status=1, says=f"would have skipped the failing {CONSOLE}")
        self.assertEqual(project.task("report")["would_miss"], [CONSOLE])
        self.assertRegex(done.err, rf"{CONSOLE} was not known to use .*Price.currency")

    def test_audit_names_an_input_that_was_not_known(self) -> None:
        _, done = self.audited("euro")
        self.assert_ran(done, {CONSOLE})
        self.assertRegex(done.err, rf"{CONSOLE} was not known to use .*Price.currency")

    def test_off_runs_everything_and_records_nothing(self) -> None:
        project = unrecorded()
        self.assert_ran(project.test(env={"BR_OFF": "true"}), EVERY_TEST)
        self.assertFalse((project.root / ".blastradius").exists())
