"""Names that are made at run time."""

from recording import WRAPPING_TICKS, RecordingTest


class NamesTest(RecordingTest):
    def test_the_same_texts_give_the_same_handle_and_are_copied(self):
        self.record("interning", ETCH_CATEGORIES="-off")
        self.assertEqual([each[:2] for each in self.slices()], [("call", "lua")])

    def test_sub_names_extend_a_name(self):
        self.record("sub_names")
        self.assertEqual(self.outline(), "call.main >call >call.print >>whole")

    def test_up_to_eight_values_of_every_type(self):
        self.record("values")
        every, late = self.slices()
        self.assertEqual(
            every.args,
            dict(a="true", b="-1", c="2", d="0.5", e="0x0", f="text", g="ab", h=f"{1:032x}"),
        )
        self.assertEqual(late.args, dict(a="true", b="-1", c="2"))

    def test_every_kind_of_event_has_a_function(self):
        self.record("other_kinds")
        info = self.info()
        self.assertEqual([info[key] for key in ("counter_samples", "objects", "links")], [2, 1, 1])
        self.assertEqual(self.outline(), "vm.wait vm.cause vm.effect")

    def test_null_handles_do_nothing(self):
        self.record("null_handles")
        self.assert_accounts_for(0)

    def test_a_very_long_name_is_cut_between_characters(self):
        self.record("given_name", "€" * 2000)
        self.assertEqual(len(self.names()), 2)
        for name in self.names():
            self.assertRegex(name, "^€{200,}…$")

    def test_threads_are_named_by_the_system_or_by_a_call(self):
        self.record("thread_names")
        self.assertCountEqual(
            [thread["name"] for thread in self.info()["threads"]],
            ["from system", "a given name of over 16 bytes"],
        )

    def check_names_go_inline(self, count, width):
        self.scenario("full_table", count, width)
        self.assertEqual(self.outline(), "open" + " >macro >>interned.sub" * 2)
        self.assertEqual(self.slices()[3].args, {"key": "1"})
        self.assertEqual({each.category for each in self.slices()}, {"late"})
        self.assert_accounts_for(WRAPPING_TICKS + 5)

    def test_names_go_inline_when_the_table_has_no_more_numbers(self):
        self.check_names_go_inline(count=270_000, width=1)

    def test_names_go_inline_when_the_file_has_no_more_room_for_them(self):
        self.check_names_go_inline(count=140_000, width=100)

    def test_the_last_definition_of_a_unit_holds(self):
        self.record("defined_again")
        self.assertEqual(self.rows("SELECT unit FROM counter_track"), [["bytes"]])
