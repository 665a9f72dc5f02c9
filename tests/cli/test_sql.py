"""etch sql: its tables, functions, output and errors. Look-ups are judged by plain SQLite."""

import csv
import io
import math
import random
import re
import sqlite3
from fractions import Fraction

from harness import SOURCE, EtchTest, span


def event(phase, name, ts, tid=1, **fields):
    return {"ph": phase, "cat": "app", "name": name, "pid": 1, "tid": tid, "ts": ts, **fields}


EVENTS = [
    event("M", "thread_name", 0, args={"name": "main"}),
    event("M", "process_name", 0, args={"name": "server"}),
    span("reply", 70, 5, tid=2),
    span("request", 10, 50, user={"id": 7, "tags": ["a", {"b": 1.5}]}, ok=True, **{"x.y": None}),
    {**span("read", 20, 10), "tdur": 4},
    event("i", "tick", 40),
    event("B", "open", 90),
    event("b", "fetch", 12, id=1),
    event("e", "fetch", 80, tid=2, id=1),
    event("s", "hop", 25, id=1),
    event("f", "hop", 71, tid=2, id=1, bp="e"),
    event("C", "heap", 35, args={"used": 3}),
    event("C", "heap", 30, args={"used": 2.5, "free": 1}),
    event("N", "Layer", 15, id="0x2a"),
    event("O", "Layer", 16, id="0x2a", args={"snapshot": {"width": 640}}),
    event("D", "Layer", 18, id="0x2a"),
]


class SqlTest(EtchTest):
    def setUp(self):
        super().setUp()
        self.trace = self.write("t.json", EVENTS)

    def rows(self, query, *options):
        return self.ask("sql", self.trace, query, *options)["rows"]

    def error(self, *argv):
        return self.etch("sql", *argv, status=2).stderr


