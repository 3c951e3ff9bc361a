"""From a file, compressed or not, to text. Every reader starts here."""

import codecs
import io
import itertools
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import webencodings

from dihydro.errors import InputError, LimitError
from dihydro.formats.decompression import Decompressed, Progress

StrPath = str | os.PathLike[str]

CHUNK_BYTES = 1 << 19
PREVIEW_BYTES = 1 << 16
MAX_DOCUMENT_BYTES = 100_000_000
MAX_LINE = 16_000_000

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_WIDE_SPACE = re.compile("[\u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")

# A value for a decoder's `errors`. Bytes that are not UTF-8 come from Excel or Notepad, and stay distinct.
AS_WINDOWS = "dihydro-windows-1252"


def _as_windows(error: Any) -> tuple[str, int]:
    if error.encoding != "utf-8":
        return "\ufffd", error.end
    line_end = error.object.find(b"\n", error.start)
    end = line_end if line_end >= 0 else len(error.object)
    return error.object[error.start : end].decode("cp1252", "backslashreplace"), end


codecs.register_error(AS_WINDOWS, _as_windows)


class Source:
    """One input, decompressed. Look at `head` or `preview`, then read it once with any one of the methods."""

    def __init__(
        self, binary: IO[bytes], name: str, limit: int | None = None, progress: Progress | None = None
    ) -> None:
        self.name = name
        self.limit = limit
        self._content = Decompressed(binary, name, CHUNK_BYTES, progress)
        self.head = next(self._content.chunks, b"")
        start = webencodings.decode(self.head[:PREVIEW_BYTES], "utf-8", AS_WINDOWS)[0]
        self.preview = plain_spaces(start.replace("\r\n", "\n").replace("\r", "\n"))

    def lower_limit(self, limit: int) -> int:
        """Allow at most `limit` bytes, and return the limit that then holds."""
        self.limit = min(limit, self.limit or limit)
        return self.limit

    def chunks(self) -> Iterator[bytes]:
        size = 0
        for chunk in itertools.chain([self.head], self._content.chunks):
            size += len(chunk)
            if self.limit is not None and size > self.limit:
                # Only the server sets a lower limit, and it takes just one annotation or VCF.
                on_server = self.limit < MAX_DOCUMENT_BYTES
                remedy = "use the dihydro command in a terminal" if on_server else "split it into parts"
                reason = f"larger than the limit of {self.limit:,} bytes, uncompressed; {remedy}"
                raise LimitError(reason, self.name)
            yield chunk

    def text(self, errors: str = AS_WINDOWS) -> Iterator[str]:
        """Yield the text in chunks cut anywhere, with ordinary spaces, and with every line ending in LF."""
        last = "\n"
        for chunk in filter(None, self._decoded(errors)):
            last = chunk[-1]
            yield chunk
        if last != "\n":
            yield "\n"

    def _decoded(self, errors: str) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for chunk in webencodings.iter_decode(self.chunks(), "utf-8", errors)[0]:
            yield plain_spaces(newlines.decode(chunk))
        yield newlines.decode("", final=True)

    def blocks(self, errors: str = AS_WINDOWS, longest: int = MAX_LINE) -> Iterator[str]:
        """The text in chunks of whole lines."""
        unfinished: list[str] = []
        for chunk in self.text(errors):
            lines, newline, rest = chunk.rpartition("\n")
            if newline:
                yield "".join([*unfinished, lines, newline])
                unfinished = []
            unfinished.append(rest)
            if sum(map(len, unfinished)) > longest:
                raise LimitError(f"a line is longer than the limit of {longest:,} characters", self.name)

    def lines(self, errors: str = "replace") -> Iterator[tuple[int, str]]:
        """Each line with its number. Unless `errors` is `AS_WINDOWS`, what is not Unicode shows as U+FFFD."""
        return enumerate((line for block in self.blocks(errors) for line in block.split("\n")[:-1]), 1)

    def document(self) -> str:
        """The whole text of a small file."""
        self.lower_limit(MAX_DOCUMENT_BYTES)
        return "".join(self._decoded(AS_WINDOWS))

    def check_archive(self) -> None:
        """Decompress a little further, so that a corrupt archive is reported and not the nonsense in it."""
        if self._content.compressed:
            for _ in itertools.islice(self._content.chunks, 64):
                pass


@contextmanager
def open_source(
    file: StrPath | IO[bytes], progress: Progress | None = None, name: str = "", limit: int | None = None
) -> Iterator[Source]:
    """Open a path, or standard input for `-`. A file that is open already is called `name` in messages."""
    with ExitStack() as opened:
        if not isinstance(file, str | os.PathLike):
            binary = file
        elif (name := os.fspath(file)) != "-":
            binary = opened.enter_context(_open(name))
        elif sys.stdin is None:
            raise InputError("standard input is closed; name a file instead")
        else:
            binary, name = sys.stdin.buffer, "standard input"
        source = Source(binary, name, limit, progress)
        try:
            yield source
        except InputError as error:
            if error.line:
                source.check_archive()
            raise


def _open(name: str) -> IO[bytes]:
    try:
        return Path(name).expanduser().open("rb")
    except (FileNotFoundError, NotADirectoryError, RuntimeError, ValueError) as error:
        raise InputError("no such file; check the name and the folder", name or "''") from error
    except IsADirectoryError as error:
        raise InputError("a folder, not a file; name the files in it", name or "''") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", name) from error


def read_document(path: StrPath) -> str:
    """The whole text of a small file, however it was compressed, encoded and its lines ended."""
    with open_source(path) as source:
        return source.document()


def plain_spaces(text: str) -> str:
    """Make no-break and other wide spaces ordinary, and drop the invisible marks that pasting brings."""
    return text if text.isascii() else _WIDE_SPACE.sub(" ", _INVISIBLE.sub("", text))
