"""A shared folder as the store, and what a hostile one cannot do."""

import os

import forge
from fleet import EVERY_TEST, PATIENT, Checkout, TeamCase, part, recorded, scratch_folder, unrecorded
from harness import BR


class FolderStore(TeamCase):
    def setUp(self) -> None:
        self.store = scratch_folder() / "not yet" / "there"

    def push(self, project: Checkout, says: str = "pushed 1 index") -> None:
        self.succeed(project.br("index", "push", "--store", f"{self.store}{PATIENT}"), says)

    def test_only_push_writes(self) -> None:
        main = unrecorded()
        self.assert_ran(main.check(store=self.store), EVERY_TEST)
        self.assertFalse(self.store.exists())
        self.assert_ran(main.check(store=self.store, push=True), set())
        clone = main.clone()
        folder = os.path.relpath(self.store, clone.root)
        clone.write(".blastradius.conf", f"ignore = gremlin*\r\nStore = {folder}{PATIENT}\r\n")
        clone.edit(1)
        self.assert_ran(clone.check(), part(1))
        self.assertEqual(len(list(self.store.iterdir())), 1)

    def test_pull_takes_the_merge_base_and_later_failures(self) -> None:
        main = recorded()
        self.push(main)
        clone = main.clone()
        main.edit(2)
        main.commit()
        main.write("gremlin7", "")
        self.assert_ran(main.check(all=True), EVERY_TEST, status=1)
        self.push(main)
        clone.edit(1)
        self.succeed(clone.br("index", "pull", "--store", f"{self.store}{PATIENT}"), "nearest")
        self.assert_ran(clone.check(), part(1, 7))

    def test_shards_may_each_push(self) -> None:
        for shard in ("1/2", "2/2"):
            self.succeed(unrecorded().check(store=self.store, push=True, shard=shard))
        self.assert_ran(unrecorded().check(store=self.store), set())

    def test_dirty_tree_is_not_published_under_its_commit(self) -> None:
        project = unrecorded()
        project.edit(1)
        self.succeed(project.check())
        self.push(project, "uncommitted changes")
        project.git("checkout", ".")
        self.push(project, "no commit's name")
        self.assertEqual({path.name.split("-")[2] for path in self.store.iterdir()}, {"uncommitted"})
        self.assert_ran(unrecorded().check(store=self.store), part(1))

    def test_damaged_store_is_a_miss(self) -> None:
        self.push(recorded())
        (bundle,) = self.store.iterdir()
        bundle.write_bytes(bundle.read_bytes()[:-1])
        self.assert_ran(unrecorded().check(store=self.store), EVERY_TEST, says="damaged")
        bundle.unlink()
        os.mkfifo(bundle)
        self.succeed(unrecorded().br("index", "pull", "--store", f"{self.store}{PATIENT}"), "not a plain file")

    def test_failed_push_says_so(self) -> None:
        project = recorded()
        done = project.br("index", "push", "--store", str(project.write("file", "")))
        self.assertEqual(done.status, 1)
        self.assertIn("Not a directory", done.err)


class HostileStore(TeamCase):
    def setUp(self) -> None:
        self.store, self.project = scratch_folder(), recorded()
        (self.latest,) = self.project.root.glob(".blastradius/index/*.index")
        self.name = self.project.task("select")["name"]

    def test_names_cannot_lead_out_of_the_folder(self) -> None:
        outside = scratch_folder()
        for name in ("../../escaped.index", f"{outside}/escaped.index", "escaped.sh", "a\0/escaped.index"):
            store = scratch_folder()
            forge.publish(store, {name: self.latest.read_bytes()})
            self.succeed(self.project.br("index", "pull", "--store", f"{store}{PATIENT}"), "damaged")
        forge.publish(self.store, {"escaped.index": self.latest.read_bytes()}, commit="..")
        self.succeed(self.project.br("index", "pull", "--store", f"{self.store}{PATIENT}"), "no index")
        self.assertEqual([*self.project.root.rglob("escaped*"), *outside.iterdir()], [])

    def test_link_in_a_restored_cache_is_not_followed(self) -> None:
        outside = scratch_folder()
        (self.latest.parent / "uncommitted").symlink_to(outside)
        forge.publish(self.store, {self.latest.name: self.latest.read_bytes()})
        self.succeed(self.project.br("index", "pull", "--store", f"{self.store}{PATIENT}"), "pulled")
        self.assertEqual(list(outside.iterdir()), [])

    def test_small_index_cannot_take_much_memory(self) -> None:
        many_nodes = b"\0\0\0\0" + forge.varint(5_000_000) + bytes(15_000_000)
        for body in (bytes(100_000_000), many_nodes):
            store = scratch_folder()
            forge.publish(store, {self.latest.name: forge.index(body)})
            done = self.project.run("time", "-f", "%M", BR, "index", "pull", "--store", f"{store}{PATIENT}")
            self.succeed(done, "too much memory")
            self.assertLess(int(done.err.split()[-1]), 100_000)

    def test_paths_without_end_are_not_read(self) -> None:
        pipe = self.store / "pipe"
        os.mkfifo(pipe)
        paths = (b"/dev/zero", b"/proc/self/pagemap", bytes(pipe))
        nodes = [*(forge.input_node(forge.FILE, path) for path in paths), forge.input_node(forge.DECLARED, b"/*")]
        self.latest.write_bytes(forge.graph(self.name, nodes, self.project.git("rev-parse", "HEAD").encode()))
        self.assertIn("the declared input /* is gone", self.project.task("select")["changes"])

    def test_commit_is_no_expression_for_git(self) -> None:
        self.latest.write_bytes(forge.graph(self.name, [], commit=b":/(a*)*$(id)"))
        self.assertEqual(self.project.task("select")["reason"], "the index is damaged")