class Tables(SqlTest):
    def test_slices_are_numbered_by_time(self):
        self.assertEqual(
            self.rows("SELECT id, name, ts, dur, self_dur, thread_dur, parent_id FROM slice"),
            [
                [0, "request", 10000, 50000, 40000, None, None],
                [1, "fetch", 12000, 68000, 68000, None, None],
                [2, "read", 20000, 10000, 10000, 4000, 0],
                [3, "tick", 40000, 0, 0, None, 0],
                [4, "reply", 70000, 5000, 5000, None, None],
                [5, "open", 90000, -1, None, None, None],
            ],
        )

    def test_threads_and_processes(self):
        query = """SELECT DISTINCT tid, thread.name, is_main_thread, process.name FROM slice
                   JOIN thread_track ON track_id = thread_track.id JOIN thread USING (utid)
                   JOIN process USING (upid) ORDER BY tid"""
        self.assertEqual(self.rows(query), [[1, "main", 1, "server"], [2, None, 0, "server"]])
        query = """SELECT slice.name, type, pid FROM slice
                   JOIN process_track ON track_id = process_track.id JOIN process USING (upid)"""
        self.assertEqual(self.rows(query), [["fetch", "async", 1]])

    def test_ids_that_are_text(self):
        self.trace = self.write("t.json", [span("a", 1, 1, tid="gpu"), span("b", 1, 1, tid=3)])
        self.assertEqual(self.rows("SELECT tid FROM thread ORDER BY tid"), [[3], ["gpu"]])
        self.assertEqual(self.rows("SELECT count(*) FROM thread WHERE tid = 'gpu'"), [[1]])

    def test_counters_flows_and_bounds(self):
        query = "SELECT ts, name, value FROM counter JOIN counter_track k ON track_id = k.id"
        self.assertEqual(
            sorted(self.rows(query)),
            [[30000, "heap free", 1], [30000, "heap used", 2.5], [35000, "heap used", 3]],
        )
        self.assertEqual(self.rows("SELECT slice_out, slice_in FROM flow"), [[2, 4]])
        self.assertEqual(self.rows("SELECT * FROM trace_bounds"), [[10000, 90000]])

    def test_objects(self):
        query = """SELECT o.name, address, o.ts, dur, s.ts, EXTRACT_ARG(arg_set_id, 'args.width')
                   FROM object o JOIN object_snapshot s ON object_id = o.id"""
        self.assertEqual(self.rows(query), [["Layer", "0x2a", 15000, 3000, 16000, 640]])

    def test_args(self):
        query = """SELECT key, flat_key, value_type, display_value, EXTRACT_ARG(arg_set_id, key)
                   FROM slice JOIN args USING (arg_set_id) ORDER BY args.id"""
        self.assertEqual(
            self.rows(query),
            [
                ["args.user.id", "args.user.id", "int", "7", 7],
                ["args.user.tags[0]", "args.user.tags", "string", "a", "a"],
                ["args.user.tags[1].b", "args.user.tags.b", "real", "1.5", 1.5],
                ["args.ok", "args.ok", "bool", "true", 1],
                ["args.x.y", "args.x.y", "null", None, None],
            ],
        )

    def test_values_are_read_whenever_a_query_could_see_them(self):
        self.assertEqual(self.rows("SELECT * FROM slice LIMIT 1")[0][8], 0)
        self.assertEqual(
            self.rows("CREATE VIEW v AS SELECT id FROM ARGS; SELECT count(*) FROM v"), [[6]]
        )

    def test_keys_that_lead_nowhere_are_null(self):
        for key in ("user", "user.tags[2]", "user.tags[x]", "user.idx", "user.id.x", "ok[0]", ""):
            query = f"SELECT EXTRACT_ARG(arg_set_id, 'args.{key}') FROM slice WHERE id = 0"
            self.assertEqual(self.rows(query), [[None]], key)
        self.assertEqual(self.rows("SELECT EXTRACT_ARG(-1, 'args.ok')"), [[None]])

    def test_a_wrong_prefix_is_pointed_out(self):
        self.etch("convert", self.trace, "-o", "t.pftrace")
        query = "SELECT max(EXTRACT_ARG(arg_set_id, '%s.user.id')) FROM slice"
        right = self.ask("sql", "t.pftrace", query % "debug")
        self.assertEqual((right["rows"], right["warnings"]), ([[7]], []))
        wrong = self.ask("sql", "t.pftrace", query % "args")
        self.assertEqual(wrong["rows"], [[None]])
        self.assertIn("'debug.user.id'", wrong["warnings"][0]["message"])

    def test_gc_tables_agree_with_the_gc_command(self):
        heap = {"usedHeapSizeBefore": 900, "usedHeapSizeAfter": 200}
        events = [
            span("MinorGC", 10, 5, type="allocation failure", **heap),
            span("MajorGC", 50, 20, type="testing", **heap),
            span("V8.GC_MC_MARK", 52, 8),
        ]
        self.trace = self.write("t.json", events)
        keys = ("collector", "kind", "cause", "forced", "freed_bytes", "promoted_bytes")
        cycles = self.ask("gc", self.trace)["cycles"]
        self.assertEqual(len(cycles), 2)
        self.assertEqual(
            self.rows(f"SELECT {', '.join(keys)}, pause_dur FROM gc_cycle"),
            [[cycle[key] for key in keys] + [sum(cycle["pauses_ns"])] for cycle in cycles],
        )
        self.assertEqual(
            self.rows("SELECT ts, dur, cycle_id FROM gc_pause"),
            [[10000, 5000, 0], [50000, 20000, 1]],
        )
        self.assertEqual(
            self.rows("SELECT work, counted_as, self_dur, cycle_id FROM gc_phase"),
            [["mark", "pause", 8000, 1]],
        )

    def test_the_manual_has_every_column_and_its_examples_run(self):
        manual = (SOURCE / "docs/sql.md").read_text()
        columns = self.rows(
            "SELECT t.name, c.name FROM sqlite_master t JOIN pragma_table_info(t.name) c"
        )
        self.assertIn(["gc_phase", "work"], columns)
        self.assertEqual(
            {n for row in columns for n in row} - set(re.findall(r"\w+", manual)), set()
        )
        examples = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
        self.assertEqual([len(self.rows(example)) for example in examples], [2, 1, 0, 0, 2])

    def test_selection_applies(self):
        self.assertEqual(self.rows("SELECT name FROM slice", "--thread", "2"), [["reply"]])

    def test_tables_cannot_be_changed(self):
        self.assertIn("may not be modified", self.error(self.trace, "DELETE FROM slice"))


