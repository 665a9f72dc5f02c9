"""Builds each C and C++ example in the README and the docs.

A block with a main() is run, and so are bare statements, once they are wrapped in one. Any other
block with an #include is only compiled. A block fenced as `c sketch` is passed over.
"""

import re

from harness import BUILD, SOURCE
from outsider import CC, SANITIZE, OutsiderTest

COMPILERS = {"c": [CC, "-std=gnu11"], "cpp": ["c++", "-std=c++17"]}
FLAGS = ["-Wall", "-Wextra", "-Werror", "-Wno-unused", "-Wno-unused-parameter", "-pthread"]
INCLUDES = [f"-I{folder}" for folder in [SOURCE / "include", *SOURCE.glob("adapters/*/include")]]
HEADERS = ["etch/etch.h", "etch/gc.h", "setjmp.h", "stdio.h"]


def examples():
    for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
        text = page.read_text() if page.exists() else ""
        for block in re.finditer(r"^ *```(c|cpp)\n(.*?)^ *```$", text, re.MULTILINE | re.DOTALL):
            yield page, text.count("\n", 0, block.start(2)) + 1, block[1], block[2]


class DocExamplesTest(OutsiderTest):
    def check(self, page, line, language, code):
        code = f'#line {line} "{page}"\n{code}'
        if "#include" not in code:
            code = "".join(f"#include <{name}>\n" for name in HEADERS) + (
                f"int main(void) {{\n{code}return 0;\n}}\n"
            )
        source = self.write(f"example.{language}", code)
        compile = [*COMPILERS[language], *FLAGS, *INCLUDES, *SANITIZE, source]
        if "int main(" not in code:
            self.execute(*compile, "-c")
            return

        library = next(BUILD.glob("lib*/**/libetch.so")).parent
        boehm = ["-letch-boehm", "-lgc"] if "etch/boehm.h" in code else []
        self.execute(*compile, f"-L{library}", f"-Wl,-rpath,{library}", *boehm, "-letch")
        trace = f"{page.stem}-{line}.etch"
        self.execute("./a.out", ETCH_OUTPUT=trace)
        self.assertTrue(self.ask("info", trace)["clean"])

    def test_every_example_builds_and_runs(self):
        found = list(examples())
        self.assertTrue(found)
        for page, line, language, code in found:
            with self.subTest(f"{page.name}:{line}"):
                self.check(page, line, language, code)
