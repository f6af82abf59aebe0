""".blastradius.conf, and the values of properties and variables."""

import subprocess

from harness import EVERY_TEST, FILE, POSTAGE, PRICE, SETTINGS, Case, Project, recorded, unrecorded

CONF = ".blastradius.conf"


class SettingsFile(Case):
    def recorded_with(self, text: str) -> Project:
        project = unrecorded()
        project.write(CONF, text)
        self.assert_ran(project.test(), EVERY_TEST)
        self.assertEqual(project.selected(), set())
        return project

    def test_always_runs_its_tests(self) -> None:
        project = recorded()
        project.write(CONF, "always = ShopTest#pr*\n")
        self.assert_ran(project.test(), {PRICE})
        self.assertEqual(project.selected("--always", "InputTest"), {PRICE, FILE, SETTINGS})
        self.assertEqual(project.selected(env={"BR_ALWAYS": "*#postage"}), {PRICE, POSTAGE})

    def test_input_counts_for_every_test_or_those_of_its_heading(self) -> None:
        project = self.recorded_with("input = schema/**/*.sql\n[ShopTest]\ninput = rates.csv\n")
        project.write("schema/notes.txt", "no input")
        self.assertEqual(project.selected(), set())
        project.write("rates.csv", "1")
        self.assertEqual(project.selected(), {POSTAGE, PRICE})
        project.write("schema/v1/tables.sql", "create")
        self.assertEqual(project.selected(), EVERY_TEST)

    def test_a_long_heading_counts_whole(self) -> None:
        project = self.recorded_with(f"[{'*' * 100}ShopTest]\ninput = rates.csv\n")
        project.write("rates.csv", "1")
        self.assertEqual(project.selected(), {POSTAGE, PRICE})

    def test_ignored_input_selects_nothing(self) -> None:
        ignoring, heeding = self.recorded_with("ignore = stock.*, SHOP_REGION\n"), recorded()
        for project, expected in ((ignoring, set()), (heeding, {FILE, SETTINGS})):
            project.write("stock.txt", "sold out")
            self.assertEqual(project.selected(env={"SHOP_REGION": "north"}), expected)

    def test_independent_program_frees_its_test(self) -> None:
        child = "shop.ChildTest#startsJvm"
        for text, expected in (("", {child}), ("independent = *java\n", set())):
            project = unrecorded("shop.ChildTest")
            project.write(CONF, text)
            self.assert_ran(project.test("shop.ChildTest"), {child})
            project.write("README", "news")
            self.assertEqual(project.selected(), expected)

    def test_spellings_that_editors_save(self) -> None:
        project = recorded()
        for text in (
            "always = ShopTest\r\n",
            "\ufeffalways = ShopTest\n",
            "\ufeff# ours\r\nalways = ShopTest\r\n",
            "ALWAYS=ShopTest",
            "\n\n  # why\n\talways :  ShopTest  \n\n",
            'always = "ShopTest" # slow\n',
            "always = *#price\n  always = *#postage\n",
            "always = *#price , *#postage,\n",
        ):
            with self.subTest(text):
                project.write(CONF, text)
                self.assertEqual(project.selected(), {POSTAGE, PRICE})

    def test_mistake_names_the_file_and_line(self) -> None:
        project = recorded()
        for text, words in {
            "# ours\n\nalwyas = ShopTest\n": (":3:", "alwyas", "always"),
            "all = true\r\nexplain = perhaps\r\n": (":2:", "perhaps"),
            "always ShopTest\n": (":1:", "key = value"),
            "[ShopTest]\nignore = a\n": (":2:", "ignore"),
            "always = ShopTest\n".encode("utf-16"): (":1:", "UTF-8"),
        }.items():
            with self.subTest(text):
                project.write(CONF, text)
                self.assert_refused(project.br("select"), CONF + words[0], *words[1:])

    def test_mistake_under_the_bare_agent_runs_everything(self) -> None:
        project = recorded()
        project.write(CONF, "alwyas = ShopTest\n")
        self.assert_ran(project.test(), EVERY_TEST, says=f"{CONF}:1:")

    def test_flag_beats_variable_beats_file(self) -> None:
        project = recorded()
        project.write(CONF, "all = true\n")
        self.assertEqual(project.selected(), EVERY_TEST)
        self.assertEqual(project.selected(env={"BR_ALL": "false"}), set())
        self.assertEqual(project.selected("--all", env={"BR_ALL": "false"}), EVERY_TEST)


class Values(Case):
    def test_no_value_is_stored_and_a_change_is_still_seen(self) -> None:
        names = ("SHOP_REGION", "SHOP_TOKEN", "SHOP_UNREAD")
        env = {name: f"quince-variable-{name}" for name in names}
        options = tuple(f"-D{name}=quince-property-{name}" for name in names)
        project = unrecorded()
        self.assert_ran(project.test(options=options, env=env), EVERY_TEST)
        self.assert_ran(project.test(options=options, env=env | {"SHOP_UNREAD": "quince"}), set())
        self.assert_ran(project.test(options=options, env=env | {"SHOP_REGION": "quince"}), {SETTINGS})

        index = project.index().read_bytes()
        frame = index[index.index(b"\x28\xb5\x2f\xfd") :]
        body = subprocess.run(["zstd", "-dc"], input=frame, capture_output=True, check=True).stdout
        self.assertIn(b"SHOP_REGION", body)
        self.assertNotIn(b"quince", body)
        for path in (project.root / ".blastradius").rglob("*"):
            if path.is_file():
                self.assertNotIn(b"quince", path.read_bytes(), path)
