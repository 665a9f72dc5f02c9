"""Where the names of sampled functions come from."""

import shutil
from pathlib import Path

from harness import BUILD
from sampling import SamplingTest


class SymbolsTest(SamplingTest):
    def setUp(self):
        super().setUp()
        self.subject = Path(shutil.copy(BUILD / "bin/stacks_subject", self.folder / "subject"))

    def record_subject(self):
        self.etch("record", "-o", "t.etch", "--stacks", "--", self.subject, "recurse")

    def run_subject_without_record(self):
        self.execute(
            self.subject,
            "recurse",
            ETCH_OUTPUT="t.etch",
            ETCH_STACKS="1",
            LD_PRELOAD=str(BUILD / "lib/libetch-stacks.so"),
            ASAN_OPTIONS="verify_asan_link_order=0",
        )

    def strip_subject(self, debug_file):
        (self.folder / debug_file).parent.mkdir(exist_ok=True)
        self.execute("objcopy", "--only-keep-debug", self.subject, debug_file)
        self.execute("objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", self.subject)

    def assert_has_source(self, functions):
        self.assertTrue(functions["render"]["file"].endswith("sampled.c"))

    def test_a_recorded_trace_stands_alone(self):
        self.record_subject()
        self.subject.unlink()
        self.assert_has_source(self.functions("--strict"))

    def test_any_other_trace_is_named_from_the_same_build_only(self):
        self.run_subject_without_record()
        self.assert_has_source(self.functions("--strict"))

        (self.folder / "old").mkdir()
        self.subject.rename(self.folder / "old/subject")
        shutil.copy(BUILD / "bin/stacks_host_subject", self.subject)
        answer = self.ask("summary", "t.etch", "--functions")
        self.assertRegex(answer["functions"][0]["name"], r"^subject\+0x[0-9a-f]+$")
        self.assertEqual([warning["kind"] for warning in answer["warnings"]], ["no_symbols"])
        self.assert_has_source(self.functions("--strict", ETCH_DEBUG_PATH="nowhere:old"))

    def test_a_debug_file_beside_the_program_is_found(self):
        self.strip_subject("subject.debug")
        self.record_subject()
        self.assert_has_source(self.functions())

    def test_a_stripped_program_can_be_named_later(self):
        self.strip_subject("elsewhere/subject.debug")
        self.record_subject()
        unnamed = next(iter(self.functions().values()))
        self.assertRegex(unnamed["name"], r"^subject\+0x")
        named = self.functions(ETCH_DEBUG_PATH="elsewhere")
        self.assert_has_source(named)
        self.assertEqual(named["render"]["self_ns"], unnamed["self_ns"])

    def test_cxx_names_are_demangled(self):
        self.record("--stacks", "stacks_cxx_subject")
        self.assertEqual(self.functions()["shop::Cart::add"]["caller"], "main")

    def test_generated_code_is_named_by_its_perf_map(self):
        Path(self.record("--stacks", "stacks_subject", "generated").stdout.strip()).unlink()
        self.assertEqual(self.functions()["JS:*count down.js:3"]["caller"], "run_generated_code")
