"""What brscan reads, what it refuses, and how it prints."""

import json
import os
import pty
import random
import struct
import subprocess
import time
import zipfile

from harness import BRSCAN, BUILD, Case, constant, tiny_class, zipped

GOOD = zipped({"a/Good.class": tiny_class(b"a/Good")})
# 128 MiB of writable memory, of which a sanitizer needs terabytes, and a bound on endless loops. A cap on address space
# would also count what glibc merely reserves for each thread, and malloc then falls back to one mmap a call.
CAPS = ("prlimit", "--cpu=30", *(() if "ASAN_OPTIONS" in os.environ else ("--data=134217728",)))
CENTRAL_FLAGS, CENTRAL_SIZE = 8, 24


def with_central_field(jar: bytes, offset: int, value: bytes) -> bytes:
    start = jar.rindex(b"PK\1\2") + offset
    return jar[:start] + value + jar[start + len(value) :]


class Inputs(Case):
    def test_files_folders_and_class_path_lists(self) -> None:
        self.write("tree/x/One.class", tiny_class(b"x/One"))
        self.write("l[i]b/good.jar", GOOD)
        self.write("Two.class", tiny_class(b"Two"))
        self.write("list.txt", b"tree:Two.class\r\nl[i]b/*\n")
        (self.folder / "tree/x/loop").symlink_to("..")
        expected = [("x.One", "tree"), ("Two", "Two.class"), ("a.Good", "l[i]b/good.jar")]
        for inputs in (["tree", "Two.class", "l[i]b"], ["tree:Two.class::l[i]b/*"], ["@list.txt"]):
            self.assertEqual(self.classes(*inputs), expected)

    def test_wars_and_spring_boot_jars(self) -> None:
        for name, root, method in (("app.war", "WEB-INF", 8), ("app.jar", "BOOT-INF", 0)):
            entries = {f"{root}/lib/good.jar": GOOD, f"{root}/classes/a/Tiny.class": tiny_class()}
            self.write(name, zipped(entries, method))
            self.assertEqual(self.classes(name), [("a.Tiny", name), ("a.Good", f"{name}!/{root}/lib/good.jar")])

    def test_multi_release_jar_gives_one_version(self) -> None:
        entries = {f"META-INF/versions/{n}/a/Tiny.class": tiny_class(major=44 + n) for n in (17, 11)}
        entries["a/Tiny.class"] = tiny_class()
        self.write("plain.jar", zipped(entries))
        self.write("multi.jar", zipped({**entries, "META-INF/MANIFEST.MF": b"Multi-Release: true\r\n\r\n"}))
        for arguments, version in (
            (["multi.jar"], "61"),
            (["--release", "16", "multi.jar"], "55"),
            (["--release", "8", "multi.jar"], "52"),
            (["plain.jar"], "52"),
        ):
            self.assertEqual([row[2] for row in self.rows("classes", *arguments) if row[0] == "class"], [version])

    def test_order_is_the_same_on_any_number_of_threads(self) -> None:
        self.write("many.jar", zipped({f"C{n}.class": tiny_class(b"C%d" % n) for n in range(3000)}))
        for jobs in ("1", "7"):
            self.assertEqual(self.classes("--jobs", jobs, "many.jar"), [(f"C{n}", "many.jar") for n in range(3000)])

    def test_more_jars_than_may_be_open_at_once(self) -> None:
        for number in range(300):
            self.write(f"lots/{number}.jar", GOOD)
        out, _ = self.run_brscan("classes", "--jobs", "16", "--duplicates", "lots", under=("prlimit", "--nofile=100"))
        self.assertEqual(len(out.splitlines()), 299)


