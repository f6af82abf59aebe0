"""The composite Action: actionlint on its steps and on the recipe, and its script as a runner would call it."""

import re
import shutil
import textwrap

from builds import ROOT, tool, with_br
from harness import BUILD, Case, Done, Project
from test_report import large_task, reporting

ACTION = ROOT / ".github/actions/br"


def lint(workflow: str) -> Done:
    project = Project()
    shutil.copytree(ACTION, project.root / "action")
    project.write(".github/workflows/test.yml", workflow)
    return project.run(tool("actionlint", "actionlint"), "-no-color")


class Lint(Case):
    def assert_clean_until(self, workflow: str, right: str, wrong: str) -> None:
        self.assertEqual(lint(workflow), Done(0, "", ""))
        self.assertEqual(lint(workflow.replace(right, wrong)).status, 1)

    def test_recipe_uses_the_action_rightly(self) -> None:
        recipe = re.search(r"(?s)```yaml\n(on:.*?)```", (ROOT / "docs/ci.md").read_text())[1]
        self.assert_clean_until(re.sub(r"OWNER/\S+", "./action", recipe), "run: mvn", "command: mvn")

    def test_its_steps_make_a_valid_job(self) -> None:
        """actionlint reads only an action's inputs, so the steps go into a workflow that has the same ones."""
        head, steps = (ACTION / "action.yml").read_text().split("  steps:\n")
        inputs = ", ".join(f"{name}: {{type: string}}" for name in re.findall(r"(?m)^  ([a-z-]+):$", head))
        job = "jobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n" + textwrap.indent(steps, "  ")
        self.assert_clean_until(f"on: {{workflow_call: {{inputs: {{{inputs}}}}}}}\n{job}", "steps.find.", "steps.lost.")


class Script(Case):
    def call(self, project: Project, step: str, **variables: str) -> Done:
        files = {f"GITHUB_{name}": str(project.root / name) for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        env = with_br(BUILD / "bin") | files | {"GITHUB_BASE_REF": ""} | variables
        return project.run(str(ACTION / "step"), step, env=env)

    def test_red_build_keeps_its_status_and_gets_a_summary(self) -> None:
        for event, base, expected in (
            ("push", "", "a b//"),
            ("schedule", "", "a b/true/"),
            ("x", "v1", "a b//origin/v1"),
        ):
            project = reporting(large_task(10))
            project.write("mvnw", '#!/bin/sh\necho "$1/$BR_ALL/$BR_BASE"; exit 3\n').chmod(0o755)
            done = self.call(project, "run", INPUT_RUN="./mvnw 'a b'\n", GITHUB_EVENT_NAME=event, GITHUB_BASE_REF=base)
            self.assertEqual((done.status, done.out), (3, expected + "\n"))
            self.assertIn("## br: 5 of 10 tests ran", (project.root / "STEP_SUMMARY").read_text())

    def test_br_is_built_only_where_there_is_none(self) -> None:
        project = Project()
        self.assertEqual(self.call(project, "find").status, 0)
        self.assertFalse((project.root / "OUTPUT").exists())
        self.assertEqual(self.call(project, "find", **with_br(None)).status, 0)
        self.assertRegex((project.root / "OUTPUT").read_text(), r"\Abuild=\w+-[0-9a-f]{64}\n\Z")
