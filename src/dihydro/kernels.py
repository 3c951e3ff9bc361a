"""How compiled kernels are declared and how they are spread over cores."""

import os
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

from dihydro.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

_uncached: list[Callable[..., Any]] = []
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"(?m)^(?:from|import) dihydro([\w.]*)(?: import (\([^)]*\)|.*))?")


def inlined(function: Callable[..., Any]) -> Any:
    """A small function for kernels to call in their inner loops."""
    return numba.njit(error_model="numpy", forceinline=True)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use and keep the machine code on disk. It runs without the GIL."""
    # The machine code includes imported constants and functions, but Numba watches only the kernel's file.
    # It keeps the code under the function's name, so a checksum there makes it notice the other files too.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename)):08x}"
    try:
        return numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # neither the install nor the user's cache is writable: compile on every run
        _uncached.append(function)
        return numba.njit(nogil=True, error_model="numpy")(function)


@cache
def _checksum(path: Path) -> int:
    """A checksum of a source file and of all the package's files that it imports, directly or not."""
    files = [path]
    for file in files:
        files += [imported for imported in _imports(file) if imported not in files]
    return zlib.crc32("".join(map(_source, files)).encode())


@cache
def _source(path: Path) -> str:
    return path.read_text("utf-8") if path.is_file() else ""


@cache
def _imports(path: Path) -> list[Path]:
    """The package's files that a file imports at its top. Parsing it with `ast` would slow the start."""
    files = []
    for module, names in _IMPORT.findall(_source(path)):
        stem = _PACKAGE.joinpath(*module.split("."))
        if stem.is_dir():  # a name imported from a package may be one of its modules
            files += [stem / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names)]]
        else:
            files.append(stem.with_suffix(".py"))
    return files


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

    A light item stays in this thread: it holds the GIL for most of its time, so threads would slow it down.
    """
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            if threads == 1 or is_light(item):
                while pending:
                    yield pending.popleft().result()
                yield work(item)
                continue
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
