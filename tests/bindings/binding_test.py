"""What the tests of both bindings share."""

import os
import re
import shutil
import sys
from pathlib import Path

from harness import BUILD, SOURCE, EtchTest

HERE = Path(__file__).resolve().parent


class BindingTest(EtchTest):
    def rows(self, query, trace="t.etch"):
        return self.ask("sql", trace, query)["rows"]

    def parents(self, trace="t.etch"):
        """{(parent's name, span's name): count}"""
        query = """SELECT parent.name, child.name, COUNT(*) FROM slice child
            LEFT JOIN slice parent ON parent.id = child.parent_id
            WHERE child.category != 'gc' AND child.dur != 0 GROUP BY 1, 2"""
        return {(parent, child): count for parent, child, count in self.rows(query, trace)}

    def values(self, name, trace="t.etch"):
        """{key: text} of the one event of that name."""
        query = f"""SELECT substr(key, 7), display_value FROM slice JOIN args USING (arg_set_id)
            WHERE name = '{name}'"""
        return dict(self.rows(query, trace))

    def spans(self, *traces):
        """{name: its row of the summary}, but for the collector's."""
        rows = self.ask("summary", *(traces or ["t.etch"]))["spans"]
        return {row["name"]: row for row in rows if row["category"] != "gc"}

    def span_counts(self, *traces):
        return {name: row["count"] for name, row in self.spans(*traces).items()}

    def assert_whole(self, *traces):
        info = self.ask("info", *(traces or ["t.etch"]))
        self.assertEqual(info["warnings"], [])
        self.assertEqual((info["clean"], info["incomplete"], info["dropped"]), (True, 0, 0))
        return info

    def examples_in(self, page, language):
        text = (SOURCE / "docs" / page).read_text()
        examples = re.findall(f"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
        self.assertTrue(examples)
        return examples

    def git_repository(self):
        """A repository with what the bindings need of the checkout, committed or not."""
        repository = self.folder / "repository"
        leave_out = shutil.ignore_patterns("build", "target", "Cargo.lock", "*.egg-info")
        for name in ["bindings", "include", "src/format", "src/record"]:
            shutil.copytree(SOURCE / name, repository / name, symlinks=True, ignore=leave_out)
        shutil.copy(SOURCE / "LICENSE", repository)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for command in [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "etch"]]:
            self.execute(*git, *command)
        return repository


class PythonTest(BindingTest):
    """Uses the extension of the build tree, under its sanitizers."""

    def setUp(self):
        super().setUp()
        package = self.folder / "packages/etch"
        shutil.copytree(SOURCE / "bindings/python/etch", package)
        shutil.copy(BUILD / "python/_core.so", package)

    def python(self, *argv, under=(), **options):
        """`under` is a command that runs it."""
        python = [sys.executable, "-W", "error"]
        if preload := os.environ["ETCH_TEST_PRELOAD"]:
            sanitized = ["ASAN_OPTIONS=detect_leaks=0", "PYTHONMALLOC=malloc"]
            python = ["env", f"LD_PRELOAD={preload}", *sanitized, *python]
        packages = str(self.folder / "packages")
        return self.execute(*under, *python, *argv, PYTHONPATH=packages, **options)
