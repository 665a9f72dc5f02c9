"""Records the programs of this folder, and reads their profiles."""

from harness import BUILD, EtchTest

MS = 1_000_000


class SamplingTest(EtchTest):
    def record(self, option, program, *arguments, status=0):
        command = ("record", "-o", "t.etch", *option.split(), "--", BUILD / "bin" / program)
        return self.etch(*command, *arguments, status=status)

    def functions(self, *options, **variables):
        answer = self.ask("summary", "t.etch", "--functions", *options, **variables)
        return {function["name"]: function for function in answer["functions"]}

    def folded(self):
        """{stack: ns}, where a stack is a tuple of names, outermost first."""
        lines = self.etch("convert", "t.etch", "--format", "folded", "-o", "-").stdout.splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines)
        return {tuple(stack.split(";")): int(ns) for stack, ns in pairs}

    def heaviest_stack(self):
        stacks = self.folded()
        return max(stacks, key=stacks.get)

    def assert_about(self, ns, expected_ms):
        """The timer counts in ticks, which a busy machine spreads unevenly."""
        self.assertTrue(0.4 < ns / (expected_ms * MS) < 1.7, f"{ns / MS} ms, not {expected_ms}")
