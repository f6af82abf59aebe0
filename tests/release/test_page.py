"""The HTML report in headless Chromium."""

import json
import os
import re
from html import unescape

from harness import Case
from test_report import NAMES, large_task, reporting, task_naming

FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
# It uses the page as a person would, and leaves what it saw in the page for --dump-dom.
DRIVER = """<script>
const seen = [];
addEventListener("error", (event) => seen.push(event.message));
addEventListener("load", () => {
  const find = (selector) => document.querySelector(selector);
  const look = () => seen.push([...document.querySelectorAll("#tests tbody tr")]
    .filter((row) => row.offsetHeight).map((row) => row.querySelector("code").textContent));
  const set = (selector, value, event) => {
    find(selector).value = value;
    find(selector).dispatchEvent(new Event(event));
    look();
  };
  const type = (text) => set("#search", text, "input"), pick = (status) => set("#status", status, "change");
  const click = (selector) => { find(selector).click(); look(); };
  STEPS
  document.body.textContent = JSON.stringify(seen);
});
</script>"""


class Page(Case):
    def visit(self, tasks: list[dict], steps: str) -> list:
        project = reporting(*tasks)
        html = project.br("report", "--format", "html").out
        page = project.write("report.html", html.replace("</head>", DRIVER.replace("STEPS", steps) + "</head>"))
        flags = [*FLAGS.split(), "disable-sync", "dump-dom", *(["no-sandbox"] if os.geteuid() == 0 else [])]
        profile = f"--user-data-dir={project.root}/profile"
        done = project.run("chromium", *(f"--{flag}" for flag in flags), profile, page.as_uri())
        self.assertEqual(done.status, 0, done.err)
        return json.loads(unescape(re.search(r"(?s)<body>(.*)</body>", done.out)[1]))

    def test_slow_table_is_searched_filtered_and_paged(self) -> None:
        steps = 'look(); click("#more"); type("WHY c49test 99"); pick("skipped"); click("a.change"); click("#chosen");'
        first, more, found, skipped, chosen, cleared = self.visit([large_task(1000)], steps)
        self.assertEqual((len(first), len(more), cleared), (200, 400, first))
        self.assertEqual(set(found), {f"p.C49Test#t{i}" for i in range(990, 1000)})
        self.assertEqual(skipped, [f"p.C49Test#t{i}" for i in range(991, 1000, 2)])
        self.assertEqual(chosen, [f"p.C{i // 20}Test#t{i}" for i in range(0, 1000, 100)])

    def test_slow_names_are_shown_and_never_run(self) -> None:
        steps = 'look(); click("a.change"); seen.push(document.title, document.images.length);'
        shown, _, title, images = self.visit([task_naming(name) for name in NAMES], steps)
        self.assertEqual((shown, title, images), (NAMES, "br: 5 of 5 tests ran", 0))
