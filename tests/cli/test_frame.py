"""What all subcommands share: help, mistakes, colour, closed pipes, man pages and completion."""

import contextlib
import os
import pty
import re
import select
import shlex
import signal
import subprocess

from harness import BUILD, ETCH, SOURCE, EtchTest, environment, span

MANUAL = BUILD / "manual"


def read_terminal(terminal, until=None):
    """What is printed up to the text `until`, or until the other side closes."""
    shown = b""
    with contextlib.suppress(OSError):
        while not (until and until.encode() in shown) and select.select([terminal], [], [], 60)[0]:
            shown += os.read(terminal, 65536)
    return shown.decode()


class FrameTest(EtchTest):
    def setUp(self):
        super().setUp()
        self.write("trace.json", [span("request", 10 * i, 5) for i in range(3)])

    def subcommands(self):
        names = re.findall(r"^  (\w+) ", self.etch("--help").stdout.split("examples:")[0], re.M)
        self.assertIn("summary", names)
        return names

    def options(self, name):
        listing = self.etch(name, "--help").stdout.split("\noptions:\n")[1]
        return re.findall(r"^ +(?:-\w, )?(--[\w-]+)", listing, re.M)

    def test_the_version_is_that_of_the_package(self):
        version = re.search(r"project\(etch VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())
        self.assertEqual(self.etch("--version").stdout, f"etch {version[1]}\n")

    def test_each_help_has_examples_that_use_real_options(self):
        for name in self.subcommands():
            with self.subTest(name):
                text = self.etch(name, "--help").stdout
                self.assertEqual(self.etch("help", name).stdout, text)
                examples = re.findall(rf"\betch {name} (.*)", text.split("\nexamples:\n")[1])
                self.assertTrue(examples)
                for example in examples:
                    own_words = re.split(r" -- | \| ", example)[0]
                    used = re.findall(r"(?<!\S)--[\w-]+", own_words)
                    self.assertLessEqual(set(used), set(self.options(name)))

    def test_mistakes_get_a_suggestion(self):
        for argv, meant in [
            (["sumary", "trace.json"], "summary"),
            (["help", "explian"], "explain"),
            (["--verison"], "--version"),
            (["summary", "--by-thraed", "trace.json"], "--by-thread"),
            (["summary", "--histogram", "reqest", "trace.json"], "request"),
            (["explain", "trace.json", "Request"], "request"),
        ]:
            with self.subTest(argv):
                done = self.etch(*argv, status=2)
                self.assertRegex(done.stderr, f"did you mean .?{meant}")
                self.assertEqual(done.stdout, "")

    def test_a_word_like_no_subcommand_points_at_the_help(self):
        self.assertIn("etch --help", self.etch("xyzzy", status=2).stderr)
        self.assertIn("usage:", self.etch(status=2).stderr)

    def on_terminal(self, *argv, **variables):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        variables = environment(**{"TERM": "xterm", "NO_COLOR": "", **variables})
        process = subprocess.Popen(
            argv, cwd=self.folder, env=variables, stdin=theirs, stdout=theirs, stderr=theirs
        )
        os.close(theirs)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return ours

    def test_colour_is_for_terminals_without_no_color(self):
        def is_coloured(**variables):
            shown = read_terminal(self.on_terminal(ETCH, "summary", "trace.json", **variables))
            self.assertIn("request", shown)
            return "\033[" in shown

        self.assertTrue(is_coloured())
        self.assertFalse(is_coloured(NO_COLOR="1"))
        self.assertFalse(is_coloured(TERM="dumb"))
        self.assertNotIn("\033", self.etch("summary", "trace.json").stdout)

    def test_a_closed_pipe_is_quiet_even_if_the_parent_ignores_its_signal(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for argv in [["--help"], ["info", "trace.json"], ["summary", "trace.json", "--json"]]:
            for restore_signals in [True, False]:
                with self.subTest(argv=argv, restore_signals=restore_signals):
                    done = subprocess.run(
                        [ETCH, *argv],
                        cwd=self.folder,
                        stdout=writer,
                        stderr=subprocess.PIPE,
                        restore_signals=restore_signals,
                    )
                    self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    def test_output_that_cannot_be_written_is_an_error(self):
        for argv in ["--version", "help info", "info --help", "info trace.json"]:
            with self.subTest(argv):
                line = f"{shlex.quote(str(ETCH))} {argv} >/dev/full"
                self.assertIn("standard output", self.execute("sh", "-c", line, status=2).stderr)

    def test_each_man_page_is_valid_and_has_every_option(self):
        def page(name):
            done = self.execute("groff", "-k", "-man", "-ww", "-Tutf8", "-P-cbou", MANUAL / name)
            self.assertEqual(done.stderr, "")
            return done.stdout.replace("\N{MINUS SIGN}", "-")

        overview = page("etch.1")
        for name in self.subcommands():
            with self.subTest(name):
                self.assertIn(f"etch-{name}(1)", overview)
                options = page(f"etch-{name}.1").split("\nOPTIONS\n")[1].split("\nEXAMPLES\n")[0]
                self.assertLessEqual(set(self.options(name)), set(options.split()))

    def complete_in_bash(self, *words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _etch etch "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        done = self.execute("bash", "-c", script, MANUAL / "etch.bash", "etch", *words)
        return done.stdout.split()

    def test_bash_completes_subcommands_options_and_programs(self):
        self.assertEqual(self.complete_in_bash("sum"), ["summary"])
        self.assertEqual(self.complete_in_bash("help", "sum"), ["summary"])
        for name in self.subcommands():
            self.assertEqual(self.complete_in_bash(name, "--"), self.options(name))
        self.assertEqual(self.complete_in_bash("summary", "--category", "-"), [])
        self.assertIn("printenv", self.complete_in_bash("record", "--", "printe"))
        self.assertEqual(self.complete_in_bash("record", "--", "ls", "--"), [])

    def test_zsh_completes_subcommands_options_and_files(self):
        terminal = self.on_terminal("zsh", "-f", "-i", MANUAL=str(MANUAL))
        setup = "fpath=($MANUAL $fpath); autoload compinit; compinit -uD; etch() { echo got:$*:$? }"
        os.write(terminal, f"{setup}; echo ready:$?\n".encode())
        read_terminal(terminal, "ready:0")
        cases = [(f"{name} --hel\t", f"{name} --help") for name in self.subcommands()]
        for typed, completed in cases + [
            ("sum\t--by-t\ttra\t", "summary --by-thread trace.json"),
            ("record -o tra\t-- printen\t", "record -o trace.json -- printenv"),
        ]:
            os.write(terminal, f"etch {typed}\n".encode())
            self.assertIn(f"got:{completed}:", read_terminal(terminal, ":0\r\n"))
