"""Other shapes of project: Gradle, a module that sees its sibling as a jar, a submodule and a shallow clone."""

import subprocess
from pathlib import Path

from harness import Case
from history import PRICE_SOURCE, History

TOOLBOX = Path(__file__).parents[1] / "tools" / "toolbox"
GRADLE_BUILD = """
subprojects {
    apply plugin: 'java'
    repositories { mavenCentral() }
}
project(':app') {
    dependencies {
        implementation project(':lib')
        testImplementation 'junit:junit:4.13.2'
    }
}
"""


class Builds(Case):
    def test_gradle_with_a_mutant_in_a_siblings_jar(self) -> None:
        history = History()
        history.write("settings.gradle", "include 'lib', 'app'\n")
        history.write("build.gradle", GRADLE_BUILD)
        for name, module in (("src/main", "lib"), ("src/test", "app"), ("stock.txt", "app")):
            (history.root / module / name).parent.mkdir(parents=True, exist_ok=True)
            (history.root / name).rename(history.root / module / name)
        history.commit("Base")
        history.replace(f"lib/{PRICE_SOURCE}", b"net + net / 5", b"net * 6 / 5")
        history.commit("Harmless")
        home = subprocess.check_output([TOOLBOX, "home", "gradle-9"], text=True).strip()
        build = (f"{home}/bin/gradle", "--no-daemon", "test")
        done, result = history.replay("--mutant", "shop.Price.gross(I)I@6:return", "HEAD~1", build=build)
        counts = [result[key] for key in ("pairs", "selected", "killers", "killers_selected")]
        self.assertEqual((done.status, counts), (0, [1, 1, 1, 1]), done)

    def test_a_shallow_clone_with_its_sources_in_a_submodule(self) -> None:
        inner, origin, history = History(), History(), History()
        origin.commit("Beyond the clone's depth")
        for path in (inner.root / "src/main/java").iterdir():
            path.rename(inner.root / path.name)
        (inner.root / "src").rename(inner.outside / "src")
        inner.commit("Base")
        origin.git("rm", "-qr", "src/main/java")
        local = ("-c", "protocol.file.allow=always")
        origin.git(*local, "submodule", "add", str(inner.root), "src/main/java")
        origin.commit("Base")
        inner.replace("shop/Price.java", b"net + net / 5", b"net * 6 / 5")
        inner.commit("Harmless")
        origin.git(*local, "submodule", "update", "--remote")
        origin.commit("Harmless")
        history.root = origin.outside / "clone"
        origin.git(*local, "clone", "--depth=2", "--recurse-submodules", f"file://{origin.root}", str(history.root))
        contents = history.contents()
        done, result = history.replay("HEAD~1")
        self.assertEqual((done.status, result["pairs"], result["selected"]), (0, 1, 1), done)
        self.assertEqual(history.contents(), contents)
