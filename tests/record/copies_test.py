"""A session counts once, however many inputs hold it and wherever it lies in them."""

import gzip
import json
import tarfile

from harness import ETCH
from recording import TRACE, RecordingTest

ONCE = {"tick": 3}


class CopiesTest(RecordingTest):
    program_name = "command_test"

    def setUp(self):
        super().setUp()
        self.record("forks")
        [self.child] = [name for name in self.files() if name != TRACE]
        self.joined = (self.folder / TRACE).read_bytes() + (self.folder / self.child).read_bytes()
        self.write("joined.etch", self.joined)

    def assert_counts_once(self, *paths):
        self.assert_has_each_once(self.ask("summary", *paths))

    def assert_has_each_once(self, answer):
        self.assertEqual({row["name"]: row["count"] for row in answer["spans"]}, ONCE)
        self.assertEqual(answer["warnings"], [])

    def archive(self, *names):
        with tarfile.open(self.folder / "all.tar.gz", "w:gz") as archive:
            for name in names:
                archive.add(self.folder / name, name)
        return "all.tar.gz"

    def test_a_joined_trace_and_one_of_its_parts(self):
        self.assert_counts_once("joined.etch", self.child)
        self.assert_counts_once(self.child, "joined.etch")

    def test_two_joined_traces(self):
        self.write("joined.etch.gz", gzip.compress(self.joined))
        self.assert_counts_once("joined.etch", "joined.etch.gz")

    def test_copies_in_an_archive_and_beside_it(self):
        self.assert_counts_once(self.archive(self.child, "joined.etch", TRACE))
        self.assert_counts_once(self.child, self.archive(TRACE, "joined.etch"))

    def test_an_archive_through_a_pipe(self):
        archive = self.archive(self.child, "joined.etch")
        done = self.execute("sh", "-c", f'cat {archive} | "$@" summary - --json', "sh", ETCH)
        self.assert_has_each_once(json.loads(done.stdout))