class PerfettoLibrary(SqlTest):
    def test_views_add_threads_and_processes(self):
        include = "INCLUDE PERFETTO MODULE slices.with_context; "
        query = "SELECT name, thread_name, process_name, tid, pid FROM {} WHERE dur > 20000"
        on_thread = ["request", "main", "server", 1, 1]
        self.assertEqual(self.rows(include + query.format("thread_slice")), [on_thread])
        self.assertEqual(
            self.rows(query.format("thread_or_process_slice")),
            [on_thread, ["fetch", None, "server", None, 1]],
        )
        self.assertEqual(self.rows("SELECT name, pid FROM process_slice"), [["fetch", 1]])

    def test_another_module_is_refused(self):
        query = "INCLUDE PERFETTO MODULE android.startup; SELECT 1"
        self.assertIn("no such module", self.error(self.trace, query))

    def test_a_query_may_define_a_view_of_the_same_name(self):
        query = "CREATE VIEW thread_slice AS SELECT 7; SELECT * FROM thread_slice"
        self.assertEqual(self.rows(query), [[7]])

    def test_time_units(self):
        query = "SELECT name, time_to_us(dur) FROM slice WHERE dur > time_from_us(60)"
        self.assertEqual(
            self.rows("INCLUDE PERFETTO MODULE time.conversion;" + query), [["fetch", 68]]
        )

    def test_relatives(self):
        query = """SELECT s.name, a.name, (SELECT count(*) FROM descendant_slice(s.id))
                   FROM slice s LEFT JOIN ancestor_slice(s.id) a ON a.depth = 0 WHERE s.id < 3"""
        self.assertEqual(
            self.rows(query), [["request", None, 2], ["fetch", None, 0], ["read", "request", 0]]
        )
        pairs = ("0, 2", "2, 0", "0, 0", "1, 2", "0, 99")
        query = "SELECT " + ", ".join(f"slice_is_ancestor({pair})" for pair in pairs)
        self.assertEqual(self.rows(query), [[1, 0, 0, 0, None]])

    def test_flows_are_followed(self):
        def counts(table):
            query = f"SELECT (SELECT count(*) FROM {table}(slice_id)) FROM slice ORDER BY id"
            return [count for (count,) in self.rows(query)]

        self.assertEqual(counts("FOLLOWING_FLOW"), [1, 0, 1, 0, 0, 0])
        self.assertEqual(counts("PRECEDING_FLOW"), [0, 0, 0, 0, 1, 0])
        self.assertEqual(counts("DIRECTLY_CONNECTED_FLOW"), [0, 0, 1, 0, 1, 0])

    def test_both_spellings_of_an_annotation_key(self):
        source = self.write("keys.json", [span("a", 1, 1, **{"http.code": 200, "at[0]": 5})])
        self.trace = self.folder / "keys.pftrace"
        self.etch("convert", source, "-o", self.trace)
        keys = ("http.code", "http_code", "at[0]", "at_0_", "httpXcode")
        cells = ", ".join(f"EXTRACT_ARG(arg_set_id, 'debug.{key}')" for key in keys)
        self.assertEqual(self.rows(f"SELECT {cells} FROM slice"), [[200, 200, 5, 5, None]])


class Percentile(SqlTest):
    def test_nearest_rank(self):
        generator = random.Random(1)
        for values in (
            [generator.randrange(-(2**62), 2**62) for _ in range(1000)],
            [generator.choice([-2, 0.5, 3, -7.25]) for _ in range(37)],
            [5],
        ):
            percents = ["0", "0.1", "29", "50", "99.9", "100"]
            query = "WITH t(x) AS (VALUES (NULL), {}) SELECT {} FROM t".format(
                ", ".join(f"({value})" for value in values),
                ", ".join(f"percentile(x, {percent})" for percent in percents),
            )
            ranks = [max(1, math.ceil(Fraction(p) * len(values) / 100)) for p in percents]
            self.assertEqual(self.rows(query), [[sorted(values)[rank - 1] for rank in ranks]])

    def test_of_nothing_is_null(self):
        self.assertEqual(self.rows("SELECT percentile(dur, 50) FROM slice WHERE 0"), [[None]])

    def test_misuse(self):
        for call in ("dur, 101", "dur, NULL", "dur, id", "name, 50"):
            query = f"SELECT percentile({call}) FROM slice"
            self.assertIn("percentile(x, p) takes", self.error(self.trace, query))


