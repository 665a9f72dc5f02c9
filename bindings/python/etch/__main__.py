"""Runs an unmodified Python program, and records each call of a function as a span."""

import argparse
import builtins
import io
import os
import runpy
import sys
import types
from importlib.machinery import SourceFileLoader

from . import Session, _children, _functions


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m etch",
        usage="%(prog)s -o FILE [options] (SCRIPT | -m MODULE) [ARGUMENT]...",
        description=__doc__,
        epilog="Your own functions are in the category python, and the rest in python.library.",
    )
    option = parser.add_argument
    option("-o", "--output", metavar="FILE", help="the trace; not needed under `etch record`")
    option("--min-duration", metavar="TIME", help="leave out calls shorter than this, such as 50us")
    option("--categories", metavar="FILTER", help="what to record, such as python,gc")
    option("--ring", metavar="SIZE", help="keep only the newest SIZE bytes, such as 64M")
    option("--trigger", metavar="NAME:TIME", help="save a snapshot when such a call lasts longer")
    option("--cpu-time", metavar="FILTER", help="the categories whose spans also get CPU time")
    option("-m", dest="module", nargs=argparse.REMAINDER, help="run a module, as python -m does")
    option("script", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    arguments.command = (arguments.module or []) + arguments.script
    if arguments.command[:1] == ["--"]:
        del arguments.command[0]
    if not arguments.command:
        parser.error("name a script or a module to run")
    if not arguments.output:
        if not os.environ.get("ETCH_OUTPUT"):
            parser.error("name the trace with -o FILE")
        for name in ("min_duration", "categories", "ring", "trigger", "cpu_time"):
            if getattr(arguments, name):
                parser.error(f"without -o, give --{name.replace('_', '-')} to `etch record`")
    return arguments


def start_session(arguments: argparse.Namespace) -> None:
    """It runs until the process exits, which is after the program's threads and exit handlers."""
    Session(
        arguments.output,
        categories=arguments.categories,
        ring=bool(arguments.ring),
        max_bytes=arguments.ring or 0,
        cpu_time=arguments.cpu_time,
        trigger=arguments.trigger,
        min_duration=arguments.min_duration,
    )


def new_main_module() -> types.ModuleType:
    """runpy.run_path() would take it away again while the program's threads still need it."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(module)["__builtins__"] = builtins
    return module


def compile_script(path: str) -> types.CodeType:
    with io.open_code(path) as file:
        code: types.CodeType = compile(file.read(), path, "exec", dont_inherit=True)
    return code


def run_script(code: types.CodeType) -> None:
    module = new_main_module()
    module.__file__ = code.co_filename
    module.__loader__ = SourceFileLoader("__main__", code.co_filename)
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(code.co_filename))
    _functions.start_tracing()
    exec(code, vars(module))


def run_module(name: str) -> None:
    new_main_module()
    _functions.start_tracing()
    runpy._run_module_as_main(name)  # type: ignore[attr-defined]


def main() -> None:
    arguments = parse_arguments()
    target = arguments.command[0]
    try:
        code = None if arguments.module else compile_script(os.path.abspath(target))
        if arguments.output:
            start_session(arguments)
    except (OSError, ValueError) as error:
        print(f"python -m etch: {error}", file=sys.stderr)
        sys.exit(2)
    _children.pass_on_to_workers()
    sys.argv = arguments.command
    if code:
        run_script(code)
    else:
        run_module(target)


if __name__ == "__main__":
    main()
