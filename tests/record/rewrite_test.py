"""An .etch file that convert writes tells the same as those it was made from."""

from recording import KILLED, TRACE, RecordingTest, warning_kinds

COPY = "copy.etch"
VALUES = "(select group_concat(key || '=' || ifnull(display_value, 'null')) from args a"
VALUES += " where a.arg_set_id = s.arg_set_id)"
QUERIES = [
    f"select s.ts, s.dur, s.thread_dur, s.name, s.category, s.depth, p.ts, {VALUES}"
    " from slice s left join slice p on p.id = s.parent_id order by 1, 2, 4, 6",
    "select a.ts, b.ts from flow join slice a on a.id = slice_out join slice b on b.id = slice_in"
    " order by 1, 2",
    "select ts, value, name, unit from counter join counter_track t on t.id = track_id order by 1",
    "select tid, name from thread order by 1",
]
# A file cannot say that an async span was given up, so later ones with its id nest in it.
RING_QUERIES = [
    QUERIES[0].replace(
        "s.depth, p.ts", "iif(s.name = 'job', null, s.depth), iif(s.name = 'job', null, p.ts)"
    ),
    *QUERIES[1:],
]
COUNTS = ("clean", "spans", "incomplete", "instants", "counter_samples", "links", "objects")


class RewriteTest(RecordingTest):
    program_name = "command_test"
    queries = QUERIES

    def content(self, *argv):
        info = self.ask("info", *argv)
        counts = {key: info[key] for key in (*COUNTS, "dropped", "overwritten")}
        tables = [self.ask("sql", *argv, query)["rows"] for query in self.queries]
        return [counts, *tables, self.ask("gc", *argv)["cycles"]]

    def assert_survives(self, *argv):
        self.etch("convert", *argv, "-o", COPY)
        self.assertLessEqual(warning_kinds(self.info(COPY)), {"dropped", "overwritten"})
        for original, copy in zip(self.content(*argv), self.content(COPY), strict=True):
            self.assertTrue(original)
            self.assertTrue(original == copy, first_difference(original, copy))

    def test_every_kind_of_event(self):
        for seed in range(3):
            self.record("mix", seed, ETCH_CPU_TIME="b")
            self.assert_survives(TRACE)

    def test_a_wrapped_ring(self):
        self.queries = RING_QUERIES
        self.record("mix", 3, ETCH_MODE="ring", ETCH_MAX_BYTES="256K")
        self.assertGreater(self.info()["overwritten"], 0)
        self.assert_survives(TRACE)

    def test_a_merge_with_a_crashed_trace(self):
        self.record("mix", 4)
        self.scenario("mix", 5, "crash", status=KILLED, ETCH_OUTPUT="dead.etch")
        self.assert_survives(TRACE, "dead.etch")

    def test_self_time_and_time_that_fibers_were_suspended(self):
        self.record("mix", 6)
        self.etch("convert", TRACE, "-o", COPY)
        query = "select ts, name, self_dur from slice order by 1, 2, 3"
        self.assertTrue(self.rows(query) == self.rows(query, COPY))
        causes = [self.ask("explain", path, "crossing")["causes"] for path in (TRACE, COPY)]
        self.assertIn("suspended", [cause["kind"] for cause in causes[0]])
        extra = [{(cause["name"], cause["extra_ns"]) for cause in each} for each in causes]
        self.assertEqual(extra[0], extra[1])

    def test_two_sessions_of_a_process_nest_around_a_span_that_was_given_up(self):
        self.scenario("unwinds_in_two_sessions")
        self.etch("convert", "a.etch", "b.etch", "-o", COPY)
        self.assertEqual(self.outline(COPY), "outer >skipped? >after")

    def test_short_threads_and_fibers_share_chunks(self):
        self.record("one_track_a_request", 400)
        self.etch("convert", TRACE, "-o", COPY)
        self.assertTrue(self.content(TRACE) == self.content(COPY))
        self.assertLess((self.folder / COPY).stat().st_size, 400 * 1024)
        tracks = "select t.name, s.ts from slice s join track t on t.id = s.track_id order by 2, 1"
        self.assertTrue(self.rows(tracks) == self.rows(tracks, COPY))
        third = self.info()["duration_ns"] // 3
        window = ("--from", f"{third}ns", "--to", f"{2 * third}ns")
        self.assertEqual(self.counts(COPY, *window), self.counts(TRACE, *window))

    def test_a_cut(self):
        self.record("mix", 7)
        middle = f"{self.info()['duration_ns'] // 2}ns"
        for selection in (["--from", middle], ["--category", "b"], ["--name", "job"]):
            self.etch("convert", TRACE, *selection, "-o", COPY)
            selected = self.counts(TRACE, *selection)
            self.assertTrue(selected)
            # The copy also keeps what began before the window and lasts into it.
            copied = self.counts(COPY)
            for name, count in selected.items():
                self.assertTrue(count <= copied[name] <= count + 40 * ("--from" in selection))

    def test_places_in_the_source_are_kept(self):
        self.record("mix", 7)
        self.etch("convert", TRACE, "-o", COPY)
        self.assertTrue(self.info()["locations"])
        self.assertCountEqual(self.info(COPY)["locations"], self.info()["locations"])


def first_difference(original, copy):
    if isinstance(original, dict):
        return original, copy
    pairs = zip(original, copy, strict=False)
    return next((pair for pair in pairs if pair[0] != pair[1]), (len(original), len(copy)))
