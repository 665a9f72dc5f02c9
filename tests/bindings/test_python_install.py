"""Installs the Python binding outside the checkout, with no network, and runs its example."""

import shutil
import sys

from binding_test import HERE, BindingTest
from harness import SOURCE

# The one that scripts/test installs pip, setuptools, wheel, greenlet and uvloop for.
PYTHON = "/usr/bin/python3" if shutil.which("apt-get") else sys.executable
PIP_OPTIONS = ["--no-build-isolation", "--no-index", "--no-deps", "--no-cache-dir"]
BUILD_SOURCE_PACKAGE = "from setuptools import build_meta; build_meta.build_sdist('dist')"


class InstallTest(BindingTest):
    def pip(self, command, *argv):
        # Unoptimised, it builds in a third of the time.
        self.execute(PYTHON, "-m", "pip", command, *PIP_OPTIONS, *argv, CFLAGS="-O0 -g0")

    def check_installation(self):
        package = self.folder / "packages/etch"
        self.assertTrue((package / "py.typed").exists() and (package / "_core.pyi").exists())
        example = SOURCE / "bindings/python/examples/orders.py"
        self.etch("record", "-o", "t.etch", "--", PYTHON, example, PYTHONPATH="packages")
        self.assertEqual(self.assert_whole()["links"], 500)
        expected = {(None, "order"): 500, ("order", "reserve_stock"): 500, (None, "invoice"): 500}
        self.assertEqual(self.parents(), expected)
        return package

    def test_from_a_git_url(self):
        url = f"git+{self.git_repository().as_uri()}#subdirectory=bindings/python"
        self.pip("install", "--target", "packages", url)
        self.check_installation()
        self.check_greenlets()
        self.check_uvloop()

    # These two are here because it is this Python that has their packages.

    def check_uvloop(self):
        program = [HERE / "python/unmodified.py", "tasks_on_uvloop"]
        self.execute(PYTHON, "-m", "etch", "-o", "t.etch", *program, PYTHONPATH="packages")
        self.assert_whole()
        parents = self.parents()
        self.assertEqual((parents[None, "request"], parents["request", "query"]), (51, 101))

    def check_greenlets(self):
        self.execute(PYTHON, HERE / "python/spans.py", "greenlets", PYTHONPATH="packages")
        self.assert_whole()
        expected = {(None, "main"): 1, (None, "request"): 20}
        self.assertEqual(
            self.parents(), expected | {("main", "parse"): 40, ("request", "parse"): 20}
        )

    def test_from_a_built_package(self):
        repository = self.git_repository()
        project = repository / "bindings/python"
        self.execute("env", "-C", project, PYTHON, "-c", BUILD_SOURCE_PACKAGE)
        source_package = shutil.move(next(project.glob("dist/*.tar.gz")), self.folder)
        shutil.rmtree(repository)
        self.pip("wheel", source_package)
        self.pip("install", "--target", "packages", next(self.folder.glob("*.whl")))

        [module] = self.check_installation().glob("_core*.so")
        exported = self.execute("nm", "-D", "--defined-only", "--just-symbols", module).stdout
        self.assertEqual(exported.split(), ["PyInit__core"])
