"""Finding an index with git."""

import shutil

from fleet import EVERY_TEST, Checkout, TeamCase, part, recorded, scratch_folder, unrecorded


def restore_cache(source: Checkout, target: Checkout) -> Checkout:
    shutil.copytree(source.root / ".blastradius" / "index", target.root / ".blastradius" / "index")
    return target


class Base(TeamCase):
    @classmethod
    def setUpClass(cls) -> None:
        """The branch `change` edits part 1. After it forked, part 2 changed on main, which recorded that too."""
        cls.origin = recorded()
        cls.fork = cls.origin.git("rev-parse", "HEAD")
        cls.origin.git("switch", "-qc", "change")
        cls.origin.edit(1)
        cls.origin.commit()
        cls.origin.git("switch", "-q", "main")
        cls.origin.edit(2)
        cls.origin.commit()
        assert cls.origin.check().ran == part(2)

    def checkout(self, *options: str) -> Checkout:
        return restore_cache(self.origin, self.origin.clone(*options))

    def test_what_landed_on_the_target_since_is_not_counted(self) -> None:
        clone = self.checkout()
        clone.git("switch", "-q", "change")
        self.assert_ran(clone.check(), part(1), says=f"index of {self.fork[:11]}")
        self.assertEqual(clone.selected(), set())

    def test_shallow_clone_finds_the_parent_that_it_lacks(self) -> None:
        self.assert_ran(self.checkout("--depth=1", "--branch=change").check(base="main"), part(1), says="base 'main'")

    def test_partial_and_sparse_clone(self) -> None:
        clone = self.checkout("--branch=change", "--filter=blob:none")
        clone.git("sparse-checkout", "set", "classes")
        self.assert_ran(clone.check(), part(1))

    def test_without_history_the_newest_index_serves(self) -> None:
        clone = self.checkout("--branch=change")
        shutil.rmtree(clone.root / ".git")
        clone.git("init", "-q")
        clone.commit()
        self.assert_ran(clone.check(), part(1, 2))

    def test_detached_merge_and_squash_start_from_the_target(self) -> None:
        for how in ("--no-ff", "--squash"):
            with self.subTest(how):
                clone = self.checkout()
                next(clone.root.glob(".blastradius/index/*.index")).unlink()
                clone.git("switch", "-q", "--detach")
                clone.git("merge", how, "--no-commit", "origin/change")
                clone.commit()
                self.assert_ran(clone.check(), part(1))

    def test_base_names_the_target(self) -> None:
        clone = self.checkout()
        next(clone.root.glob(".blastradius/index/*.index")).unlink()
        self.assert_ran(clone.check(base="change"), part(2))

    def test_worktree_and_submodule(self) -> None:
        outer, worktree, submodule = self.origin.clone(), Checkout(), Checkout()
        worktree.root = scratch_folder()
        outer.git("worktree", "add", "-q", str(worktree.root), "change")
        outer.git("submodule", "add", "-q", "-b", "change", self.origin.root.as_uri(), "inner")
        submodule.root = outer.root / "inner"
        for checkout in (worktree, submodule):
            self.assert_ran(restore_cache(self.origin, checkout).check(), part(1))

    def test_failure_overrides_the_older_pass_of_a_snapshot(self) -> None:
        clone = self.checkout()
        gremlin = clone.write("gremlin5", "")
        self.assert_ran(clone.check(all=True), EVERY_TEST, status=1)
        clone.git("switch", "-q", "change")
        self.assert_ran(clone.check(), part(1, 5), status=1)
        gremlin.unlink()
        self.assert_ran(clone.check(), part(5))
        self.assertEqual(clone.selected(), set())


class Snapshots(TeamCase):
    def test_dirty_tree_takes_none(self) -> None:
        for spoil in (lambda project: project.edit(0), lambda project: project.write("src/New.java", "")):
            project = unrecorded()
            spoil(project)
            self.assert_ran(project.check(), EVERY_TEST)
            self.assertEqual(project.snapshots(), set())

    def test_bound_and_prune_spare_the_base(self) -> None:
        project = recorded()
        commits = [project.git("rev-parse", "HEAD")]
        project.git("switch", "-qc", "change")
        for _ in range(9):
            commits.append(project.commit())
            self.succeed(project.check())
        self.assertEqual(len(project.snapshots()), 8)
        self.assertLess({commits[0], commits[9]}, project.snapshots())
        litter = project.write(".blastradius/index/killed.index.1.tmp", "")
        self.succeed(project.br("index", "prune"))
        self.assertEqual((project.snapshots(), litter.exists()), ({commits[0], commits[9]}, False))
        self.assertEqual(project.selected(), set())
