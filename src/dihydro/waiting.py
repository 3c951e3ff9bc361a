"""Hold genes or batches until the whole input has been seen, in flat memory."""

import pickle
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Generic, Self, TypeVar

from xopen import xopen

Held = TypeVar("Held")

_IN_MEMORY = 32_000_000  # bytes: enough that a bacterial genome or a set of tRNAs never touches the disk


class Waiting(Generic[Held]):
    """Add every item, then `replay` them once. The overflow waits in a nameless temporary file."""

    def __init__(self) -> None:
        self._in_memory: deque[bytes] = deque()
        self._bytes = self._on_disk = 0
        self._open = ExitStack()
        self._file: IO[bytes] | None = None
        self._writer: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with _blaming_the_folder():
            self._open.close()

    def add(self, item: Held) -> Held:
        """Keep a copy of the item, and pass it on."""
        pickled = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        self._bytes += len(pickled)
        if self._bytes <= _IN_MEMORY:
            self._in_memory.append(pickled)
            return item
        with _blaming_the_folder():
            if self._writer is None:
                self._file = self._open.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                self._writer = self._open.enter_context(
                    xopen(self._file, "wb", compresslevel=1, threads=0, format="gz")
                )
            self._writer.write(pickled)
        self._on_disk += 1
        return item

    def replay(self) -> Iterator[Held]:
        while self._in_memory:
            yield pickle.loads(self._in_memory.popleft())
        if self._file and self._writer:
            with _blaming_the_folder():
                self._writer.close()
                self._file.seek(0)
            with xopen(self._file, "rb", threads=0, format="gz") as reader:
                for _ in range(self._on_disk):
                    yield pickle.load(reader)


@contextmanager
def _blaming_the_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        error.filename = f"the temporary folder {tempfile.gettempdir()} (TMPDIR names another)"
        raise
