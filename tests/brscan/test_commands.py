"""The answers of classes, edges, tests, path and verify."""

import json

from harness import BUILD, Case, compile_java, tiny_class, zipped

SHOP = """
package shop;
public class Cart {
    static final java.util.List<Object> LOG = Journal.open();
    Price price;
    int total() { return price.amount(); }
    Runnable later() { return () -> Journal.write(); }
    static void run(Runnable task) { task.run(); }
    @Note(Journal.class) java.util.Set<Sale> sales() { return null; }
}
interface Price { int amount(); }
class Sale implements Price { public int amount() { Journal.write(); return 1; } }
class Unrelated { public int amount() { System.exit(1); return 0; } }
class Journal {
    static java.util.List<Object> open() { return null; }
    static void write() { store.Disk.sync(); }
}
class Box<L extends Number, T> { class Lid {} Box<Integer, Sale>.Lid lid() throws Full { return null; } }
class Full extends Exception {}
@interface Note { Class<?> value(); }
package store;
public class Disk { public static void sync() {} }
"""


class Commands(Case):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        compile_java(cls.folder / "shop", SHOP)
        (cls.folder / "store").mkdir()
        (cls.folder / "shop/store").rename(cls.folder / "store/store")

    def chain(self, *arguments: str) -> list[tuple[str, ...]]:
        return [row[1:] for row in self.rows("path", *arguments, "shop:store")]

    def test_classes_lists_members_with_version_source_and_fingerprint(self) -> None:
        listing = json.loads(self.run_brscan("classes", "--format", "json", "shop")[0])["classes"]
        by_name = {item["name"]: item for item in listing}
        self.assertEqual([by_name[f"shop.{name}"]["kind"] for name in ("Price", "Note")], ["interface", "annotation"])
        self.assertEqual(by_name["shop.Cart#price:Lshop/Price;"]["kind"], "field")
        self.assertEqual(by_name["shop.Cart#total()I"]["source"], "Cart.java")
        self.assertGreaterEqual(by_name["shop.Cart"]["version"], 52)
        self.assertNotEqual(*(by_name[f"shop.{name}#amount()I"]["fingerprint"] for name in ("Sale", "Unrelated")))

    def test_duplicates_say_whether_the_code_is_the_same(self) -> None:
        for name, code in (("a.jar", b"\xb1"), ("b.jar", b"\xb1"), ("c.jar", b"\0\xb1")):
            self.write(name, zipped({"a/Tiny.class": tiny_class(code=code)}))
        self.assertEqual(
            self.rows("classes", "--duplicates", "a.jar", "b.jar", "c.jar"),
            [("duplicate", "a.Tiny", "same", "a.jar", "b.jar"), ("duplicate", "a.Tiny", "different", "a.jar", "c.jar")],
        )

    def test_edges_at_each_level(self) -> None:
        methods = self.rows("edges", "shop", "shop")
        self.assertIn(("shop.Cart#total()I", "shop.Price#amount()I"), methods)
        self.assertIn(("shop.Cart#later()Ljava/lang/Runnable;", "shop.Cart#lambda$later$0()V"), methods)
        self.assertEqual(len(methods), len(set(methods)))
        from_cart = {to for source, to in self.rows("edges", "--level", "class", "shop") if source == "shop.Cart"}
        self.assertEqual(from_cart, {"java.lang.Object", "java.lang.Runnable", "shop.Price", "shop.Journal"})
        # For Java 25, javac has an inner class check its outer instance with java.util.Objects.
        null_check = [("shop", "java.util")] * any("requireNonNull" in target for _, target in methods)
        self.assertCountEqual(
            self.rows("edges", "--level", "package", "shop"), [("shop", "java.lang"), ("shop", "store"), *null_check]
        )
        self.assertCountEqual(
            self.rows("edges", "--level", "jar", "shop", "store"),
            [("shop", "(elsewhere)"), ("shop", "store"), ("store", "(elsewhere)")],
        )
        self.assertIn(
            '  "shop" -> "store";\n', self.run_brscan("edges", "--format", "dot", "--level", "package", "shop")[0]
        )

    def test_all_references_adds_the_other_kinds(self) -> None:
        edges = set(self.rows("edges", "--all-references", "--kinds", "shop"))
        sales, lid = "shop.Cart#sales()Ljava/util/Set;", "shop.Box#lid()Lshop/Box$Lid;"
        expected = {
            ("shop.Cart#total()I", "shop.Cart#price:Lshop/Price;", "field"),
            ("shop.Cart#later()Ljava/lang/Runnable;", "java.lang.Runnable", "type"),
            ("shop.Sale", "shop.Price", "supertype"),
            ("shop.Box", "java.lang.Number", "class-bound"),
            (sales, "java.util.Set", "descriptor"),
            (sales, "shop.Sale", "signature"),
            (sales, "shop.Note", "invisible-annotation"),
            (sales, "shop.Journal", "annotation-value"),
            (lid, "shop.Box$Lid", "signature"),
            (lid, "shop.Full", "throws"),
        }
        self.assertEqual(expected - edges, set())

    def test_path_follows_overrides_lambdas_and_initialisers(self) -> None:
        write, sync = ("shop.Journal#write()V", "call"), ("store.Disk#sync()V", "call")
        self.assertEqual(
            self.chain("shop.Cart#total", "store.Disk"), [("shop.Sale#amount()I", "override"), write, sync]
        )
        for start in ("shop.Cart.later", "shop.Cart#run(Ljava/lang/Runnable;)V"):
            self.assertEqual(
                self.chain(start, "shop.Journal#write"), [("shop.Cart#lambda$later$0()V", "lambda"), write]
            )
        self.assertEqual(self.chain("shop.Cart#run", "shop.Journal#open")[0], ("shop.Cart#<clinit>()V", "initialiser"))
        self.assertEqual(self.chain("shop.Unrelated", "java.lang.System#exit"), [("java.lang.System#exit(I)V", "call")])

    def test_no_path_is_status_1_and_an_unknown_name_2(self) -> None:
        self.assertEqual(self.rows("path", "shop.Cart", "java.lang.System#exit", "shop", status=1), [])
        self.assertEqual(len(self.chain("--max-edges", "3", "shop.Cart#total", "store.Disk")), 3)
        self.run_brscan("path", "--max-edges", "2", "shop.Cart#total", "store.Disk", "shop:store", status=1)
        self.assertIn("shop.Car:", self.run_brscan("path", "shop.Car", "shop.Sale", "shop", status=2)[1])

    def test_verify_lists_what_the_agent_could_not_track(self) -> None:
        self.assertEqual(self.rows("verify", "shop"), [])
        entries = {
            "META-INF/versions/9/Long.class": tiny_class(b"Long", code=bytes(65530) + b"\xb1"),
            "Odd.class": tiny_class(b"Odd", code=b"\xff"),
        }
        self.assertEqual(
            self.rows("verify", self.write("hard.jar", zipped(entries)), status=1),
            [
                ("Long", "Long.run()V: its code would be longer than 64 KB", "hard.jar"),
                ("Odd", "Odd.run: its code is malformed", "hard.jar"),
            ],
        )

    def test_tests_names_the_framework(self) -> None:
        """compare_discovery.py checks which methods are found."""
        rows = self.rows("tests", str(BUILD / "tests/brscan/frameworks"))
        expected = {
            "Features#a feature has a name of its own": "spock",
            "Jupiter#composedTwice": "jupiter",
            "Jupiter$All": "suite",
            "NextGeneration#annotated": "testng",
            "Vintage$All": "junit4",
            "Vintage$Four#annotated": "junit4",
            "Vintage$Three#testByName": "junit3",
        }
        found = {row[0].removeprefix("frameworks."): row[1] for row in rows}
        self.assertEqual({test: found.get(test) for test in expected}, expected)

    def test_tests_finds_whole_classes_with_bases_on_the_classpath(self) -> None:
        names_only = """
            package io.kotest.core.spec.style; public abstract class FunSpec {}
            package com.tngtech.archunit.junit;
            @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface ArchTest {}
            abstract class Rules { @ArchTest static Object rule; }
            class Layers extends Rules {}
            class Spec extends io.kotest.core.spec.style.FunSpec {}
        """
        folder = compile_java(self.folder / "whole", names_only)
        listed = [f"{folder}/com/tngtech/archunit/junit/{name}.class" for name in ("Layers", "Spec")]
        self.assertEqual([row[1] for row in self.rows("tests", *listed)], ["kotest"])
        self.assertEqual([row[1] for row in self.rows("tests", "--classpath", folder, *listed)], ["archunit", "kotest"])
