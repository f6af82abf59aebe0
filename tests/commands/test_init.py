"""What `br init` writes and takes back. tests/release/ runs the builds that it sets up."""

from harness import BR, Case, Project

LAUNCHER = "-Dmaven.ext.class.path=.mvn/blastradius.jar"
GROOVY, KOTLIN = "apply from: 'gradle/blastradius.gradle'", 'apply(from = "gradle/blastradius.gradle")'


def project_with(files: dict[str, str]) -> Project:
    project = Project()
    for name, text in files.items():
        project.write(name, text)
    return project


def tree_of(project: Project) -> dict[str, bytes | None]:
    paths = project.root.rglob("*")
    return {str(path.relative_to(project.root)): path.read_bytes() if path.is_file() else None for path in paths}


class Init(Case):
    def test_each_edit_is_shown_made_once_and_undone_to_the_byte(self) -> None:
        jvm, maven, pom = ".mvn/jvm.config", ".mvn/maven.config", {"pom.xml": ""}
        for files, name, expected in (
            (pom, jvm, f"{LAUNCHER}\n"),
            (pom | {jvm: "-Xmx1g", ".mvn/.gitignore": "*.jar\r\n"}, jvm, f"-Xmx1g\n{LAUNCHER}"),
            (pom | {jvm: "-Dmaven.ext.class.path=a.jar -Xss4m\n"}, jvm, f"{LAUNCHER}:a.jar -Xss4m\n"),
            (pom | {maven: "-B\r\n-Dmaven.ext.class.path=a.jar\r\n"}, maven, f"-B\r\n{LAUNCHER}:a.jar\r\n"),
            ({"build.gradle": ""}, "settings.gradle", f"{GROOVY}\n"),
            ({"build.gradle.kts": ""}, "settings.gradle.kts", f"{KOTLIN}\n"),
            ({"settings.gradle": "", "build.gradle.kts": ""}, "settings.gradle", f"\n{GROOVY}"),
            ({"settings.gradle": "\ufeffa\r\n"}, "settings.gradle", f"\ufeffa\r\n{GROOVY}\r\n"),
            ({"settings.gradle.kts": "a\r\n// b", "gradle/x": ""}, "settings.gradle.kts", f"a\r\n// b\r\n{KOTLIN}"),
        ):
            with self.subTest(files):
                project = project_with(files)
                before = tree_of(project)
                shown = project.br("init", "--dry-run").out
                self.assertEqual(tree_of(project), before)

                done = project.br("init")
                after = tree_of(project)
                self.assertEqual((done.status, done.out, after[name].decode()), (0, shown, expected))
                listed = {line.split()[1] for line in shown.splitlines() if not line.startswith(" ")}
                self.assertEqual(listed, {path for path in after if after[path] != before.get(path)})
                self.assertIn("already", project.br("init").err)
                self.assertEqual(tree_of(project), after)

                self.assertEqual(project.br("init", "--undo").status, 0)
                self.assertEqual(tree_of(project), before)
                self.assertIn("nothing to undo", project.br("init", "--undo").err)

    def test_undo_keeps_later_edits(self) -> None:
        project = project_with({"pom.xml": ""})
        project.br("init")
        config = project.write(".mvn/jvm.config", f"{LAUNCHER}\r\n-Xmx1g\r\n")
        config.chmod(0o640)
        project.br("init", "--undo")
        self.assertEqual((config.read_bytes(), config.stat().st_mode & 0o777), (b"-Xmx1g\r\n", 0o640))

    def test_module_leads_to_the_top_of_its_build(self) -> None:
        project = project_with({"java/pom.xml": "", "java/libs/app/pom.xml": ""})
        done = project.run("sh", "-c", 'cd java/libs/app && "$0" init', BR)
        self.assertIn("create java/.mvn/blastradius.jar\n", done.out)

    def test_folder_without_a_build_is_refused(self) -> None:
        self.assert_refused(Project().br("init"), "no pom.xml")

    def test_nothing_is_written_if_a_file_is_unreadable_or_leads_outside(self) -> None:
        project = project_with({"pom.xml": "", ".mvn/jvm.config/a folder": ""})
        self.assert_refused(project.br("init"), "jvm.config")
        self.assertFalse((project.root / ".mvn/blastradius.jar").exists())

        project, other = project_with({"pom.xml": ""}), Project()
        (project.root / ".mvn").symlink_to(other.root)
        self.assert_refused(project.br("init"), "out of the project")
        self.assertEqual(tree_of(other), {".git": None})
