"""How compiled kernels are declared and how they are spread over cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from dihydro.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Cache(FunctionCache):
    """Numba's cache of machine code, but quicker to open and never the reason that a run fails."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, which takes as long as all else in a short run.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged file can raise anything as it is unpickled
            self._forget()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:  # a full disk: the index may now point at older code
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def inlined(function: Callable[..., Any]) -> Any:
    """A small function for kernels in the same file to call in their inner loops."""
    return numba.njit(error_model="numpy", forceinline=True)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use and keep the machine code on disk. It runs without the GIL."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache is writable: compile on every run
        compiled._cache = _Cache(function)
    return compiled


def thread_count(threads: int | None) -> int:
    """The number of threads asked for, or one for each core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if threads < 1:
        raise UsageError(f"threads must be 1 or more, not {threads}")
    return threads


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, on threads. Unlike `Executor.map` it reads only a few items ahead, so memory stays flat."""
    if threads == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