class Output(SqlTest):
    CELLS = "SELECT NULL a, -9223372036854775808 b, 0.1 c, '=1,\"' || char(27) d, '' e, x'00ff' f"

    def test_json(self):
        result = self.ask("sql", self.trace, self.CELLS)
        self.assertEqual(result["columns"], list("abcdef"))
        self.assertEqual(result["rows"], [[None, -(2**63), 0.1, '=1,"\x1b', "", "X'00FF'"]])

    def test_csv_keeps_text_from_running(self):
        text = self.etch("sql", self.trace, self.CELLS, "--csv").stdout
        header, row = csv.reader(io.StringIO(text))
        self.assertEqual(header, list("abcdef"))
        self.assertEqual(row[:3], ["", str(-(2**63)), "0.1"])
        self.assertTrue(row[3].startswith("'=1,\""))
        self.assertNotIn("\x1b", text)

    def test_table(self):
        query = "SELECT name || char(27) AS name, parent_id FROM slice WHERE id IN (0, 2)"
        self.assertEqual(
            self.etch("sql", self.trace, query).stdout.splitlines(),
            ["name         parent_id", "request\\x1b       NULL", "read\\x1b             0"],
        )

    def test_a_script_gives_its_last_result(self):
        script = (
            "\ufeff-- slow ones\r\nCREATE TABLE slow AS SELECT name FROM slice WHERE dur > 6e4;"
        )
        self.write("q.sql", script + "\r\nSELECT * FROM slow; /* done */ -- really")
        result = self.ask("sql", self.trace, "--file", "q.sql")
        self.assertEqual((result["rows"], result["warnings"]), ([["fetch"]], []))
        result = self.ask("sql", self.trace, "-f", "-", stdin=b"SELECT 1; SELECT 2")
        self.assertEqual(result["rows"], [[2]])
        self.assertEqual(result["warnings"][0]["kind"], "rows_not_shown")


class Errors(SqlTest):
    def test_the_place_is_shown(self):
        lines = self.error(self.trace, "SELECT 1;\n\tSELECT 'é', nme FROM slice").splitlines()
        self.assertIn("line 2, column 14: no such column: nme; did you mean name?", lines[-3])
        self.assertEqual(lines[-1].index("^"), lines[-2].index("nme"))

    def test_an_unknown_table(self):
        message = self.error(self.trace, "SELECT * FROM slices")
        self.assertIn("column 15: no such table: slices; did you mean slice?", message)

    def test_a_query_is_checked_before_the_trace_is_read(self):
        self.assertIn("syntax error", self.error("absent.json", "SELEC 1"))
        self.assertIn("absent.json", self.error("absent.json", "SELECT 1"))

    def test_usage(self):
        self.assertIn("give a trace and then a query", self.error(self.trace))
        self.assertIn("no statement", self.error(self.trace, " ; "))
        self.assertIn("q.sql", self.error(self.trace, "-f", "q.sql"))
        self.assertIn("not both", self.error(self.trace, "SELECT 1", "--csv", "--json"))

    def test_memory_is_limited(self):
        query = "SELECT length(randomblob(50e6))"
        self.assertIn("out of memory", self.error(self.trace, query, "--max-memory", "20M"))


def random_spans(generator, count):
    names = ["a", "B", "b", "7", "é", ""]
    return [
        span(
            generator.choice(names),
            generator.randrange(-50, 2000),
            generator.choice([0, 1, 3, 40, 10**7]),
            tid=generator.randrange(4),
        )
        for _ in range(count)
    ]


def random_query(generator):
    """A look-up for each of some rows, which is made by scanning at first and later by index."""
    numbers = ["id", "ts", "dur", "track_id", "depth", "parent_id"]
    conditions = []
    for _ in range(generator.randrange(4)):
        column = generator.choice([*numbers, "name"])
        value = generator.choice(
            [f"o.{column}"] * 4
            + [f"o.{column} + 0.5", f"o.{column} || ''", "upper(o.name) COLLATE NOCASE", "o.depth"]
            + ["7", "'7'", "NULL", "x'00'", "1e300"]
        )
        relation = generator.choice(["=", "=", "IS", "<", "<=", ">", ">="])
        conditions.append(f"s.{column} {relation} {value}")
    direction = generator.choice(["", " DESC"])
    order = [*generator.sample([*numbers[1:], "name"], generator.randrange(3)), "id"]
    return """SELECT (SELECT group_concat(id) FROM (SELECT id FROM slice s WHERE {} ORDER BY {}))
              FROM slice o WHERE o.id % 50 = 0 ORDER BY o.id""".format(
        " AND ".join(conditions) or "1", ", ".join(column + direction for column in order)
    )


