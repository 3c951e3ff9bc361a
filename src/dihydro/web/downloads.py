"""Recent results, kept in memory so that they can be downloaded."""

import io
import secrets
import threading
from typing import NamedTuple

import polars as pl

from dihydro.errors import LimitError
from dihydro.formats.output.writers import write_stream

# Together about a day's work, in less memory than one large run needs.
MAX_RESULTS = 100
MAX_BYTES_KEPT = 200_000_000


class File(NamedTuple):
    """A file to download. A table is written in its format only when it is asked for."""

    label: str
    content: pl.DataFrame | bytes
    format: str
    explained: str = ""
    refusal: str = ""  # why it has no content, if it was past a limit

    def open(self) -> io.BytesIO:
        if self.refusal:
            raise LimitError(self.refusal)
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        file = io.BytesIO()
        write_stream([self.content], file, self.format)
        file.seek(0)
        return file


class _Kept(NamedTuple):
    files: dict[str, File]
    size: float


class Downloads:
    """The files of recent results, each result under a secret token. The oldest are dropped first."""

    def __init__(self) -> None:
        self._results: dict[str, _Kept] = {}
        self._lock = threading.Lock()

    def keep(self, files: dict[str, File]) -> str:
        token = secrets.token_urlsafe(16)
        contents = {id(file.content): file.content for file in files.values()}  # formats share one table
        size = sum(
            len(each) if isinstance(each, bytes) else each.estimated_size() for each in contents.values()
        )
        with self._lock:
            self._results[token] = _Kept(files, size)
            while len(self._results) > 1 and self._too_much():
                del self._results[next(iter(self._results))]
        return token

    def _too_much(self) -> bool:
        size = sum(kept.size for kept in self._results.values())
        return len(self._results) > MAX_RESULTS or size > MAX_BYTES_KEPT

    def get(self, token: str, name: str) -> File | None:
        with self._lock:
            kept = self._results.get(token)
        return kept.files.get(name) if kept else None
