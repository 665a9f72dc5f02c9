"""Runs one `etch sql` query, or one `etch explain`, on each of many traces, on a Spark cluster.

Each trace is read alone, by the etch command on an executor. A trace gives either all of its rows
or one failure, so none is dropped in silence and none is counted in part.
"""

from __future__ import annotations

import argparse
import glob
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlparse

from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import DoubleType, LongType, StringType, StructField, StructType

__all__ = ["Results", "explain_traces", "query_traces"]

_PATH_COLUMN = "trace_path"
_TASKS_PER_CORE = 4
_FAILURES_SHOWN = 20
# Spark hands over a file's content as one Java array, with some room for the rest of the row.
_MAX_CONTENT_BYTES = 2_000_000_000

# A column's type is the last of these that any of its values needs.
_PYTHON_TYPES = (type(None), int, float, str)
_SPARK_TYPES = (StringType(), LongType(), DoubleType(), StringType())

# An explanation gives a row for each cause, with these of its own figures and of the cause's.
_EXPLANATION_COLUMNS = ("count", "slow_count")
_CAUSE_COLUMNS = ("kind", "name", "reason", "call", "extra_ns", "share")

_Cell = None | int | float | str


class Results(NamedTuple):
    rows: DataFrame  # trace_path, then the query's columns
    failures: DataFrame  # trace_path, error
    warnings: DataFrame  # trace_path, kind, count, message


class _Outcome(NamedTuple):
    path: str
    error: str | None = None
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[_Cell]] = ()
    warnings: Sequence[tuple[str, int, str]] = ()


