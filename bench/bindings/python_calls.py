"""A program that knows nothing of etch, to run under each tracer. It prints its CPU times in ns."""

import difflib
import time


def fibonacci(number: int) -> int:
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)


def main() -> None:
    start_ns = time.process_time_ns()
    fibonacci(28)
    calls = 1_028_457
    print("call", (time.process_time_ns() - start_ns) / calls)

    before = [f"line {number * 7919 % 1000} of the file" for number in range(120)]
    after = [line.replace("1", "7") + "!" for line in before]
    start_ns = time.process_time_ns()
    list(difflib.ndiff(before, after))
    print("difflib", time.process_time_ns() - start_ns)


if __name__ == "__main__":
    main()
