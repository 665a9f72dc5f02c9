"""How values are typed and copied."""

from recording import RecordingTest

CUT = "…"
BUDGET_BYTES = 4096


class ValuesTest(RecordingTest):
    def values_of(self, name):
        first, second = (each.args for each in self.slices() if each.name == name)
        self.assertEqual(first, second)
        return first

    def assert_values(self, name, expected):
        shown = " ".join(f"{key}={value}" for key, value in self.values_of(name).items())
        self.assertEqual(shown, expected)

    def test_signed_integers(self):
        self.record("numbers")
        self.assert_values(
            "signed", f"char=-128 short=-7 int={-(2**31)} long={-(2**63)} enum=-3 field=-2"
        )

    def test_unsigned_integers(self):
        self.record("numbers")
        self.assert_values(
            "unsigned", f"char=255 short=65535 int={2**32 - 1} long={2**64 - 1} size=4 field=31"
        )

    def test_bools_floats_pointers_and_wide_numbers(self):
        self.record("numbers")
        values = self.values_of("others")
        self.assertEqual(
            [float(values[key]) for key in ("float", "double", "long", "infinite")],
            [0.5, -1e300, 2.5, float("inf")],
        )
        self.assertEqual(
            [values[key] for key in ("yes", "no", "pointer", "wide")],
            ["true", "false", "0x1230", f"{0xA:016x}" + "f" * 16],
        )

    def test_strings(self):
        self.record("strings")
        self.assert_values("texts", "literal=café array=array empty= null=NULL part=abc after=1")

    def test_eight_values_of_mixed_sizes(self):
        self.record("strings")
        self.assert_values("eight", f"a=1 b={2:032x} c=3 d=4 e=12345678 f=6.5 g=123456789 h=array")

    def test_strings_are_copied_at_the_call(self):
        self.record("copied_at_the_call")
        self.assert_values("span", "text=before")

    def test_strings_of_every_length_are_read_to_their_end_and_no_further(self):
        self.record("never_read_past_their_end")
        self.assertEqual(
            sorted(each.args["text"] for each in self.slices()),
            ["x" * (index // 4) for index in range(2400)],
        )

    def test_a_lone_string_may_be_null_or_too_long(self):
        self.record("lone_string")
        self.assert_values("lone", "text=NULL")
        self.record("lone_string", "a" * 5000)
        self.assert_values("lone", "text=" + "a" * BUDGET_BYTES + CUT)

    def test_values_of_every_shape_are_whole_at_the_ends_of_chunks(self):
        rounds = 4000
        self.record("shapes_across_chunks", rounds)
        expected = []
        for number in range(rounds):
            expected += [
                ("word", 0, f"{number}"),
                ("pair", 1, f"{number} {-number}"),
                ("string", 2, "abcdefghijklmnopq"[: number % 18]),
                ("words", 3, f"{number} {-number} 3"),
                ("mixed", 4, f"text {number}"),
                ("instant", 5, f"{number}"),
            ]
        found = [(each.name, each.depth, " ".join(each.args.values())) for each in self.slices()]
        self.assertEqual(found, expected)
        self.assertEqual(self.info()["incomplete"], 0)

    def test_an_event_holds_4_kib_of_strings(self):
        first, second = "a" * 3000, "b" * (BUDGET_BYTES - 3000)
        self.record("given_texts", first, second)
        self.assertEqual(self.values_of("given"), dict(first=first, second=second, after="1"))

    def test_a_longer_string_is_cut_between_characters_and_marked(self):
        for padding in range(4):
            text = "a" * padding + "😀" * 2000
            self.record("given_texts", text, "short")
            values = self.values_of("given")
            kept = text.encode()[:BUDGET_BYTES].decode(errors="ignore")
            self.assertEqual(values, dict(first=kept + CUT, second="short", after="1"))


class ValuesInCxxTest(ValuesTest):
    program_name = "values_cxx_test"

    def test_strings_views_and_scoped_enums(self):
        self.record("cxx_types")
        text = "a string that is too long to be kept inline"
        self.assert_values(
            "cxx", f"string={text} temporary={text}! view=string empty= enum=200 null=0x0"
        )

    def test_each_instance_of_a_template_has_its_own_types(self):
        self.record("cxx_types")
        values = [each.args["value"] for each in self.slices() if each.name == "template"]
        self.assertEqual(values, ["1", "one"])

    def test_an_exception_ends_a_scope(self):
        self.record("exception")
        self.assertEqual(self.outline(), "thrown_through caught")
