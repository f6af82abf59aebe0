"""An agent that cannot allocate leaves the JVM running, and claims nothing that hides a later failure."""

import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "commands"))
from harness import BR, BUILD, EVERY_TEST, POSTAGE, Case, junit, unrecorded

AGENT = f"-agentpath:{BUILD}/tests/hardening/starved-agent.so=br={BR}"
GROWTH = float(os.environ.get("STARVE_GROWTH", "3"))


class Starved(Case):
    def starve(self, first: int, last: int) -> bool:
        """False if the agent makes fewer allocations than that."""
        project, (java, _, *arguments) = unrecorded(), junit()
        done = project.run(java, AGENT, *arguments, env={"STARVE_FROM": str(first), "STARVE_TO": str(last)})
        self.assert_ran(done, EVERY_TEST)
        project.edit_postage(breaks=True)
        after = project.test()
        self.assertEqual((after.status, POSTAGE in after.ran), (1, True), (first, last, done, after))
        return "starved" in done.err

    def test_one_allocation_fails_or_all_from_then_on(self) -> None:
        first = 1
        while self.starve(first, first) and self.starve(first, sys.maxsize):
            first = int(first * GROWTH) + 1
        self.assertGreater(first, 100)
