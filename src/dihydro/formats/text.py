"""From a file, compressed or not, to text. Every reader starts here."""

import io
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import webencodings
from xopen import xopen

from dihydro.errors import InputError, LimitError

StrPath = str | os.PathLike[str]
Progress = Callable[[int], object]

CHUNK_BYTES = 1 << 19
PREVIEW_BYTES = 1 << 16
MAX_DOCUMENT_BYTES = 100_000_000
MAX_LINE = 16_000_000

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_WIDE_SPACE = re.compile("[\u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")


class Source:
    """One input, decompressed. Look at `head` or `preview`, then read it once with any one of the methods."""

    def __init__(
        self, binary: IO[bytes], name: str, limit: int | None = None, progress: Progress | None = None
    ) -> None:
        self.name = name
        self.limit = limit
        self._compressed = False
        self._rest = self._decompress(io.BufferedReader(_Metered(binary, progress)))
        self.head = next(self._rest, b"")
        start = webencodings.decode(self.head[:PREVIEW_BYTES], "utf-8")[0]
        self.preview = plain_spaces(start.replace("\r\n", "\n").replace("\r", "\n"))

    def lower_limit(self, limit: int) -> int:
        """Allow at most `limit` bytes, and return the limit that then holds."""
        self.limit = min(limit, self.limit or limit)
        return self.limit

    def chunks(self) -> Iterator[bytes]:
        size = 0
        for chunk in itertools.chain([self.head], self._rest):
            size += len(chunk)
            if self.limit is not None and size > self.limit:
                reason = f"larger than the limit of {self.limit:,} bytes, uncompressed; split it into parts"
                raise LimitError(reason, self.name)
            yield chunk

    def text(self) -> Iterator[str]:
        """The text in chunks of any shape, with ordinary spaces, and with every line ending in LF."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        last = "\n"
        for chunk in webencodings.iter_decode(self.chunks(), "utf-8")[0]:
            last = chunk[-1]
            yield plain_spaces(newlines.decode(chunk))
        if last != "\n":
            yield "\n"

    def blocks(self) -> Iterator[str]:
        """The text in chunks of whole lines."""
        rest = ""
        for chunk in self.text():
            lines, newline, rest = (rest + chunk).rpartition("\n")
            if len(rest) > MAX_LINE:
                raise LimitError(f"a line is longer than the limit of {MAX_LINE:,} characters", self.name)
            yield lines + newline

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number."""
        return enumerate((line for block in self.blocks() for line in block.split("\n")[:-1]), 1)

    def document(self) -> str:
        """The whole text of a table or recipe, which a spreadsheet may have saved in a Windows code page."""
        import charset_normalizer

        self.lower_limit(MAX_DOCUMENT_BYTES)
        encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
        text = charset_normalizer.from_bytes(
            b"".join(self.chunks()), cp_isolation=encodings, threshold=100, preemptive_behaviour=False
        ).best()
        if text is None:
            raise InputError("not text in an encoding that dihydro reads; save it as UTF-8", self.name)
        return plain_spaces(io.StringIO(str(text), newline=None).read())

    def check_archive(self) -> None:
        """Read on a little. A corrupt archive yields nonsense before its checksum gives the real cause."""
        if self._compressed:
            for _ in itertools.islice(self._rest, 64):
                pass

    def _decompress(self, binary: IO[bytes]) -> Iterator[bytes]:
        try:
            with xopen(binary, "rb", threads=0) as stream:
                self._compressed = stream is not binary
                while chunk := stream.read(CHUNK_BYTES):
                    yield chunk
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has error classes of its own
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"cannot be read: {error.strerror}", self.name) from error
            if not self._compressed:
                raise
            reason = f"the archive is truncated or corrupt ({error}); download or compress it again"
            raise InputError(reason, self.name) from error


@contextmanager
def open_source(path: StrPath, progress: Progress | None = None) -> Iterator[Source]:
    """Open a file, or standard input for `-`."""
    name = os.fspath(path)
    if name == "-":
        if sys.stdin is None:
            raise InputError("standard input is closed; name a file instead")
        yield Source(sys.stdin.buffer, "standard input", progress=progress)
        return
    try:
        binary = Path(name).expanduser().open("rb")
    except (FileNotFoundError, NotADirectoryError, RuntimeError, ValueError) as error:
        raise InputError("no such file; check the name and the folder", name or "''") from error
    except IsADirectoryError as error:
        raise InputError("a folder, not a file; name the files in it", name or "''") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", name) from error
    with binary:
        yield Source(binary, name, progress=progress)


def read_document(path: StrPath) -> str:
    """The whole text of a small file, however it was compressed, encoded and its lines ended."""
    with open_source(path) as source:
        return source.document()


def plain_spaces(text: str) -> str:
    """Make no-break and other wide spaces ordinary, and drop the invisible marks that pasting brings."""
    return text if text.isascii() else _WIDE_SPACE.sub(" ", _INVISIBLE.sub("", text))


class _Metered(io.RawIOBase):
    """Reports the bytes read. It also hides the file's name, so that xopen goes by the content."""

    def __init__(self, binary: IO[bytes], progress: Progress | None) -> None:
        self._binary = binary
        self._progress = progress

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._binary.read(len(buffer))
        buffer[: len(data)] = data
        if self._progress:
            self._progress(len(data))
        return len(data)
