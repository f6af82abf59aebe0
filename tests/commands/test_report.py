"""The report as Markdown and HTML. tests/release/ tries the page in a browser."""

import json
import re
from html import unescape
from html.parser import HTMLParser

from harness import FILE, POSTAGE, PRICE, Case, Project, recorded

NAMES = [
    "</script><script>document.title='ran'</script>",
    '"><img src=x onerror=alert(1)>',
    "a|b\\|c `d` *e* _f_ [g](h) &lt; %s",
    "@team #12 www.example.com :tada: $x$",
    "1. größe ✓",
]


def reporting(*tasks: object) -> Project:
    project = Project()
    project.write(".blastradius/local/report.json", json.dumps({"tasks": tasks}))
    return project


def task_naming(name: str) -> dict:
    """Every text in it is the name."""
    test = {"id": name, "run": True, "reason": name, "change": name, "executions": 1, "outcome": name}
    retry = dict.fromkeys(("id", "verdict", "other", "state", "command", "text"), name)
    lists = {key: [name] for key in ("changes", "warnings", "would_miss", "unknown_inputs")}
    opaque = [dict.fromkeys(("id", "uses", "independent"), name)]
    counts = {"total": 1, "selected": 1, "tests": [test], "retries": [retry], "opaque": opaque}
    return dict.fromkeys(("name", "mode", "reason"), name) | lists | counts


def large_task(count: int) -> dict:
    tests = [
        {"id": f"p.C{i // 20}Test#t{i}", "run": i % 2 == 0, "reason": f"why {i}", "executions": 1}
        | ({} if i % 2 else {"change": f"p.M.m{i % 100} changed"})
        for i in range(count)
    ]
    return {"name": "big", "mode": "SELECT", "reason": "many", "total": count, "selected": count // 2, "tests": tests}


class Page(HTMLParser):
    """Its tags with their attributes' names, and the text of each section."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, ...]] = []
        self.section = ""
        self.texts: dict[str, str] = {}
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, *dict(attrs)))
        if tag == "section":
            self.section = dict(attrs)["id"]

    def handle_data(self, data: str) -> None:
        self.texts[self.section] = self.texts.get(self.section, "") + data


class Reports(Case):
    def render(self, project: Project, form: str, *options: str) -> str:
        done = project.br("report", "--format", form, *options)
        self.assertEqual((done.status, done.err), (0, ""))
        return done.out

    def test_real_run_links_each_change_to_its_tests(self) -> None:
        project = recorded()
        project.edit_postage(breaks=True)
        project.write(".blastradius.conf", "always = *#price\n")
        project.write("stock.txt", "stocked again")
        project.test()
        task = project.task("report")
        changes = {test["id"]: test["change"] for test in task["tests"] if "change" in test}
        self.assertEqual((set(changes), set(changes.values())), ({POSTAGE, FILE}, set(task["changes"])))

        markdown = self.render(project, "markdown")
        self.assertRegex(markdown, r"\A## br: 3 of 4 tests ran, \d failed\n")
        self.assertIn(f"- {changes[POSTAGE]}: **1 test**, `{POSTAGE}`\n", markdown)
        self.assertIn(f"'always': **1 test**, `{PRICE}`\n", markdown)
        self.assertNotIn("| skipped |", markdown)
        self.assertIn("| skipped |", self.render(project, "markdown", "--explain"))

        html = self.render(project, "html")
        page = Page(html)
        self.assertRegex(page.texts["changes"], r"shop\.Postage\.\w+ changed.*ShopTest postage\n")
        self.assertIn(f"'always'{PRICE}", page.texts["always"])
        self.assertIn(f"until it passes{POSTAGE}", page.texts["always"])
        for test in task["tests"]:
            self.assertIn(f"{test['id']} {test['reason']}", page.texts["tests"])
        self.assertEqual(set(re.findall(r'(?:href|src)="([^"]*)"|url\(', html)), {"data:,", "#tests"})

    def test_names_stay_text_in_html(self) -> None:
        harmless = Page(self.render(reporting(task_naming("name")), "html"))
        for name in NAMES:
            page = Page(self.render(reporting(task_naming(name)), "html"))
            self.assertEqual(page.tags, harmless.tags)
            for section in ("warnings", "retries", "changes", "always", "tests", "tasks"):
                self.assertIn(name, page.texts[section])
            self.assertEqual(page.texts["retries"].count(name), 6)

    def test_names_stay_text_in_markdown(self) -> None:
        def outside_code(name: str) -> str:
            text = self.render(reporting(task_naming(name)), "markdown")
            code = r"`([^`|<>\\\n]+)`|<code>([^`|<>\\*_\[@$\n]*)</code>"
            shown = [span or unescape(element) for span, element in re.findall(code, text)]
            self.assertGreater(shown.count(name), 10)
            return re.sub(code, "CODE", text)

        for name in NAMES[:-1]:
            self.assertEqual(outside_code(name), outside_code("@name"))
        self.assertNotIn("- 1.", self.render(reporting(task_naming(NAMES[-1])), "markdown"))

    def test_markdown_fits_a_comment(self) -> None:
        long_names = [task_naming(f"{i}{'<' * 5000}") for i in range(40)]
        for tasks in ([large_task(20000)], long_names):
            text = self.render(reporting(*tasks), "markdown", "--explain")
            self.assertLess(len(text.encode()), 65536)
            self.assertRegex(text, r"and \d+ more, which `br report --format json` lists")

    def test_untracked_task_claims_no_counts(self) -> None:
        project = reporting({"name": "app", "mode": "FALLBACK", "reason": "forkCount is 0", "untracked": True})
        for form in ("markdown", "html"):
            self.assertIn("br: all tests ran, untracked", self.render(project, form))

    def test_odd_or_damaged_report_is_handled(self) -> None:
        odd = reporting(7, {"tests": [None, {"run": True, "change": "x ()"}], "changes": [1], "retries": [[]]})
        for form in ("markdown", "html"):
            self.assertIn("0 of 0 tests ran", self.render(odd, form))
        odd.write(".blastradius/local/report.json", '{"tasks": [')
        self.assert_refused(odd.br("report", "--format", "html"), "damaged")
