"""etch.span as a decorator. The wrapper is the same kind of function as the one it wraps."""

import functools
import inspect
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from . import _core, _functions

Function = Callable[..., Any]
NewSpan = Callable[[], _core.Span]


def decorate(function: Any, name: str | None, category: str | None, values: dict[str, Any]) -> Any:
    if isinstance(function, staticmethod | classmethod):
        return type(function)(decorate(function.__func__, name, category, values))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"etch.span decorates a function, not {function!r}")
    if name is None:
        own_name = getattr(function, "__qualname__", type(function).__qualname__)
        name = _functions.full_name(getattr(function, "__module__", None), own_name)
    code = getattr(inspect.unwrap(function), "__code__", None)
    place = (code.co_filename, code.co_firstlineno) if code else ("", 0)
    handle = _core.name_at("app" if category is None else category, name, *place)
    new_span = functools.partial(_core.span, handle, **values)

    if inspect.iscoroutinefunction(function):
        wrap = _wrap_coroutine
    elif inspect.isasyncgenfunction(function):
        wrap = _wrap_async_generator
    elif inspect.isgeneratorfunction(function):
        wrap = _wrap_generator
    else:
        wrap = _wrap_function
    return functools.wraps(function)(wrap(function, new_span))


def _wrap_function(function: Function, new_span: NewSpan) -> Function:
    def traced(*arguments: Any, **keywords: Any) -> Any:
        with new_span():
            return function(*arguments, **keywords)

    return traced


def _wrap_coroutine(function: Function, new_span: NewSpan) -> Function:
    async def traced(*arguments: Any, **keywords: Any) -> Any:
        with new_span():
            return await function(*arguments, **keywords)

    return traced


def _wrap_generator(function: Function, new_span: NewSpan) -> Function:
    def traced(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with new_span():
            return (yield from function(*arguments, **keywords))

    return traced


def _wrap_async_generator(function: Function, new_span: NewSpan) -> Function:
    """An async generator has no `yield from`, so this passes on what is sent and thrown."""

    async def traced(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with new_span():
            generator = function(*arguments, **keywords)
            step = generator.asend(None)
            while True:
                try:
                    item = await step
                except StopAsyncIteration:
                    return
                try:
                    step = generator.asend((yield item))
                except GeneratorExit:
                    await generator.aclose()
                    raise
                except BaseException as thrown:
                    step = generator.athrow(thrown)

    return traced
