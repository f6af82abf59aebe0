"""Bad input: more tests run, a line says why, and the verdict stands."""

import shutil
import signal
import struct
import subprocess

from harness import (
    CLASS_PATH,
    CONSOLE,
    EVERY_TEST,
    JDK,
    POSTAGE,
    Case,
    Project,
    agent,
    await_line,
    finish,
    junit,
    recorded,
    unrecorded,
)

LONGEST_CODE = 65535


def class_with_longest_method(name: bytes, text: bytes) -> bytes:
    """Its `static String rate()` pads the return of `text` with nops, and leaves no room for a probe."""
    texts = (name, b"java/lang/Object", b"rate", b"()Ljava/lang/String;", b"Code", text)
    pool = b"".join(struct.pack(">BH", 1, len(each)) + each for each in texts) + b"\7\0\1\7\0\2\x08\0\6"
    body = struct.pack(">HHI", 1, 0, LONGEST_CODE) + b"\x12\x09\xb0".rjust(LONGEST_CODE, b"\0") + bytes(4)
    method = struct.pack(">HHHHHI", 8, 3, 4, 1, 5, len(body)) + body
    header = struct.pack(">6H", 0x20, 7, 8, 0, 0, 1)
    return struct.pack(">IHHH", 0xCAFEBABE, 0, 52, 10) + pool + header + method + bytes(2)


class BadIndex(Case):
    def test_unusable_index_runs_everything_once(self) -> None:
        for why, spoil in {
            "damaged": lambda stored: stored[:-9] + bytes([stored[-9] ^ 1]) + stored[-8:],
            "not an index": lambda stored: b"<html>404</html>",
            "newer": lambda stored: stored[:8] + struct.pack(">I", 1000) + stored[12:],
        }.items():
            with self.subTest(why):
                project = recorded()
                project.index().write_bytes(spoil(project.index().read_bytes()))
                self.assertEqual(project.selected("--format", "surefire"), {"*"})
                self.assertIn(why, project.br("index", "show").err)
                done = project.test()
                self.assert_ran(done, EVERY_TEST)
                self.assertRegex(done.err, f"FALLBACK: .*{why}")
                self.assertEqual(project.selected(), set())

    def test_index_of_another_task_is_not_used(self) -> None:
        other, project = unrecorded(), recorded()
        (other.root / "classes").rename(other.root / "other")
        other.run(*(word.replace("classes:", "other:") for word in junit()))
        shutil.copy(other.index(), project.index())
        self.assert_ran(project.test(), EVERY_TEST, says="another task")


class BadClasses(Case):
    def test_class_too_large_to_rewrite_still_selects_its_test(self) -> None:
        project = unrecorded()
        project.write("classes/shop/Postage.class", class_with_longest_method(b"shop/Postage", b"flat fee"))
        done = project.test()
        self.assert_ran(done, EVERY_TEST)
        self.assertRegex(done.err, "warning: .*Postage")
        project.edit_postage(breaks=True)
        done = project.test()
        self.assertEqual(done.status, 1)
        self.assertIn(POSTAGE, done.ran)

    def test_class_from_the_future_makes_any_change_run_everything(self) -> None:
        project = unrecorded()
        future = bytearray(class_with_longest_method(b"shop/Future", b"soon"))
        future[7] = 99
        project.write("classes/shop/Future.class", bytes(future))
        self.assert_ran(project.test(), EVERY_TEST, says="Future")
        project.replace("classes/shop/Future.class", b"soon", b"late")
        self.assert_ran(project.test(), EVERY_TEST, says="Future")


class Interruptions(Case):
    def waiting(self, project: Project) -> subprocess.Popen:
        process = project.start(*junit("shop.ShopTest", "shop.ConsoleTest"))
        await_line(process, "waiting")
        return process

    def test_killed_jvm_leaves_no_claim_for_its_open_test(self) -> None:
        project = unrecorded("shop.ShopTest", "shop.ConsoleTest")
        process = self.waiting(project)
        process.kill()
        self.assertEqual(finish(process).status, -signal.SIGKILL)
        done = project.test("shop.ShopTest", "shop.ConsoleTest")
        self.assertEqual(done.status, 0)
        self.assertIn(CONSOLE, done.ran)
        self.assert_ran(project.test("shop.ShopTest", "shop.ConsoleTest"), set())

    def test_file_changed_during_the_run_voids_the_claim(self) -> None:
        changes = {
            "edited": lambda project: project.write("stock.txt", "sold out"),
            "deleted": lambda project: (project.root / "stock.txt").unlink(),
            "created": lambda project: project.write("flags/closed", ""),
        }
        for name, change in changes.items():
            with self.subTest(name):
                project = unrecorded("shop.ShopTest", "shop.ConsoleTest")
                process = self.waiting(project)
                change(project)
                self.assertEqual(finish(process).status, 0)
                self.assert_ran(project.test("shop.ShopTest", "shop.ConsoleTest"), {CONSOLE}, status=1)

    def test_class_changed_during_the_run_voids_the_claim(self) -> None:
        project = unrecorded("shop.ShopTest", "shop.ConsoleTest")
        process = self.waiting(project)
        project.edit_postage(breaks=True)
        self.assertEqual(finish(process).status, 0)
        done = project.test("shop.ShopTest", "shop.ConsoleTest")
        self.assertEqual(done.status, 1)
        self.assertIn(POSTAGE, done.ran)


class OtherJvms(Case):
    def test_checked_jni_has_no_complaint(self) -> None:
        project = unrecorded()
        for expected in (EVERY_TEST, set()):
            done = project.test(options=("-Xcheck:jni",))
            self.assert_ran(done, expected)
            self.assertNotRegex(done.out + done.err, "WARNING|FATAL")

    def test_threads_under_load_lose_nothing(self) -> None:
        project, crowd = unrecorded("shop.CrowdTest"), {"shop.CrowdTest#jostles"}
        done = project.test("shop.CrowdTest", options=("-Xcheck:jni",))
        self.assert_ran(done, crowd)
        self.assertNotIn("warning", (done.out + done.err).lower())
        self.assertEqual(project.selected(), set())
        project.write("absent-777null", "")
        self.assertEqual(project.selected(), crowd)
        (project.root / "absent-777null").unlink()
        project.edit_postage(breaks=True)
        self.assertEqual(project.selected(), crowd)

    def test_agent_named_twice_acts_once(self) -> None:
        project = recorded()
        project.edit_postage()
        done = project.test(options=(agent(),))
        self.assert_ran(done, {POSTAGE})
        self.assertEqual(done.err.count("1 run, 3 skipped"), 1)

    def test_child_jvm_with_our_options_is_silent_and_its_code_counts(self) -> None:
        project, child = unrecorded("shop.ChildTest"), {"shop.ChildTest#startsJvm"}
        self.assert_ran(project.test("shop.ChildTest"), child)
        self.assert_ran(project.test("shop.ChildTest"), set())
        project.edit_postage(breaks=True)
        self.assert_ran(project.test("shop.ChildTest"), child, status=1, says="independent")

    def test_jvm_without_tests_is_left_alone(self) -> None:
        project = unrecorded("shop.ChildTest")
        done = project.run(str(JDK / "java"), agent(), "-cp", CLASS_PATH, "shop.ChildTest")
        self.assertEqual((done.status, done.out, done.err), (0, "8", ""))
        self.assertEqual(list(project.root.glob(".blastradius/**/*.index")), [])

    def test_changed_jvm_option_runs_everything(self) -> None:
        self.assert_ran(recorded().test(options=("-ea",)), EVERY_TEST, says="FALLBACK")
