"""The Spark job on local[2], judged by etch on one machine. Run it with ./test."""

import gzip
import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

import etch_spark
from etch_spark import explain_traces, query_traces
from pyspark.sql import SparkSession

ETCH = os.environ["ETCH_COMMAND"]
TRACE_COUNT = 24
TOTALS = "SELECT name, count(*) AS spans, sum(dur) AS total_ns FROM slice GROUP BY name"
SETTINGS = {
    "spark.master": "local[2]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "2",
    # Snappy, the default, loads the wrong native library where musl is installed beside glibc.
    "spark.sql.parquet.compression.codec": "gzip",
}


def ask(*argv: object) -> dict[str, list[object]]:
    output = subprocess.run([ETCH, *map(str, argv), "--json"], capture_output=True, check=True)
    result: dict[str, list[object]] = json.loads(output.stdout)
    return result


def make_trace(seed: int) -> bytes:
    generator = random.Random(seed)
    events = [
        {
            "ph": "X",
            "name": generator.choice(["read", "parse", "=é"]),
            "pid": seed,
            "ts": 100 * i,
            "dur": generator.randrange(1, 99),
            "args": {"number": seed if seed else 0.5, "mixed": seed if seed else "none"},
        }
        for i in range(50)
    ]
    return json.dumps(events).encode()


class SparkJob(unittest.TestCase):
    folder: Path
    fleet: Path
    good: list[Path]
    bad: list[Path]
    spark: SparkSession

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.fleet = cls.folder / "fleet"
        (cls.fleet / "rack 2").mkdir(parents=True)
        cls.good = [cls.fleet / f"host{seed}.json" for seed in range(TRACE_COUNT - 2)]
        for seed, path in enumerate(cls.good):
            path.write_bytes(make_trace(seed))
        cls.good += [cls.fleet / "rack 2/packed.json.gz", cls.fleet / "rack 2/cut 100%.json"]
        cls.good[-2].write_bytes(gzip.compress(make_trace(100)))
        cls.good[-1].write_bytes(make_trace(101)[:-20])
        cls.bad = [cls.fleet / "empty.json", cls.fleet / "notes.txt"]
        cls.bad[0].write_bytes(b"")
        cls.bad[1].write_bytes(b"not a trace\n")
        (cls.fleet / ".hidden").write_bytes(b"not a trace\n")
        cls.spark = SparkSession.builder.config(map=dict(SETTINGS)).getOrCreate()
        cls.addClassCleanup(cls.spark.stop)
        cls.spark.sparkContext.setLogLevel("OFF")
        cls.spark.sparkContext.addPyFile(etch_spark.__file__)

    def test_rows_agree_with_etch_on_each_trace(self) -> None:
        results = query_traces(self.spark, str(self.fleet), TOTALS, etch=ETCH)
        self.assertEqual(results.rows.columns, ["trace_path", "name", "spans", "total_ns"])
        self.assertCountEqual(
            [(row[0], list(row[1:])) for row in results.rows.collect()],
            [(str(path), row) for path in self.good for row in ask("sql", path, TOTALS)["rows"]],
        )
        self.assertCountEqual([row[0] for row in results.failures.collect()], map(str, self.bad))
        self.assertEqual([row[0] for row in results.warnings.collect()], [str(self.good[-1])])

    def test_totals_agree_with_etch_on_the_directory(self) -> None:
        for path in (str(self.fleet), self.fleet.as_uri()):
            results = query_traces(self.spark, path, TOTALS, etch=ETCH)
            self.assertCountEqual(
                map(list, results.rows.groupBy("name").sum("spans", "total_ns").collect()),
                ask("sql", self.fleet, TOTALS)["rows"],
            )
            failed = [Path(row[0]).name for row in results.failures.collect()]
            self.assertCountEqual(failed, [path.name for path in self.bad])

    def test_a_column_takes_the_type_that_holds_every_trace(self) -> None:
        query = """SELECT ts, EXTRACT_ARG(arg_set_id, 'args.number') AS value,
                   EXTRACT_ARG(arg_set_id, 'args.mixed') AS Value, NULL AS trace_path
                   FROM slice LIMIT 1"""
        rows = query_traces(self.spark, str(self.fleet / "host[01].json"), query, etch=ETCH).rows
        self.assertEqual(
            rows.dtypes[1:],
            [
                ("ts", "bigint"),
                ("value", "double"),
                ("Value_2", "string"),
                ("trace_path_2", "string"),
            ],
        )
        self.assertEqual(
            [row[1:] for row in rows.collect()], [(0, 0.5, "none", None), (0, 1.0, "1", None)]
        )

    def test_options_and_failures_of_other_kinds(self) -> None:
        paths = [str(self.good[0]), str(self.good[-1]), str(self.folder / "absent")]
        results = query_traces(self.spark, paths, TOTALS, etch=ETCH, options=["--strict"])
        self.assertEqual({row[0] for row in results.rows.collect()}, {paths[0]})
        errors = {row[0]: row[1] for row in results.failures.collect()}
        self.assertEqual(list(errors), paths[1:])
        self.assertIn("No such file", errors[paths[2]])

        endless = "WITH t(x) AS (SELECT 1 UNION ALL SELECT x FROM t) SELECT count(*) FROM t"
        results = query_traces(self.spark, paths[0], endless, etch=ETCH, timeout_s=0.5)
        self.assertEqual([row[1] for row in results.failures.collect()], ["stopped after 0.5 s"])

    def test_each_trace_is_explained_by_itself(self) -> None:
        causes = {"a.json": "disk", "b.json": "lock"}
        (self.folder / "slow").mkdir()
        for file, cause in causes.items():
            events = [
                {"ph": "X", "name": name, "pid": 1, "ts": 1000 * i + depth, "dur": took - 2 * depth}
                for i, took in enumerate([900] * 10 + [10] * 90)
                for depth, name in enumerate(["request", cause])
            ]
            (self.folder / "slow" / file).write_text(json.dumps(events))
        results = explain_traces(
            self.spark, str(self.folder / "slow"), "request", etch=ETCH, options=["--above=500us"]
        )
        rows = results.rows.where("share > 0.9").collect()
        self.assertEqual({Path(row["trace_path"]).name: row["name"] for row in rows}, causes)
        self.assertEqual({(row["slow_count"], row["extra_ns"]) for row in rows}, {(10, 890_000)})

    def submit(self, query: str, output: Path) -> subprocess.CompletedProcess[str]:
        settings = [word for pair in SETTINGS.items() for word in ("--conf", "=".join(pair))]
        job = [etch_spark.__file__, str(self.fleet), "--query", query, "--output", str(output)]
        command = ["spark-submit", *settings, *job, "--etch", ETCH]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_spark_submit_writes_parquet(self) -> None:
        done = self.submit("SELECT count(*) FROM slice", self.folder / "out")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn(f"rows: {TRACE_COUNT}; failed traces: 2", done.stdout)
        rows = self.spark.read.parquet(str(self.folder / "out/rows")).collect()
        self.assertEqual(sum(row["count(*)"] for row in rows), 50 * TRACE_COUNT - 1)
        self.assertEqual(self.spark.read.parquet(str(self.folder / "out/failures")).count(), 2)

    def test_spark_submit_fails_on_a_bad_query(self) -> None:
        done = self.submit("SELECT nme FROM slice", self.folder / "none")
        self.assertEqual(done.returncode, 2)
        self.assertIn("no such column: nme", done.stdout + done.stderr)
