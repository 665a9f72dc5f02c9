"""What the libraries export and need. A line may be added to a list of symbols, never removed."""

import re
from pathlib import Path

from harness import BUILD, EtchTest

HERE = Path(__file__).resolve().parent


def library(name):
    return next(BUILD.glob(f"lib*/**/{name}"), None)


class SymbolTest(EtchTest):
    def symbols(self, *argv):
        """Without those that the toolchain adds, which start with an underscore."""
        listing = self.execute("nm", "--defined-only", "--extern-only", *argv).stdout
        return sorted(re.findall(r"^\w+ [^A] ([^_]\S*)$", listing, re.MULTILINE))

    def assert_exports(self, name):
        frozen = (HERE / f"{name}.symbols").read_text().split()
        self.assertEqual(self.symbols("--dynamic", library(f"{name}.so")), sorted(frozen))

    def test_the_library_exports_its_list(self):
        self.assert_exports("libetch")

    def test_the_adapter_exports_its_list(self):
        if not library("libetch-boehm.so"):
            self.skipTest("the adapter is not built")
        self.assert_exports("libetch-boehm")

    def test_the_static_library_takes_no_name_that_its_host_might_use(self):
        names = self.symbols(library("libetch.a"))
        self.assertIn("etch_start", names)
        self.assertEqual([name for name in names if not name.startswith("etch_")], [])

    def test_the_library_keeps_its_soname_and_needs_only_libc(self):
        listing = self.execute("readelf", "--dynamic", library("libetch.so"), LC_ALL="C").stdout
        self.assertIn("soname: [libetch.so.2]", listing)
        for needed in re.findall(r"Shared library: \[(.*)\]", listing):
            self.assertRegex(needed, r"^(libc|libpthread|lib[a-z]+san)\.so|^ld-")