class _Query(NamedTuple):
    subcommand: Literal["sql", "explain"]
    text: str  # the SQL, or the name of the spans
    etch: str
    options: Sequence[str]
    timeout_s: float | None

    def ask(self, path: str, content: bytes | None = None) -> _Outcome:
        """Raises if etch cannot be started, since that is no fault of the trace."""
        shown = os.fsencode(path).decode(errors="replace")
        source = path if content is None else "-"
        try:
            done = subprocess.run(
                [self.etch, self.subcommand, "--json", *self.options, "--", source, self.text],
                input=content or b"",
                capture_output=True,
                timeout=self.timeout_s,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return _Outcome(shown, f"stopped after {self.timeout_s} s")
        if done.returncode != 0:
            message = done.stderr.decode(errors="replace").strip()
            return _Outcome(shown, message or f"etch ended with status {done.returncode}")
        result = json.loads(done.stdout)
        warnings = [(w["kind"], w["count"], w["message"]) for w in result["warnings"]]
        if self.subcommand == "sql":
            return _Outcome(shown, None, result["columns"], result["rows"], warnings)
        figures = [result[key] for key in _EXPLANATION_COLUMNS]
        rows = [figures + [cause[key] for key in _CAUSE_COLUMNS] for cause in result["causes"]]
        return _Outcome(shown, None, _EXPLANATION_COLUMNS + _CAUSE_COLUMNS, rows, warnings)


def _is_uri(path: str) -> bool:
    return re.match(r"[A-Za-z][A-Za-z0-9+.-]*:/", path) is not None


def _is_worth_reading(path: str) -> bool:
    """As etch has it: a link to a directory may loop, and a pipe may never end."""
    if os.path.isdir(path):
        return not os.path.islink(path)
    return os.path.isfile(path) or not os.path.exists(path)


def _files_under(path: str) -> Iterator[str]:
    """What cannot be listed is given as it is, so that etch says what is wrong with it."""
    try:
        names = sorted(os.listdir(path))
    except OSError:
        yield path
        return
    for name in names:
        child = os.path.join(path, name)
        if not name.startswith(".") and _is_worth_reading(child):
            yield from _files_under(child)


def _ask_in_place(spark: SparkSession, paths: Sequence[str], query: _Query) -> RDD[_Outcome]:
    """For a file system that the driver and every executor have mounted."""
    absolute_paths = [os.path.abspath(path) for path in paths]
    files = {
        file: None
        for path in absolute_paths
        for match in ([] if os.path.exists(path) else sorted(glob.glob(path))) or [path]
        for file in _files_under(match)
    }
    context = spark.sparkContext
    task_count = max(1, min(len(files), context.defaultParallelism * _TASKS_PER_CORE))
    return context.parallelize(list(files), task_count).map(query.ask)


def _ask_by_uri(spark: SparkSession, uris: Sequence[str], query: _Query) -> RDD[_Outcome]:
    """Spark fetches each file, and etch reads it from a pipe."""
    files = spark.read.format("binaryFile").option("recursiveFileLookup", "true").load(list(uris))
    readable = files.where(files["length"] <= _MAX_CONTENT_BYTES)
    # Spark lists an empty file but gives it no row. The two spell a URI differently.
    scanned = {_place(row["path"]) for row in readable.select("path").collect()}
    reason = "the file is empty, or larger than the 2 GB that Spark can fetch"
    left_out = [_Outcome(uri, reason) for uri in files.inputFiles() if _place(uri) not in scanned]
    asked = readable.rdd.map(lambda row: query.ask(row["path"], bytes(row["content"])))
    return asked.union(spark.sparkContext.parallelize(left_out, 1))


def _place(uri: str) -> tuple[str, str]:
    parts = urlparse(uri)
    return parts.netloc, unquote(parts.path)


# Each column's name, and its place in _PYTHON_TYPES.
_Shape = list[tuple[str, int]]


def _shape_of(outcome: _Outcome) -> _Shape:
    return [
        (name, max((_PYTHON_TYPES.index(type(row[i])) for row in outcome.rows), default=0))
        for i, name in enumerate(outcome.columns)
    ]


def _widen(first: _Shape, second: _Shape) -> _Shape:
    if not first or not second:
        return first or second
    return [max(pair) for pair in zip(first, second, strict=True)]


def _schema_of(shape: _Shape) -> StructType:
    """SQLite lets two columns have one name, and Parquet does not."""
    fields = [StructField(_PATH_COLUMN, StringType())]
    for name, rank in shape:
        unique, number = name, 1
        while unique.lower() in (field.name.lower() for field in fields):
            number += 1
            unique = f"{name}_{number}"
        fields.append(StructField(unique, _SPARK_TYPES[rank]))
    return StructType(fields)


def _typed_rows(outcome: _Outcome, shape: _Shape) -> Iterator[list[_Cell]]:
    types = [_PYTHON_TYPES[rank] for _, rank in shape]
    for row in outcome.rows:
        yield [outcome.path, *(_convert(cell, kind) for cell, kind in zip(row, types, strict=True))]


def _convert(cell: _Cell, kind: type) -> _Cell:
    if cell is None or kind is int:
        return cell
    return float(cell) if kind is float else str(cell)


def query_traces(
    spark: SparkSession,
    paths: str | Sequence[str],
    query: str,
    *,
    etch: str = "etch",
    options: Sequence[str] = (),
    timeout_s: float | None = None,
) -> Results:
    """Runs the query on every trace now, and keeps the results on the executors.

    `paths` are files, directories or globs: plain paths that every machine has, or URIs such as
    s3a://bucket/traces. `etch` is the command on the executors, `options` are more of its
    arguments, and `timeout_s` limits each trace.
    """
    return _ask_all(spark, paths, _Query("sql", query, etch, tuple(options), timeout_s))


def explain_traces(
    spark: SparkSession,
    paths: str | Sequence[str],
    name: str,
    *,
    etch: str = "etch",
    options: Sequence[str] = (),
    timeout_s: float | None = None,
) -> Results:
    """As query_traces, with a row for each cause of each trace's slow spans of this name."""
    return _ask_all(spark, paths, _Query("explain", name, etch, tuple(options), timeout_s))


def _ask_all(spark: SparkSession, paths: str | Sequence[str], question: _Query) -> Results:
    paths = [paths] if isinstance(paths, str) else paths
    outcomes = _ask_in_place(spark, [path for path in paths if not _is_uri(path)], question)
    if uris := [path for path in paths if _is_uri(path)]:
        outcomes = outcomes.union(_ask_by_uri(spark, uris, question))
    outcomes.persist(StorageLevel.MEMORY_AND_DISK)
    shape = outcomes.map(_shape_of).fold([], _widen)
    return Results(
        rows=spark.createDataFrame(
            outcomes.flatMap(lambda outcome: _typed_rows(outcome, shape)), _schema_of(shape)
        ),
        failures=spark.createDataFrame(
            outcomes.flatMap(lambda o: [(o.path, o.error)] if o.error else []),
            f"{_PATH_COLUMN} string, error string",
        ),
        warnings=spark.createDataFrame(
            outcomes.flatMap(lambda o: [(o.path, *warning) for warning in o.warnings]),
            f"{_PATH_COLUMN} string, kind string, count long, message string",
        ),
    )


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Ask etch one question of each of many traces.")
    parser.add_argument("paths", nargs="+", metavar="TRACE", help="a file, directory, glob or URI")
    question = parser.add_mutually_exclusive_group(required=True)
    question.add_argument("--query", help="the SQL")
    question.add_argument("--explain", metavar="NAME", help="the spans whose slow ones to explain")
    parser.add_argument(
        "--output", required=True, help="a directory for rows/, failures/ and warnings/, as Parquet"
    )
    parser.add_argument("--etch", default="etch", help="the etch command on the executors")
    parser.add_argument(
        "--option", action="append", default=[], help="for etch, as in --option=--category=gc"
    )
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="the limit for a trace")
    return parser.parse_args()


def _main() -> int:
    arguments = _parse_arguments()
    spark = SparkSession.builder.appName("etch").getOrCreate()
    explains = arguments.query is None
    results = (explain_traces if explains else query_traces)(
        spark,
        arguments.paths,
        arguments.explain if explains else arguments.query,
        etch=arguments.etch,
        options=arguments.option,
        timeout_s=arguments.timeout,
    )
    for name, frame in zip(results._fields, results, strict=True):
        frame.write.parquet(f"{arguments.output.rstrip('/')}/{name}")
    for path, error in results.failures.take(_FAILURES_SHOWN):
        print(f"failed: {path}: {error}", file=sys.stderr)
    print(f"rows: {results.rows.count():,}; failed traces: {results.failures.count():,}")
    if len(results.rows.columns) == 1:
        print("no trace could be queried", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(_main())
