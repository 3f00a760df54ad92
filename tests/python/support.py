"""What the tests of the Python package share. They import the one that is on the path."""

import os
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TINY = ROOT / "examples/tiny.py"


class Module:
    """Stands in for an IRModule."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.functions: dict[str, object] = {}

    def __str__(self) -> str:
        return self.text

    def script(self, show_meta: bool = False) -> str:
        return self.text + "# with weights\n" * show_meta


class InFolder(unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="fusescope ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
