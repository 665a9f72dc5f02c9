"""The tarball and the Debian package, unpacked in a folder that the build knows nothing of."""

import shlex
import shutil
import unittest

from harness import BUILD
from outsider import CC, PROJECT, SANITIZE, OutsiderTest


class PackageTest(OutsiderTest):
    def pack(self, generator, ending):
        self.execute("cpack", "-G", generator, "--config", BUILD / "CPackConfig.cmake")
        (package,) = self.folder.glob("etch*" + ending)
        shutil.rmtree(self.folder / "_CPack_Packages")
        return package

    def assert_works(self, prefix):
        command = prefix / "bin/etch"
        build = self.build_project(
            f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_C_FLAGS=" + " ".join(SANITIZE)
        )
        self.assert_records(build / "app", command)
        self.assert_records(build / "app_static", command)

        (description,) = prefix.rglob("etch.pc")
        flags = self.execute("pkg-config", "--cflags", "--libs", description).stdout
        libraries = f"-Wl,-rpath,{description.parents[1]}"
        self.execute(
            CC, *SANITIZE, PROJECT / "app.c", *shlex.split(flags), libraries, "-o", "by-pc"
        )
        self.assert_records("./by-pc", command)

        self.execute(CC, *SANITIZE, PROJECT / "collects.c", "-lgc", "-o", "collects")
        record = [command, "record", "--gc", "-o", "gc.etch", "--"]
        self.execute(*record, "./collects", ASAN_OPTIONS="verify_asan_link_order=0")
        self.assertEqual(self.ask("gc", "gc.etch")["collectors"][0]["forced_cycles"], 2)
        preloaded = self.execute(
            *record,
            "printenv",
            "LD_PRELOAD",
            ASAN_OPTIONS="verify_asan_link_order=0:detect_leaks=0",
        )
        self.assertIn(str(prefix.resolve()), preloaded.stdout)

        for name in [
            "man/man1/etch-record.1",
            "bash-completion/completions/etch",
            "doc/etch/LICENSE",
        ]:
            self.assertTrue((prefix / "share" / name).is_file(), name)
        for path in prefix.rglob("*"):
            if path.suffix in (".pc", ".cmake"):
                self.assertNotIn(str(BUILD), path.read_text())

    def test_the_tarball(self):
        self.execute(
            "tar",
            "-xf",
            self.pack("TGZ", ".tar.gz"),
            "--one-top-level=moved",
            "--strip-components=1",
        )
        self.assert_works(self.folder / "moved")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this system makes no Debian packages")
    def test_the_debian_package(self):
        package = self.pack("DEB", ".deb")
        self.assertIn("libc6", self.execute("dpkg-deb", "--field", package, "Depends").stdout)
        self.execute("dpkg-deb", "--extract", package, "root")
        self.assert_works(self.folder / "root/usr")
