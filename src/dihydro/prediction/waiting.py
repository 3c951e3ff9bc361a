"""Hold located batches until the whole input has been seen, in flat memory."""

import pickle
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import IO, Generic, Self, TypeVar

import numpy as np
from xopen import xopen

from dihydro.prediction.locate import Located
from dihydro.sequences import N

Held = TypeVar("Held", bound=Located)

_IN_MEMORY = 32_000_000  # bytes: enough that a bacterial genome or a set of tRNAs never touches the disk
_BYTES_PER_RECORD = 100  # its id and offset


class Waiting(Generic[Held]):
    """Add every batch, then `replay` them once. The overflow waits in a nameless temporary file.

    Unless `all_bases`, bases outside tRNAs come back as N, which takes next to no room there.
    """

    def __init__(self, all_bases: bool) -> None:
        self._all_bases = all_bases
        self._in_memory: deque[Held] = deque()
        self._bytes = self._on_disk = 0
        self._open = ExitStack()
        self._file: IO[bytes] | None = None
        self._writer: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def add(self, located: Held) -> None:
        batch = located.batch
        self._bytes += batch.bases.nbytes + _BYTES_PER_RECORD * len(batch) + located.cloverleaves.sites.nbytes
        if self._bytes <= _IN_MEMORY:
            self._in_memory.append(located)
            return
        try:
            if self._writer is None:
                self._file = self._open.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                self._writer = self._open.enter_context(
                    xopen(self._file, "wb", compresslevel=1, threads=0, format="gz")
                )
            pickle.dump(self._pack(located), self._writer, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            error.filename = f"the temporary folder {tempfile.gettempdir()} (TMPDIR names another)"
            raise
        self._on_disk += 1

    def replay(self) -> Iterator[Held]:
        while self._in_memory:
            yield self._in_memory.popleft()
        if self._file and self._writer:
            self._writer.close()
            self._file.seek(0)
            with xopen(self._file, "rb", threads=0, format="gz") as reader:
                for _ in range(self._on_disk):
                    yield _unpack(*pickle.load(reader))

    def _pack(self, located: Held) -> tuple[Held, np.ndarray]:
        """A form that compresses well: sites as steps from each tRNA's highest, which few tRNAs differ in."""
        batch, found = located.batch, located.cloverleaves
        if not self._all_bases:
            _, in_trna, _ = found.along()
            bases = np.full_like(batch.bases, N)
            bases[in_trna] = batch.bases[in_trna]
            batch = replace(batch, bases=bases)
        highest = found.sites.max(axis=1, keepdims=True)
        steps = np.where(found.sites >= 0, highest - found.sites, -1).astype(np.int32)
        return replace(located, batch=batch, cloverleaves=replace(found, sites=steps)), highest  # type: ignore[arg-type]


def _unpack(packed: Held, highest: np.ndarray) -> Held:
    steps = packed.cloverleaves.sites
    found = replace(packed.cloverleaves, sites=np.where(steps >= 0, highest - steps, -1))
    return replace(packed, cloverleaves=found)
