"""examples/lua: calls as spans, coroutines as fibers, and errors that unwind by longjmp."""

import unittest

from harness import BUILD, SOURCE, EtchTest

CALLERS = """select child.name, parent.name from slice child
             left join slice parent on parent.id = child.parent_id where child.name = '{}'"""


@unittest.skipUnless((BUILD / "bin/example_lua").exists(), "the Lua example is not built")
class LuaExampleTest(EtchTest):
    def run_lua(self, script, status=0):
        """Returns {name: (finished, incomplete)}."""
        self.write("s.lua", script)
        self.done = self.program("example_lua", "s.lua", status=status, ETCH_OUTPUT="t.etch")
        rows = self.ask("summary", "t.etch")["spans"]
        return {row["name"]: (row["count"], row["incomplete"]) for row in rows}

    def callers(self, name):
        return {row[1] for row in self.ask("sql", "t.etch", CALLERS.format(name))["rows"]}

    def test_each_coroutine_has_its_own_track_and_errors_invent_no_durations(self):
        spans = self.run_lua((SOURCE / "examples/lua/orders.lua").read_text())
        self.assertEqual(self.done.stdout, "355 items ordered, 10 lines rejected\n")
        self.assertEqual(spans["make_line"], (100, 0))
        self.assertEqual(spans["pcall"], (100, 0))
        self.assertEqual(spans["parse_quantity"], (90, 10))
        self.assertEqual(spans["error"], (0, 10))
        self.assertEqual(spans["yield"], (190, 0))

        tracks = (
            "select count(distinct track_id) from slice where name in ('run', 'pcall', 'make_line')"
        )
        self.assertEqual(self.ask("sql", "t.etch", tracks)["rows"], [[3]])
        self.assertEqual(len(self.callers("pcall")), 1)

    def test_a_coroutine_may_die_or_be_abandoned(self):
        spans = self.run_lua("""
            local function fail() error("no") end
            local function wait() coroutine.yield() end
            local function after() end
            for _ = 1, 50 do
                coroutine.resume(coroutine.create(function() fail() end))
                coroutine.resume(coroutine.create(function() wait() end))
                collectgarbage()
                after()
            end""")
        self.assertEqual([spans[name] for name in ["fail", "wait"]], [(0, 50)] * 2)
        self.assertEqual([spans[name] for name in ["resume", "after"]], [(100, 0), (50, 0)])
        self.assertEqual(self.callers("after"), {"s.lua"})

    def test_tail_calls_do_not_nest(self):
        spans = self.run_lua(
            "local function down(n) if n > 0 then return down(n - 1) end end down(999)"
        )
        self.assertEqual((spans["down"], spans["s.lua:1"]), ((1, 0), (999, 0)))
        self.assertEqual(self.callers("s.lua:1"), {"s.lua"})

    def test_an_error_that_reaches_the_host_is_unwound_there(self):
        spans = self.run_lua("local function fail() local _ = nil + 1 end fail()", status=1)
        self.assertIn("arithmetic", self.done.stderr)
        self.assertEqual((spans["run"], spans["fail"]), ((1, 0), (0, 1)))
        self.assertEqual(self.callers("error"), {"run"})
