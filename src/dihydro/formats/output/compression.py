"""Compress an output as its name says."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from dihydro.errors import UsageError
from dihydro.formats.text import StrPath

_WRITTEN = {".gz": "gz", ".gzip": "gz", ".bz2": "bz2", ".bzip2": "bz2", ".xz": "xz"}
_WRITTEN |= {".zst": "zst", ".zstd": "zst", ".bgz": "bgz", ".bgzf": "bgz"}
_NOT_WRITTEN = (".zip", ".7z", ".rar", ".tar", ".tgz", ".z", ".bz", ".lz", ".lz4", ".lzma", ".lzo", ".br")
_BGZF_BLOCK = 1 << 16


def split_compression(path: StrPath | None) -> tuple[Path, str | None]:
    """The name without the extension of its compression, and that compression. One we lack is refused."""
    name = Path(path or "")
    compression = _WRITTEN.get(name.suffix.lower())
    plain = name.with_suffix("") if compression else name
    if plain.suffix.lower() in (*_NOT_WRITTEN, *_WRITTEN):
        packing = name.name.removeprefix(plain.stem)
        raise UsageError(f"dihydro writes no {packing} files; choose one of .gz, .bgz, .bz2, .xz and .zst")
    return plain, compression


@contextmanager
def compressing(file: IO[bytes], compression: str | None) -> Iterator[IO[bytes]]:
    """A stream whose bytes reach `file` compressed. `file` stays open."""
    if compression is None:
        yield file
    elif compression == "bgz":
        from Bio.bgzf import BgzfWriter

        with os.fdopen(os.dup(file.fileno()), "wb") as copy:  # Biopython closes the file that it is given
            writer = BgzfWriter(fileobj=copy)
            stream: Any = _BlockByBlock(writer)
            yield stream
            writer.close()  # only a whole file gets the mark of its end
    else:
        with xopen(file, "wb", threads=0, format=compression) as packed:
            yield packed


class _BlockByBlock:
    """Feeds Biopython's writer one block at a time, as it copies its whole buffer after each block."""

    def __init__(self, writer: Any) -> None:
        self._writer = writer

    def write(self, data: bytes) -> None:
        for start in range(0, len(data), _BGZF_BLOCK):
            self._writer.write(bytes(data[start : start + _BGZF_BLOCK]))