OVERLAP_TESTS = [
    "b.ts < a.ts + a.dur AND b.ts + b.dur > a.ts",
    "a.ts <= (b.dur + b.ts) AND b.ts <= a.ts + a.dur AND b.track_id = a.track_id",
    "a.ts BETWEEN b.ts AND b.ts + b.dur",
    "NOT (b.ts + b.dur > a.ts)",
    "b.ts + b.dur > a.ts OR b.name = 'a'",
    "b.ts + b.dur >= a.ts + 0.5 AND b.ts + b.dur > a.ts * 2 - a.dur",
    "(b.ts + b.dur > a.ts) = 0",
    "a.depth BETWEEN 0 AND b.ts + b.dur > a.ts",
]


class LookUps(SqlTest):
    def test_random_look_ups_agree_with_an_ordinary_table(self):
        generator = random.Random(1)
        self.trace = self.write("t.json", random_spans(generator, 600))
        plain = sqlite3.connect(":memory:")
        self.addCleanup(plain.close)
        plain.execute(
            """CREATE TABLE slice (id INTEGER, ts INTEGER, dur INTEGER, track_id INTEGER,
               depth INTEGER, parent_id INTEGER, name TEXT)"""
        )
        plain.executemany(
            "INSERT INTO slice VALUES (?, ?, ?, ?, ?, ?, ?)",
            self.rows("SELECT id, ts, dur, track_id, depth, parent_id, name FROM slice"),
        )
        queries = [random_query(generator) for _ in range(300)]
        queries += [
            "SELECT name || ':' || count(*) FROM slice GROUP BY name",
            "SELECT DISTINCT parent_id FROM slice ORDER BY 1 DESC",
            "SELECT min(parent_id) FROM slice",
            *(f"SELECT count(*) FROM slice a JOIN slice b ON {test}" for test in OVERLAP_TESTS),
            "SELECT id FROM slice WHERE name IN ('a', 'b', 7, 'é', 'x') ORDER BY ts, id",
            "SELECT count(*) FROM slice WHERE name = 'a' OR depth = 1",
            "SELECT count(c.id) FROM slice p LEFT JOIN slice c ON c.parent_id = p.id",
        ]
        script = "".join(
            f"INSERT INTO answers SELECT {number}, * FROM ({query} LIMIT 9999);"
            for number, query in enumerate(queries)
        )
        self.write("q.sql", f"CREATE TABLE answers (number, cell); {script} SELECT * FROM answers")
        answers = self.ask("sql", self.trace, "-f", "q.sql")["rows"]
        for number, query in enumerate(queries):
            got = [cell for asked, cell in answers if asked == number]
            self.assertEqual(got, [cell for (cell,) in plain.execute(query)], query)

    def test_joins_look_up_their_inner_table(self):
        self.trace = self.write("t.json", random_spans(random.Random(1), 600))
        for condition in (
            "b.parent_id = a.id",
            "b.track_id = a.track_id AND b.ts BETWEEN a.ts AND a.ts + a.dur",
        ):
            plan = self.rows(
                f"EXPLAIN QUERY PLAN SELECT 1 FROM slice a JOIN slice b ON {condition}"
            )
            outer, inner = (row[-1].split()[-1] for row in plan)
            self.assertNotEqual(inner, outer, "the inner table is scanned as the outer one is")

    def test_a_join_on_overlap_visits_few_pairs(self):
        """One span outlasts all the others. A quadratic plan would visit 5 billion pairs."""
        count = 100000
        spans = [span("step", 10 * i, 15, tid=i % 2) for i in range(count)]
        self.trace = self.write("t.json", [span("all", 0, 10 * count + 10, tid=3), *spans])
        query = f"SELECT count(*) FROM thread_slice a JOIN thread_slice b ON {OVERLAP_TESTS[0]}"
        self.assertEqual(self.rows(query), [[1 + 2 * count + count + 2 * (count - 1)]])

    def test_reading_less_changes_no_answer(self):
        """A second statement makes etch read every slice."""
        self.trace = self.write("t.json", random_spans(random.Random(2), 300))
        lists = ("ts, dur, self_dur", "id, parent_id", "depth", "track_id", "rowid", "cat, file")
        for columns in (*lists, "thread_dur, EXTRACT_ARG(arg_set_id, 'args.x')"):
            for condition in ("name = 'a'", "ts BETWEEN 100000 AND 900000", "ts > 1.5e6"):
                query = f"SELECT {columns} FROM slice WHERE {condition} ORDER BY {columns}"
                self.assertEqual(self.rows(query), self.rows("BEGIN; " + query), query)
