"""What each macro means."""

from recording import INCOMPLETE, RecordingTest


class MacrosTest(RecordingTest):
    def values_by_name(self):
        return {each.name: each.args for each in self.slices()}

    def test_a_scope_ends_with_its_block(self):
        self.record("scopes")
        self.assertEqual(self.outline(), "outer >turn >>point >turn >last")

    def test_an_end_closes_the_innermost_span_of_its_category(self):
        self.record("end_by_category")
        self.assertEqual(
            self.values_by_name(), {"first": {"ended": "first"}, "second": {"ended": "second"}}
        )

    def test_an_end_never_closes_a_scope(self):
        self.record("end_passes_over_scopes")
        self.assertEqual(self.values_by_name(), {"by_hand": {"ended": "by_hand"}, "scope": {}})
        self.assertEqual(self.info()["incomplete"], 0)

    def test_with_no_open_span_of_their_category_they_do_nothing(self):
        self.record("nothing_open")
        self.assertEqual(self.values_by_name(), {"other": {}})
        self.assertEqual(self.info()["warnings"], [])

    def test_next_leaves_no_time_between_spans(self):
        self.record("next")
        parse, plan, run = self.slices()
        self.assertEqual(self.outline(), "parse plan run")
        self.assertEqual((parse.ts + parse.dur, plan.ts + plan.dur), (plan.ts, run.ts))
        self.assertEqual((parse.args, plan.args), ({}, {"rows": "2"}))

    def test_late_values_go_to_the_open_span_of_their_category(self):
        self.record("late_values")
        self.assertEqual(
            self.values_by_name(), {"outer": {"early": "1", "late": "2"}, "inner": {"late": "3"}}
        )

    def test_counters_keep_their_values_and_unit(self):
        self.record("counters")
        self.assertEqual(
            self.rows(
                "SELECT name, unit, value FROM counter"
                " JOIN counter_track ON counter_track.id = track_id ORDER BY ts, counter.id"
            ),
            [["heap", "bytes", -5], ["load", None, 0.25], ["heap", "bytes", 1 << 40]],
        )

    def test_async_spans_pair_by_id_across_threads(self):
        self.record("async_spans")
        self.assertCountEqual(
            [(each.args, each.dur == INCOMPLETE) for each in self.slices()],
            [
                ({"begun": "1", "ended": "1"}, False),
                ({"begun": "2"}, True),
                ({"begun": "3", "ended": "3"}, False),
            ],
        )

    def test_a_link_reaches_other_threads_and_processes(self):
        self.record("links")
        self.assertEqual(
            self.rows(
                "SELECT a.name, b.name FROM flow"
                " JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in",
                self.folder,
            ),
            [["cause", "effect"]] * 2,
        )

    def test_a_derived_snapshot_joins_its_object_and_an_id_can_be_used_again(self):
        self.record("objects")
        self.assertEqual(
            self.rows("SELECT name, address FROM object"), [["Layer", "0x7"], ["Layer", "0x7"]]
        )

    def test_values_are_evaluated_once_if_the_category_is_on(self):
        self.record("evaluation", 1)

    def test_values_are_not_evaluated_if_the_category_is_off(self):
        self.record("evaluation", 0, ETCH_CATEGORIES="-app")

    def test_values_are_not_evaluated_without_a_session(self):
        self.scenario("evaluation", 0)
        self.assertEqual(self.files(), [])

    def test_errno_is_kept_when_system_calls_fail(self):
        self.scenario("errno_is_kept")
        self.assertGreater(self.info()["dropped"], 0)


class MacrosInCxxTest(MacrosTest):
    program_name = "macros_cxx_test"
