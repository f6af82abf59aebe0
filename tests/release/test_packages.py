"""The three ways to install, each unpacked in a folder of its own."""

import re
import subprocess
from functools import cache
from pathlib import Path

from builds import EVERY_CLASS, POSTAGE_USERS, ROOT, edit_postage, gradle_demo, take_classes, tool, with_br
from harness import BUILD, Case, Project
from test_maven import DEMO

OLDEST_GLIBC = 28


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def make(*words: str) -> None:
    output(
        "make", "-s", "-C", ROOT, f"BUILD={BUILD.relative_to(ROOT) if BUILD.is_relative_to(ROOT) else BUILD}", *words
    )


def version() -> str:
    return output(BUILD / "bin/br", "--version").split()[1]


def files_in(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


@cache
def tarball() -> Path:
    make("dist")
    folder = Project().root
    output("tar", "-xzf", BUILD / f"dist/br-{version()}.tar.gz", "-C", folder)
    return folder / f"br-{version()}"


@cache
def deb() -> Path:
    make("deb")
    (package,) = BUILD.glob(f"dist/blastradius_{version()}_*.deb")
    return package


def unpacked_deb() -> Path:
    folder = Project().root
    output("dpkg-deb", "--extract", deb(), folder)
    return folder / "usr"


def installed() -> Path:
    folder = Project().root
    make("install", f"DESTDIR={folder}", "PREFIX=/opt/my tools")
    return folder / "opt/my tools"


class Packages(Case):
    def assert_complete(self, prefix: Path, home: str) -> None:
        self.assertEqual(files_in(prefix / "bin"), files_in(BUILD / "bin"))
        self.assertLessEqual(files_in(BUILD / "lib"), files_in(prefix / home / "lib"))
        for pattern in ("man/man1/br.1*", "man/man1/brscan.1*", "bash-completion/*/br", "zsh/*/_br", "doc/*/LICENSE"):
            self.assertEqual(len(list(prefix.glob(f"share/{pattern}"))), 1, pattern)
        done = Project().run(str(prefix / "bin/br"), "doctor")
        self.assertIn(f"{prefix / home}/lib/libblastradius.so loads", done.out)

    def test_install_and_uninstall_touch_only_their_own_files(self) -> None:
        prefix = installed()
        self.assert_complete(prefix, "lib/blastradius")
        (prefix / "bin/other").touch()
        make("uninstall", f"DESTDIR={prefix.parents[1]}", "PREFIX=/opt/my tools")
        self.assertEqual(files_in(prefix.parents[1]), {"opt/my tools/bin/other"})

    def test_tarball_takes_only_glibc_from_the_machine(self) -> None:
        self.assert_complete(tarball(), "")
        programs = output(ROOT / "cli/release/elf-files", tarball() / "bin", tarball() / "lib").splitlines()
        ours = [program for program in programs if "/bundled/" not in program]
        found = re.findall(r"(\S+) => (.*)", output("ldd", *ours))
        outside = {name.split(".")[0] for name, path in found if not path.startswith(str(tarball()))}
        self.assertLessEqual(outside, {"libc", "libm", "libdl", "libpthread", "librt", "libresolv"})
        self.assertIn("libgit2", {name.split(".")[0] for name, _ in found})

    def test_agent_needs_no_more_than_an_old_glibc(self) -> None:
        agent = tarball() / "lib/libblastradius.so"
        self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", output("objdump", "-T", agent)))), OLDEST_GLIBC)
        for library in re.findall(r"NEEDED +(\S+)", output("objdump", "-p", agent)):
            self.assertRegex(library, r"^(libc\.|libdl\.|libpthread\.|ld-linux)")

    def test_deb_is_whole_and_names_its_libraries(self) -> None:
        self.assert_complete(unpacked_deb(), "lib/blastradius")
        self.assertIn("libgit2", output("dpkg-deb", "--field", deb(), "Depends"))

    def test_slow_each_installation_records_and_selects(self) -> None:
        for prefix, project, build in (
            (tarball(), gradle_demo(), tool("gradle-9", "gradle")),
            (unpacked_deb(), Project(DEMO), "mvn"),
            (installed(), Project(DEMO), "mvn"),
        ):
            for expected in (EVERY_CLASS, POSTAGE_USERS):
                done = project.run("br", build, "test", env=with_br(prefix / "bin"))
                self.assertEqual((done.status, take_classes(project)), (0, expected), done)
                if expected == EVERY_CLASS:
                    edit_postage(project)
