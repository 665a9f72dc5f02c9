"""What the header must accept without a warning, and what it must refuse. CC and CXX compile."""

import os

from harness import EMULATOR, SOURCE, EtchTest

EVERYTHING = """
ETCH_SCOPE("c", "n");
ETCH_SCOPE("c", "n", "a", 1, "b", 2U, "c", 0.5, "d", text, "e", etch_str(text, 1),
           "f", etch_u128(1, 2), "g", &number, "h", ++number);
ETCH_BEGIN("c", "n");
ETCH_NEXT("c", "n", "a", ++number);
ETCH_ARGS("c", "a", ++number);
ETCH_END("c");
ETCH_END("c", "a", ++number);
ETCH_INSTANT("c", "n");
ETCH_COUNTER("c", "n", ++number);
ETCH_ASYNC_BEGIN("c", "n", &number);
ETCH_ASYNC_END("c", "n", ++number, "a", 1);
uint64_t link = ETCH_LINK_OUT("c");
ETCH_LINK_IN("c", link);
ETCH_OBJECT_CREATED("c", "T", &number);
ETCH_OBJECT_SNAPSHOT("c", "T", &number, "a", ++number);
ETCH_OBJECT_DELETED("c", "T", &number);
if (ETCH_ENABLED("c")) ETCH_INSTANT("c", "n", "a", ++number); else ETCH_END("c");

etch_options options = ETCH_OPTIONS_INIT;
etch_session *session;
options.path = "t.etch";
number += etch_start(&options, &session) + etch_set_categories(session, "c");
number += etch_snapshot(session, "s.etch") + etch_stop(session) + etch_control_start();
number += etch_category_define("c", "d", "t") + etch_counter_define("n", "u");
etch_fiber *fiber = etch_fiber_create("f");
etch_fiber_switch(fiber);
etch_fiber_destroy(fiber);
etch_thread_name("t");
etch_unwind(etch_depth());
etch_arg arg = etch_arg_int("a", 1);
etch_scope_end(etch_scope_begin(etch_intern("c", "n"), "sub", &arg, 1));
"""

MISTAKES = {
    "a category that is no literal": 'ETCH_INSTANT(text, "n");',
    "a name that is no literal": 'ETCH_SCOPE("c", text);',
    "a key that is no literal": 'ETCH_INSTANT("c", "n", text, 1);',
    "a key without a value": 'ETCH_BEGIN("c", "n", "a", 1, "b");',
    "a name given to an end": 'ETCH_END("c", "n");',
    "nine values": 'ETCH_INSTANT("c", "n"' + ', "a", 1' * 9 + ");",
    "a struct as a value": 'struct { int x; } s = {1}; ETCH_INSTANT("c", "n", "a", s);',
    "a text as a counter's value": 'ETCH_COUNTER("c", "n", text);',
    "an async span without an id": 'ETCH_ASYNC_BEGIN("c", "n");',
}

STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror -O2".split()


class HeaderTest(EtchTest):
    compiler = os.environ.get("CC", "cc")
    language = ("-xc", "-std=c11")

    def compile(self, body, *options, status=0):
        if not self.compiler:
            self.skipTest("this build has no C++ compiler")
        source = f"""#include <etch/etch.h>
            int main(int number, char **words) {{
                const char *text = words[0];
                {body}
                return number - 1 + !text;
            }}"""
        command = [self.compiler, *self.language, f"-I{SOURCE}/include", *options, "-"]
        return self.execute(*command, stdin=f"{source}\n".encode(), status=status)

    def test_it_is_clean_under_strict_warnings(self):
        self.compile(EVERYTHING, *STRICT, "-c", "-o", "program.o")

    def test_disabled_it_needs_no_library_and_evaluates_nothing(self):
        self.compile(EVERYTHING, *STRICT, "-DETCH_DISABLE", "-o", "program")
        self.execute(*EMULATOR, self.folder / "program", ETCH_OUTPUT="t.etch")
        self.assertEqual(list(self.folder.glob("*.etch")), [])

    def test_mistakes_do_not_compile(self):
        self.compile('ETCH_INSTANT("c", "n", "a", 1);', "-fsyntax-only")
        for mistake, body in MISTAKES.items():
            with self.subTest(mistake):
                self.compile(body, "-fsyntax-only", status=1)

    def test_mistakes_do_not_compile_when_disabled_either(self):
        self.compile(MISTAKES["a key without a value"], "-fsyntax-only", "-DETCH_DISABLE", status=1)


class HeaderInCxxTest(HeaderTest):
    compiler = os.environ.get("CXX", "c++")
    language = ("-xc++", "-std=c++11")
