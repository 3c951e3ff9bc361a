"""Recent results, kept in memory so that they can be downloaded."""

import io
import secrets
import threading
from typing import NamedTuple

import polars as pl

from dihydro.formats.output.writers import write_stream

MAX_RESULTS = 100
MAX_BYTES_KEPT = 200_000_000

_SITE_FILES = {"sites.tsv": "TSV", "sites.csv": "CSV", "sites.bed": "BED", "sites.gff3": "GFF3"}


class Files(NamedTuple):
    sites: pl.DataFrame
    report: bytes
    comparison: pl.DataFrame | None

    @property
    def names(self) -> dict[str, str]:
        """Each file, and what its button says."""
        compared = {} if self.comparison is None else {"comparison.tsv": "Comparison"}
        return _SITE_FILES | {"report.html": "Report"} | compared

    @property
    def size(self) -> float:
        tables = [table for table in (self.sites, self.comparison) if table is not None]
        return len(self.report) + sum(table.estimated_size() for table in tables)

    def content(self, name: str) -> bytes:
        if name == "report.html":
            return self.report
        file = io.BytesIO()
        table = self.sites if name in _SITE_FILES or self.comparison is None else self.comparison
        write_stream([table], file, name.rpartition(".")[2])
        return file.getvalue()


class Downloads:
    """The oldest results make way. Each has a token that nobody else can guess."""

    def __init__(self) -> None:
        self._results: dict[str, tuple[Files, float]] = {}
        self._lock = threading.Lock()

    def keep(self, files: Files) -> str:
        token = secrets.token_urlsafe(16)
        with self._lock:
            self._results[token] = files, files.size
            while len(self._results) > MAX_RESULTS or (
                len(self._results) > 1 and sum(size for _, size in self._results.values()) > MAX_BYTES_KEPT
            ):
                del self._results[next(iter(self._results))]
        return token

    def get(self, token: str) -> Files | None:
        with self._lock:
            return self._results.get(token, (None,))[0]
