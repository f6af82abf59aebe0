"""Runs at once, runs that are killed, and a full disk each leave the index whole or absent, and the next run right."""

import os
import random
import signal
import subprocess
import time
import unittest

from fleet import CLASSES, EVERY_TEST, PATIENT, Checkout, TeamCase, part, recorded, scratch_folder
from harness import BR, finish

KILLS = int(os.environ.get("KILLS", "10"))


class Crashes(TeamCase):
    def assert_whole(self, project: Checkout) -> None:
        self.succeed(project.br("index", "show"))
        self.succeed(Checkout().br("index", "merge", str(project.root)))

    def test_runs_at_once_lose_neither_a_pass_nor_a_failure(self) -> None:
        project = recorded()
        project.edit(0)
        project.edit(1, "X")
        project.edit(2)
        launcher = project.command()[: -len(CLASSES)]
        runs = [project.start(*launcher, f"fleet.C{n}Test") for n in range(3)]
        self.assertEqual([finish(run).status for run in runs], [0, 1, 0])
        self.assert_whole(project)
        self.assert_ran(project.check(), part(1), status=1)

    def test_killed_at_random_moments(self) -> None:
        """Each round breaks one part and mends the last. Half of the kills wait for the tests' end, to hit the fold."""
        project, chance = recorded(), random.Random(8)
        began = time.monotonic()
        project.check()
        length = time.monotonic() - began
        store = f"{scratch_folder()}{PATIENT}"
        env = os.environ | {"TMPDIR": str(scratch_folder()), "BR_STORE": store, "BR_PUSH": "true"}
        for turn in range(KILLS):
            broken = turn % len(CLASSES)
            project.edit((turn - 1) % len(CLASSES), str(turn % 10))
            project.edit(broken, "X")
            project.commit()
            quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(project.command(), cwd=project.root, env=env, start_new_session=True, **quiet) as run:
                if turn % 2:
                    any(line.startswith(b"Tests run") for line in run.stdout)
                time.sleep(chance.uniform(0, length / 8 if turn % 2 else length))
                os.killpg(run.pid, signal.SIGKILL)
            self.assert_whole(project)
            self.assertLessEqual(part(broken), project.selected("--store", store))
        done = project.check()
        self.assertEqual((done.status, part(broken) <= done.ran), (1, True), done)
        self.assertEqual(project.selected(), part(broken))

    def test_full_disk(self) -> None:
        """On a small file system in a namespace of its own. The run that cannot save has found a failure."""
        project = recorded()
        if project.run("unshare", "-rm", "mount", "-t", "tmpfs", "none", ".blastradius").status != 0:
            raise unittest.SkipTest("this machine allows no mount in a namespace")
        script = """mount -t tmpfs -o size=256k none .blastradius && "$@" >/dev/null 2>&1 || exit
            touch gremlin3; cat /dev/zero >.blastradius/filler
            BR_ALL=true "$@" >/dev/null
            rm .blastradius/filler; "$0" index show >/dev/null && "$@" """
        done = project.run("unshare", "-rm", "sh", "-c", script, BR, *project.command())
        self.assertRegex(done.err, "cannot write .*index: No space left")
        self.assert_ran(done, EVERY_TEST, status=1, says="TRACK")
