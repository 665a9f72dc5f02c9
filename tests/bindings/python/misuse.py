"""Checks, inside a process that has the binding, that each mistake raises a clear error."""

import inspect
import threading
import unittest
from pathlib import Path

import etch


class MisuseTest(unittest.TestCase):
    def check_events(self):
        nine = {key: 1 for key in "abcdefghi"}
        for kind, message, mistake in [
            (TypeError, "category=", lambda: etch.span("io", "load")),
            (TypeError, "name must be a str, not int", lambda: etch.span(3)),
            (TypeError, "category must be a str", lambda: etch.span("a", category=None)),
            (TypeError, "needs a name", lambda: etch.span(category="io").__enter__()),
            (ValueError, "NUL", lambda: etch.instant("a\0b")),
            (TypeError, "at most 8 values", lambda: etch.span("a", **nine)),
            (TypeError, "takes a number, not str", lambda: etch.counter("a", "3")),
            (TypeError, "result of link_out", lambda: etch.link_in("7")),
            (TypeError, "decorates a function", lambda: etch.span("a")(3)),
            (TypeError, "decorates a function", lambda: etch.span(MisuseTest)),
            (RuntimeError, "not open", lambda: etch.span("a").__exit__(None, None, None)),
            (RuntimeError, "not open", lambda: etch.span("a").annotate(rows=1)),
        ]:
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                mistake()
        with etch.span("twice") as span:
            self.assertRaisesRegex(RuntimeError, "'twice' is already open", span.__enter__)
            self.assertRaisesRegex(TypeError, "at most 7", span.annotate, **nine)

    def test_events_fail_alike_with_and_without_a_session(self):
        self.assertFalse(etch.enabled())
        self.check_events()
        with etch.Session(None, ring=True):
            self.assertTrue(etch.enabled())
            self.check_events()

    def test_a_span_cannot_end_on_another_thread(self):
        errors = []

        def end():
            try:
                span.__exit__(None, None, None)
            except RuntimeError as error:
                errors.append(str(error))

        with etch.Session(None, ring=True), etch.span("here") as span:
            other = threading.Thread(target=end)
            other.start()
            other.join()
        self.assertRegex(errors[0], "began on another thread")

    def test_bad_sessions(self):
        Path("notes.txt").write_text("mine")
        for kind, message, path, options in [
            (FileNotFoundError, "missing/t.etch", "missing/t.etch", {}),
            (FileExistsError, "not a trace.*notes.txt", "notes.txt", {}),
            (ValueError, "needs a path", None, {}),
            (ValueError, "not a size", "t.etch", {"max_bytes": "lots"}),
            (ValueError, "not a size", "t.etch", {"max_bytes": -1}),
            (ValueError, "at least 256K", "t.etch", {"max_bytes": 5, "ring": True}),
            (ValueError, "trigger='request'", "t.etch", {"trigger": "request"}),
            (ValueError, "categories='-'", "t.etch", {"categories": "-"}),
            (ValueError, "not a time", "t.etch", {"min_duration": "5"}),
            (TypeError, "categories must be a str", "t.etch", {"categories": ["io"]}),
        ]:
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                etch.Session(path, **options)
        self.assertEqual(Path("notes.txt").read_text(), "mine")

    def test_a_stopped_session(self):
        session = etch.Session(None, ring=True)
        session.stop()
        session.stop()
        self.assertRaisesRegex(ValueError, "has stopped", session.snapshot, "t.etch")

    def test_a_decorated_function_keeps_its_kind_and_signature(self):
        async def fetch(url, *, retries=3):
            """Fetches."""

        traced = etch.span(fetch)
        self.assertTrue(inspect.iscoroutinefunction(traced))
        self.assertEqual(inspect.signature(traced), inspect.signature(fetch))
        self.assertEqual(traced.__doc__, "Fetches.")


unittest.main()
