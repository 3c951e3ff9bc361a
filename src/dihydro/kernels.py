"""How compiled kernels are declared and how they are spread over cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numba

from dihydro.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

_uncached: list[Callable[..., Any]] = []


def inlined(function: Callable[..., Any]) -> Any:
    """A small function for kernels in the same file to call in their inner loops."""
    return numba.njit(error_model="numpy", forceinline=True)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use and keep the machine code on disk. It runs without the GIL."""
    try:
        return numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # neither the install nor the user's cache is writable: compile on every run
        _uncached.append(function)
        return numba.njit(nogil=True, error_model="numpy")(function)


def cache_is_writable() -> bool:
    """Whether the kernels declared so far are kept for the next run."""
    return not _uncached


def thread_count(threads: int | None) -> int:
    """The number of threads asked for, or one for each core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if threads < 1:
        raise UsageError(f"threads must be 1 or more, not {threads}")
    return threads


def map_in_order(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    is_light: Callable[[Item], bool] = lambda _: False,
) -> Iterator[Result]:
    """Like `map`, on threads. Unlike `Executor.map` it reads only a few items ahead, so memory stays flat.

    A light item stays in this thread. Its time goes on Python's own steps, and threads that take turns at
    those are slower than one.
    """
    if threads == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            if is_light(item):
                while pending:
                    yield pending.popleft().result()
                yield work(item)
                continue
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
