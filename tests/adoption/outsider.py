"""Builds programs as a project outside the checkout would."""

import os
from pathlib import Path

from harness import ETCH, EtchTest

PROJECT = Path(__file__).resolve().parent / "project"
CC = os.environ["CC"]
# A program must be built with the sanitizers of the library that it links.
SANITIZERS = os.environ["ETCH_TEST_SANITIZE"]
SANITIZE = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []


class OutsiderTest(EtchTest):
    def build_project(self, *options):
        self.execute("cmake", "-S", PROJECT, "-B", "app", "-G", "Ninja", *options)
        self.execute("cmake", "--build", "app")
        return self.folder / "app"

    def assert_records(self, program, command=ETCH):
        self.execute(command, "record", "-o", "app.etch", "--", program)
        self.assertRegex(self.execute(command, "summary", "app.etch").stdout, r"step\s.*\s3\s")
        self.assertEqual(self.counts("app.etch"), {"step": 3})
