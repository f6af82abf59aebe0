"""Runs the test_*.py files beside this one."""

import sys
import unittest
from pathlib import Path

result = unittest.TextTestRunner().run(unittest.defaultTestLoader.discover(str(Path(__file__).parent)))
failed = len(result.failures) + len(result.errors)
print(f"brscan: {max(result.testsRun - failed, 0)} passed, {failed} failed")
sys.exit(failed > 0 or result.testsRun == 0)
