"""Taking the library as source: FetchContent, and the drop-in."""

import json
import re
import shutil

from harness import SOURCE
from outsider import CC, PROJECT, OutsiderTest


class FromSourceTest(OutsiderTest):
    def make_repository(self):
        """A repository of the files as they are now, whether or not they are committed."""
        repository = self.folder / "etch"
        ignored = shutil.ignore_patterns(".*", "build*", "node_modules")
        shutil.copytree(
            SOURCE,
            repository,
            ignore=lambda folder, names: ignored(folder, names) if folder == str(SOURCE) else [],
        )
        shutil.copy(SOURCE / ".gitignore", repository)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        self.execute(*git, "init", "--initial-branch=main")
        self.execute(*git, "add", "--all")
        self.execute(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=test")
        return repository.as_uri()

    def test_fetch_content_builds_the_library_alone_and_leaves_its_parent_be(self):
        build = self.build_project(
            f"-DFROM_GIT={self.make_repository()}",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
            "-DCMAKE_CXX_COMPILER=/absent",
            "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON",
            "-DCMAKE_DISABLE_FIND_PACKAGE_Python3=ON",
        )
        self.assert_records(build / "app")
        self.assert_records(build / "app_static")

        built = {path.name for path in build.rglob("*.o")}
        self.assertEqual(built, {"app.c.o", "etch.c.o"})
        for entry in json.loads((build / "compile_commands.json").read_text()):
            if entry["file"].endswith("app.c"):
                self.assertEqual(re.findall(r" -[DOWfs]\S*", entry["command"]), [])
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())
        self.execute("cmake", "--install", build, "--prefix", self.folder / "prefix")
        self.assertFalse((self.folder / "prefix").exists())

    def test_the_drop_in_needs_only_a_compiler(self):
        self.execute("cmake", "-DOUTPUT=vendored", "-P", SOURCE / "cmake/drop_in.cmake")
        vendored = self.folder / "vendored"
        self.assertEqual({path.name for path in vendored.iterdir()}, {"etch", "etch.c", "LICENSE"})
        self.assertFalse(f"{SOURCE}/src/" in (vendored / "etch.c").read_text())

        flags = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-pthread", "-Ivendored"]
        for compiler in [CC, "clang"]:
            with self.subTest(compiler):
                self.execute(compiler, *flags, PROJECT / "app.c", "vendored/etch.c", "-o", "app")
                self.assert_records("./app")

        self.execute(
            CC, *flags, "-DETCH_DISABLE", PROJECT / "app.c", "vendored/etch.c", "-o", "off"
        )
        self.execute("./off", ETCH_OUTPUT="off.etch")
        self.assertFalse((self.folder / "off.etch").exists())
