"""Builds projects outside the checkout with the Rust binding, and reads what they record."""

import shutil
import tarfile
from pathlib import Path

from binding_test import HERE, BindingTest
from harness import BUILD, SOURCE

CRATE = SOURCE / "bindings/rust"
# It outlasts the test, so that the crates from elsewhere are built once.
TARGET = BUILD / "cargo"
MISTAKES = {
    "at most 8 values": 'etch::scope!("a", "b", '
    + "".join(f"{k} = 1, " for k in "abcdefghi")
    + ")",
    "cannot have a NUL": 'etch::instant!("a", "b\\0c")',
    "Vec<u8>: Value": 'etch::instant!("a", "b", list = vec![1u8])',
    "str: Number": 'etch::counter!("a", "b", "3")',
    "cannot be sent": 'let span = etch::span!("a", "b"); std::thread::spawn(|| drop(span))',
    "ends when this is dropped": 'etch::span!("a", "b")',
}


class RustTest(BindingTest):
    def setUp(self):
        super().setUp()
        if Path("/usr/share/cargo/registry").exists():
            self.write("cargo/config.toml", (CRATE / "debian-crates.toml").read_text())

    def cargo(self, *argv, **options):
        places = {"CARGO_HOME": str(self.folder / "cargo"), "CARGO_TARGET_DIR": str(TARGET)}
        quickly = {"CFLAGS": "-O0", "CARGO_INCREMENTAL": "0", "CARGO_PROFILE_DEV_DEBUG": "false"}
        return self.execute("cargo", *argv, **places, **quickly, **options)

    def build_project(self, origin, *programs):
        manifest = (HERE / "rust/Cargo.toml").read_text()
        self.write("app/Cargo.toml", manifest.replace('path = "../../../bindings/rust"', origin))
        for program in programs:
            self.write(f"app/src/bin/{program.name}", program.read_text())
        self.cargo("build", "--manifest-path", "app/Cargo.toml")

    def scenario(self, name):
        output = self.execute(TARGET / "debug/scenarios", name).stdout
        self.info = self.assert_whole()
        return output

    def test_examples_from_a_git_url(self):
        origin = f'git = "{self.git_repository().as_uri()}"'
        self.build_project(origin, *CRATE.glob("examples/*.rs"))

        self.etch("record", "-o", "t.etch", "--", TARGET / "debug/queue")
        self.assertEqual(self.assert_whole()["links"], 1000)
        pairs = [(None, "submit"), (None, "job"), ("job", "load"), ("job", "sort")]
        self.assertEqual(self.parents(), dict.fromkeys(pairs, 1000))

        self.etch("record", "-o", "t.etch", "--", TARGET / "debug/futures")
        self.assertEqual(self.assert_whole()["instants"], 200)
        self.assertEqual(self.parents(), {(None, "request"): 200, ("request", "query"): 400})

    def test_a_built_package(self):
        repository = self.git_repository()
        manifest = repository / "bindings/rust/Cargo.toml"
        shutil.rmtree(TARGET / "package", ignore_errors=True)
        self.cargo("package", "--no-verify", "--manifest-path", manifest)
        with tarfile.open(next(TARGET.glob("package/*.crate"))) as archive:
            archive.extractall(self.folder / "unpacked")
        shutil.rmtree(repository)
        [crate] = self.folder.glob("unpacked/*")
        self.build_project(f'path = "{crate}"', HERE / "rust/src/bin/scenarios.rs")

        for name in dir(self):
            if name.startswith("check_"):
                with self.subTest(name):
                    getattr(self, name)()
        self.cargo("test", "--doc", "--features=tracing", "--manifest-path", crate / "Cargo.toml")

    def check_values(self):
        self.scenario("values")
        numbers = {"yes": "true", "small": "-3", "large": str(2**64 - 1), "real": "1.5"}
        texts = {"text": "é<", "id": f"{2**64 + 1:032x}", "a.path": "/a", "made": "7"}
        self.assertEqual(self.values("all"), numbers | texts)
        self.assertEqual(self.values("text"), {"text": "é<"})
        self.assertEqual(self.values("note"), {"text": "é<"})
        self.assertEqual(self.values("pair"), {"first": "1", "second": "2"})
        self.assertEqual(self.values("id"), {"id": f"{5:032x}", "rows": "3"})
        self.assertEqual(self.info["instants"], 2)
        self.assertEqual(self.rows("SELECT value FROM counter ORDER BY ts"), [[3], [0.5]])

    def check_each_instance_of_a_generic_function_keeps_its_type(self):
        self.scenario("generics")
        query = """SELECT display_value, COUNT(*) FROM slice JOIN args USING (arg_set_id)
            GROUP BY 1"""
        self.assertEqual(dict(self.rows(query)), {"7": 4, "text": 4, "0.5": 4})

    def check_guards_end_on_another_thread_and_in_a_panic(self):
        self.scenario("guards")
        self.assertEqual(self.span_counts(), {"moved": 1, "panicking": 1})

    def check_sessions(self):
        errors = self.scenario("sessions").splitlines()
        causes = ["missing/t.etch: No such", "notes.txt: .*not a trace", 'trigger "request"', '"-"']
        for error, cause in zip(errors, causes, strict=True):
            self.assertRegex(error, cause)
        self.assertEqual(self.span_counts("snapshot.etch"), {"heard": 1})
        self.assertEqual(self.ask("info", "snapshot.etch")["instants"], 0)

    def check_a_tokio_task_is_one_span(self):
        self.scenario("tokio_tasks")
        pairs = [(None, "request"), ("request", "query"), ("query", "parse"), ("request", "side")]
        expected = dict.fromkeys([*pairs, (None, "side")], 100) | {("side", "parse"): 200}
        self.assertEqual(self.parents(), expected)
        self.assertEqual(self.info["links"], 100)
        self.assertGreaterEqual(self.spans()["request"]["min_ns"], 10_000_000)

    def check_fields(self):
        self.scenario("fields")
        numbers = {key: str(number + 1) for number, key in enumerate("abcdefgh")}
        self.assertEqual(self.values("wide"), numbers | {"list": "[1]", "late": "yes"})
        self.assertEqual(self.info["instants"], 2)
        self.assertIn(["answered 1"], self.rows("SELECT string_value FROM args"))

    def check_an_event_keeps_its_fields_past_the_eighth(self):
        self.scenario("wide_events")
        self.assertEqual(self.info["instants"], 2)
        query = "SELECT key, display_value FROM slice JOIN args USING (arg_set_id) ORDER BY ts, key"
        values = [(key.split(".")[-1], value) for key, value in self.rows(query)]
        seven = [(key, str(number + 1)) for number, key in enumerate("abcdefg")]
        others = f'signed=-8 large={2**64 - 1} real=0.5 yes=true id={2**64:032x} text="x \\"y\\"=1"'
        self.assertEqual(values, [*seven, ("h", "8"), *seven, ("other_fields", others)])

    def check_a_span_that_many_threads_enter(self):
        self.scenario("shared_span")
        self.assertEqual(self.span_counts(), {"shared": 1, "closed elsewhere": 1, "part": 4000})

    def check_the_examples_in_the_manual(self):
        code = "".join(self.examples_in("rust.md", "rust"))
        self.write("app/src/main.rs", f"fn main() -> std::io::Result<()> {{ {code} Ok(()) }}")
        self.cargo("run", "--manifest-path", "app/Cargo.toml", "--bin", "outsider")

    def check_mistakes_do_not_compile(self):
        for message, statement in MISTAKES.items():
            self.write("app/src/main.rs", f"#![deny(warnings)]\nfn main() {{ {statement}; }}")
            done = self.cargo("build", "--manifest-path", "app/Cargo.toml", status=101)
            self.assertRegex(done.stderr.replace("etch::", ""), message)
        (self.folder / "app/src/main.rs").unlink()