class BadInputs(Case):
    def expect_error(self, name: str, contents: bytes, *parts: str) -> None:
        self.write(name, contents)
        out, errors = self.run_brscan("classes", name, self.write("good.jar", GOOD), status=2, under=CAPS)
        self.assertIn("a.Good", out)
        self.assertEqual(len(errors.splitlines()), 1, errors)
        for part in (name, *parts):
            self.assertIn(part, errors)

    def test_damaged_archives(self) -> None:
        jar = zipped({"a/Tiny.class": tiny_class()})
        self.expect_error("cut.jar", jar[:-30], "cut short")
        self.expect_error("empty.jar", b"", "not a zip archive")
        self.expect_error("corrupt.jar", jar[:42] + b"\xff" * 8 + jar[50:], "a/Tiny.class", "corrupt")
        self.expect_error("secret.jar", with_central_field(jar, CENTRAL_FLAGS, b"\1"), "a/Tiny.class", "encrypted")
        self.expect_error("bzip.jar", zipped({"B.class": tiny_class()}, zipfile.ZIP_BZIP2), "B.class", "method 12")
        self.expect_error("outer.war", zipped({"lib/in.jar": jar[:-30]}), "!/lib/in.jar", "cut short")

    def test_damaged_classes(self) -> None:
        self.expect_error("Cut.class", tiny_class()[:-9], "cut short")
        self.expect_error("text.jar", zipped({"a/Text.class": b"hello, world"}), "a/Text.class", "not a class file")
        self.expect_error("future.jar", zipped({"New.class": tiny_class(major=99)}), "New.class", "version 99")
        self.write("Code.class", tiny_class(code=b"\xff"))
        self.assertIn("Code.class: the code of run is malformed", self.run_brscan("edges", "Code.class", status=2)[1])

    def test_other_entries_of_a_damaged_jar_are_read(self) -> None:
        self.write("mixed.jar", zipped({"Bad.class": b"", "a/Tiny.class": tiny_class()}))
        result = json.loads(self.run_brscan("classes", "--format", "json", "mixed.jar", "absent.jar", status=2)[0])
        self.assertEqual(result["classes"][0]["name"], "a.Tiny")
        self.assertCountEqual(
            [error["message"] for error in result["errors"]],
            ["mixed.jar: Bad.class: not a class file", "absent.jar: No such file or directory"],
        )

    def test_every_command_survives_randomly_damaged_classes(self) -> None:
        seeded, sound = random.Random(5), BUILD / "tests/brscan/frameworks"
        samples = [path.read_bytes() for path in sorted(sound.rglob("*.class"))]
        for jar in range(2):
            entries = {}
            for number in range(3000):
                damaged = bytearray(seeded.choice(samples).replace(b"frameworks", b"framew%04d" % (number // 30)))
                for _ in range(3):
                    damaged[seeded.randrange(len(damaged))] = seeded.choice((0, 1, 2, 7, seeded.randrange(256)))
                entries[f"{number}.class"] = bytes(damaged)
            self.write(f"{jar}.jar", zipped(entries))
        for command in (
            ["classes"],
            ["edges", "--all-references"],
            ["edges", "--all-references", "--kinds", "--level", "jar"],
            ["tests"],
            ["verify"],
            ["path", "frameworks.Features", "java.lang.Object", str(sound)],
            ["diff", "--impact", "0.jar:1.jar", "0.jar"],
        ):
            out, _ = self.run_brscan(*command, "--format", "json", "1.jar", status=2, under=CAPS)
            self.assertTrue(next(iter(json.loads(out).values())), command)

    def test_long_names_cannot_make_endless_edges(self) -> None:
        name = b"n" * 65000
        calls = b"".join(struct.pack(">BH", 0xB8, 11 + 3 * number) for number in range(5000))
        references = b"".join(
            struct.pack(">BHHBHH", 10, 2, index + 1, 12, index + 2, 6) + constant(b"m%d" % index)
            for index in range(11, 15011, 3)
        )
        self.write("Wide.class", tiny_class(name, code=calls, more_constants=(15000, references)))
        self.assertIn("more than 32 MiB to print", self.run_brscan("edges", "Wide.class", status=2)[1])

    def test_archives_past_the_limits(self) -> None:
        bomb = zipped({"Zeros.class": bytes(200 << 20)})
        self.expect_error("ratio.jar", bomb, "more than 100 times its size")
        self.expect_error("hidden.jar", zipped({"in.jar": bomb}), "!/in.jar", "more than 100 times its size")
        lie = with_central_field(bomb, CENTRAL_SIZE, struct.pack("<I", 100))
        self.expect_error("lie.jar", lie, "Zeros.class", "not the one declared")
        large = zipped({"padding": os.urandom(1 << 20), "Large.class": bytes(33 << 20)})
        self.expect_error("large.jar", large, "Large.class", "larger than 32 MiB")
        huge = zipped({"padding": bytes(48 << 20), "A.class": b"", "B.class": b""}, zipfile.ZIP_STORED)
        huge = huge.replace(bytes(8) + b"\7\0\0\0\0\0", bytes(4) + b"\0\0\0\xf0\7\0\0\0\0\0")
        self.expect_error("huge.jar", huge, "more than 4 GiB")
        nest = GOOD
        for _ in range(20):
            nest = zipped({"in.jar": nest})
        self.expect_error("nest.jar", nest, "nested more than 3 deep")

    def test_entries_that_share_their_packed_bytes(self) -> None:
        jar = zipped({"Z.class": tiny_class(code=bytes(60000))})
        start, end = jar.rindex(b"PK\1\2"), jar.rindex(b"PK\5\6")
        records = jar[start:end] * 60000
        ending = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 60000, 60000, len(records), start, 0)
        self.expect_error("overlap.jar", jar[:start] + records + ending, "more than 100 times its size")

    def test_entry_names_are_not_paths(self) -> None:
        self.write("box/Real.class", tiny_class(b"OnDisk"))
        names = ["../box/Real.class", f"{self.folder}/box/Real.class", "../escaped.class"]
        self.write("box/slip.jar", zipped({name: tiny_class(b"InJar") for name in names}))
        before = sorted(self.folder.rglob("*"))
        self.assertEqual({name for name, _ in self.classes("box/slip.jar")}, {"InJar"})
        self.assertEqual(sorted(self.folder.rglob("*")), before)

    def test_names_put_no_control_code_in_any_format(self) -> None:
        name = b'a_long_plain_start/\x1b[2J\t\n\xc2\x9b\xff\xe2\x80\xae"\\\xc3\xa9\xed\xa0\xbd\xed\xb8\x80'
        shown = r'a_long_plain_start.\x1b[2J\x09\x0a\xc2\x9b\xff\xe2\x80\xae"\x5cé😀'
        inner = zipped({"\x1b]0;\x07.class": b"", "B.class": tiny_class(name, code=b"\xb8\0\x09\xb1")})
        self.write("names.jar", zipped({"\x1b[31m.jar": inner}))
        self.assertEqual(self.rows("classes", "names.jar", status=2)[0][1], shown)
        for command in (["classes"], ["edges"], ["edges", "--level", "jar"]):
            for form in ("text", "tsv", "json", *(["dot"] if command[0] == "edges" else [])):
                out, errors = self.run_brscan(*command, "--format", form, "names.jar", status=2)
                self.assertTrue((out + errors).replace("\t", "").replace("\n", "").isprintable(), out + errors)


class Usage(Case):
    def test_bad_usage_names_the_mistake(self) -> None:
        for arguments, message in (
            (["edgse", "x"], "did you mean 'edges'"),
            (["--format", "json"], "a command must come before --format"),
            (["edges"], "at least one input"),
            (["diff", "x"], "OLD and NEW"),
            (["edges", "--level", "module", "x"], "method|class|package|jar"),
            (["edges", "--level"], "--level needs a value"),
            (["edges", "--fast", "x"], "no option --fast"),
            (["edges", "-x", "x"], "no option -x"),
            (["tests", "--level", "class", "x"], "tests does not take --level"),
            (["tests", "--format", "dot", "x"], "no DOT format"),
            (["path", "--max-edges", "few", "a", "b", "x"], "takes a number"),
            (["verify", "/dev/null"], "neither a file nor a folder"),
        ):
            self.assertIn(message, self.run_brscan(*arguments, status=2)[1])

    def test_help_fits_a_screen(self) -> None:
        self.assertLessEqual(len(self.run_brscan("--help")[0].splitlines()), 24)
        self.assertEqual(self.run_brscan("edges", "-h"), self.run_brscan("help"))

    def test_a_full_disk_is_trouble(self) -> None:
        to_full = ("sh", "-c", 'exec "$@" >/dev/full', "sh")
        _, errors = self.run_brscan("classes", self.write("good.jar", GOOD), status=2, under=to_full)
        self.assertIn("cannot write", errors)

    def test_terminal_gets_text_and_a_long_scan_shows_progress(self) -> None:
        calls = {f"C{n}.class": tiny_class(b"C%d" % n, code=b"\xb8\0\x09\xb1") for n in range(5000)}
        screen, terminal = pty.openpty()
        command = [BRSCAN, "edges", self.write("many.jar", zipped(calls))]
        with subprocess.Popen(command, cwd=self.folder, stdout=terminal, stderr=terminal, env={"TERM": "xterm"}):
            shown = os.read(screen, 1)
            time.sleep(0.6)  # the unread output holds the scan up
            while b"Edges: " not in shown:
                shown += os.read(screen, 1 << 16)
        os.close(screen)
        os.close(terminal)
        self.assertIn(b"C0#run()V\r\n  -> java.lang.Object#notify()V\r\n", shown)
        self.assertRegex(shown, rb"\r\d+ classes read; now in many.jar\x1b\[K\r\x1b\[K")
