"""Help, bad usage, and what br passes between its caller and the build."""

import re
import signal
from pathlib import Path

from harness import BR, Case, Project, agent, await_line, finish

ROOT = Path(__file__).parents[2]
COMMANDS = re.findall(r'\{"(\w+)", command_\w+\}', (ROOT / "cli/br/main.c").read_text())


def options_in(text: str) -> set[str]:
    return set(re.findall(r"--[a-z][a-z-]*", text))


class Usage(Case):
    def test_help_fits_one_screen_and_names_each_command(self) -> None:
        project = Project()
        text = project.br("--help").out
        self.assertLessEqual(len(text.splitlines()), 40)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        for arguments in (["-h"], ["help"], ["--all", "--help"]):
            done = project.br(*arguments)
            self.assertEqual((done.status, done.out, done.err), (0, text, ""))
        self.assertEqual(set(re.findall(r"(?m)^  br ([a-z]+)", text)), set(COMMANDS))

    def test_each_command_has_its_own_help_whatever_the_settings(self) -> None:
        project = Project()
        project.write(".blastradius.conf", "nonsense")
        for command in COMMANDS:
            done = project.br(command, "--help")
            self.assertEqual((done.status, set(re.findall(r"(?m)^  br ([a-z]+)", done.out))), (0, {command}))
            self.assertEqual(project.br("help", command), done)

    def test_help_and_man_pages_name_every_option(self) -> None:
        project = Project()
        settings = re.findall(r'(?m)^    \{"([a-z-]+)", [a-z_]+, ', (ROOT / "cli/br/settings.c").read_text())
        self.assertIn("explain", settings)
        br_help = "".join(project.br("help", topic).out for topic in ("", *COMMANDS))
        self.assertLessEqual({f"--{name}" for name in settings}, options_in(br_help))
        for program, text in (("br", br_help), ("brscan", project.run(BR + "scan", "--help").out)):
            page = (ROOT / f"docs/man/{program}.1").read_text().replace("\\-", "-")
            self.assertEqual(options_in(page), options_in(text) | {"--help"})
            for command in re.findall(rf"(?m)^  {program} ([a-z]+)", text):
                self.assertRegex(page, rf'(?m)^\.BI? "?{program} {command}\b')

    def test_both_programs_have_the_same_version(self) -> None:
        project = Project()
        version = project.br("--version").out
        self.assertRegex(version, r"\Abr \d+\.\d+\.\d+\n\Z")
        self.assertEqual(project.run(BR + "scan", "--version").out, version.replace("br", "brscan"))

    def test_bad_usage_is_refused_in_one_line(self) -> None:
        project = Project()
        for line, word in {
            "": "--help",
            "selcet": "select",
            "--explian mvn test": "explain",
            "--always": "needs a value",
            "--invocation-fallback narrow mvn test": "narrow",
            "--all=perhaps mvn test": "perhaps",
            "select --format xml": "xml",
            "select --format": "--format",
            "report --format surefire": "surefire",
            "report extra": "only options",
            "index": "index show",
            "init --force": "--dry-run",
            "doctor extra": "only options",
            "agent extra": "no arguments",
            "--": "no build",
        }.items():
            with self.subTest(line):
                self.assert_refused(project.br(*line.split()), word)

    def test_agent_prints_one_option_that_names_the_library(self) -> None:
        self.assertRegex(agent(), r"\A-agentpath:[^\n]+\Z")
        self.assertTrue(Path(agent().removeprefix("-agentpath:").split("=")[0]).is_file())


class Wrapping(Case):
    """A script stands in for the build, and so never reaches the extension."""

    def project_with(self, script: str) -> Project:
        project = Project()
        project.write("mvnw", f"#!/bin/sh\n{script}\n").chmod(0o755)
        return project

    def test_unreached_extension_is_reported_and_the_status_stands(self) -> None:
        for status in (0, 1, 42):
            done = self.project_with(f"exit {status}").br("./mvnw", "test")
            self.assertEqual((done.status, done.err.count("\n")), (status, 1))
            self.assertIn("never reached", done.err)

    def test_stdin_stdout_and_arguments_pass(self) -> None:
        done = self.project_with('cat; printf "[%s]" "$1" "$2"').br("./mvnw", "a b", "--help", stdin="typed\n")
        self.assertEqual(done.out, "typed\n[a b][--help]")

    def test_off_leaves_the_command_line_alone(self) -> None:
        project = self.project_with('echo "$@" "${BR_RUN-unset}"')
        done = project.br("--off", "./mvnw", "test")
        self.assertEqual((done.status, done.out, done.err), (0, "test unset\n", ""))
        self.assertIn("maven.ext.class.path", project.br("./mvnw", "test").out)

    def test_signals_reach_the_build(self) -> None:
        project = self.project_with("trap 'exit 7' TERM; trap 'exit 8' USR1; echo ready; read -r _")
        for number, status in ((signal.SIGTERM, 7), (signal.SIGUSR1, 8)):
            process = project.start(BR, "./mvnw")
            await_line(process, "ready")
            process.send_signal(number)
            # Closing its input first would let the script end by itself.
            process.wait(60)
            self.assertEqual(finish(process).status, status)

    def test_build_that_dies_of_a_signal_ends_br_with_it(self) -> None:
        self.assertEqual(self.project_with("kill -TERM $$").br("./mvnw").status, -signal.SIGTERM)

    def test_missing_build_has_the_shell_status(self) -> None:
        done = Project().br("./mvnw", "test")
        self.assertEqual(done.status, 127)
        self.assertIn("./mvnw", done.err)
