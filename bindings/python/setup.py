"""Builds the extension with a copy of libetch inside it.

In the checkout, libetch/ holds links to the library's sources. A source package has the files.
"""

import re
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithLibrary(build_ext):  # type: ignore[misc]
    """Compiles libetch as one unit, in which its parts can be inlined into each other."""

    def build_extension(self, extension: Extension) -> None:
        unit = Path(self.build_temp, "libetch.c")
        unit.parent.mkdir(parents=True, exist_ok=True)
        sources = sorted(glob("record/**/*.c", root_dir="libetch/src", recursive=True))
        unit.write_text("".join(f'#include "{source}"\n' for source in sources))
        extension.sources.append(str(unit))
        super().build_extension(extension)


core = Extension(
    "etch._core",
    sources=sorted(glob("extension/*.c")),
    depends=glob("extension/*.h"),
    include_dirs=["libetch/include", "libetch/src"],
    # A module is loaded with dlopen, when the space for static TLS may be gone.
    define_macros=[("_GNU_SOURCE", "1"), ("ETCH_ONE_UNIT", "1"), ("ETCH_DYNAMIC_TLS", "1")],
    extra_compile_args=["-std=gnu11", "-pthread", "-fvisibility=hidden", "-fno-plt"],
    extra_link_args=["-pthread", "-Wl,--version-script=extension/exports.map,-z,nodelete,-z,now"],
)
version = re.findall(r'"(.*)"', Path("libetch/include/etch/detail/version.h").read_text())[0]
setup(version=version, ext_modules=[core], cmdclass={"build_ext": BuildWithLibrary})
