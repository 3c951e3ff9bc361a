"""The bytes of a file, decompressed if its content says so. An archive is read whole, or refused."""

import bz2
import io
import lzma
from collections.abc import Callable, Iterator
from typing import IO, Any

from xopen import xopen

from dihydro.errors import InputError

Progress = Callable[[int], object]

# The file readers of bz2 and lzma end without a word at a later stream that they cannot open.
_BY_STREAM: dict[bytes, Callable[[], Any]] = {
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ\0": lzma.LZMADecompressor,
}
# bgzip begins each block like this, and ends a whole file with an empty one (SAM specification, 4.1.2).
_BGZF_START, _BGZF_FIELD = b"\x1f\x8b\x08\x04", b"\x06\0BC\x02\0"
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


class Decompressed:
    """A file's content, as `chunks` of `size` bytes. `progress` is told of the bytes read from disk."""

    def __init__(self, binary: IO[bytes], name: str, size: int, progress: Progress | None) -> None:
        self.compressed = False
        self.chunks = self._read(_Metered(binary, progress), name, size)

    def _read(self, raw: "_Metered", name: str, size: int) -> Iterator[bytes]:
        try:
            binary = io.BufferedReader(raw)
            start = binary.peek()[: len(_BGZF_END)]
            with _opened(binary, start) as stream:
                self.compressed = stream is not binary
                while chunk := stream.read(size):
                    yield chunk
            if start.startswith(_BGZF_START) and _BGZF_FIELD in start and raw.last_bytes != _BGZF_END:
                raise EOFError("bgzip's mark of the end is missing")
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has error classes of its own
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"cannot be read: {error.strerror}", name) from error
            if not self.compressed:
                raise
            reason = f"the archive is truncated or corrupt ({error}); download or compress it again"
            raise InputError(reason, name) from error


def _opened(binary: IO[bytes], start: bytes) -> IO[bytes]:
    for magic, decompressor in _BY_STREAM.items():
        if start.startswith(magic):
            return io.BufferedReader(_Streams(binary, decompressor))
    return xopen(binary, "rb", threads=0)


class _Streams(io.RawIOBase):
    """Every stream of a bzip2 or xz file. Only padding of zeros may lie between or after them."""

    def __init__(self, binary: IO[bytes], decompressor: Callable[[], Any]) -> None:
        self._binary = binary
        self._new_stream = decompressor
        self._stream = decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._stream.eof:
                if not (packed := self._after_padding()):
                    return 0
                self._stream = self._new_stream()
            elif self._stream.needs_input and not (packed := self._binary.read(io.DEFAULT_BUFFER_SIZE)):
                raise EOFError("it ends in the middle of a stream")
            data = self._stream.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _after_padding(self) -> bytes:
        packed = self._stream.unused_data.lstrip(b"\0")
        while not packed and (more := self._binary.read(io.DEFAULT_BUFFER_SIZE)):
            packed = more.lstrip(b"\0")
        return packed


class _Metered(io.RawIOBase):
    """Reports the bytes read. It also hides the file's name, so that xopen goes by the content."""

    def __init__(self, binary: IO[bytes], progress: Progress | None) -> None:
        self._binary = binary
        self._progress = progress
        self.last_bytes = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._binary.read(len(buffer))
        buffer[: len(data)] = data
        self.last_bytes = (self.last_bytes + data[-len(_BGZF_END) :])[-len(_BGZF_END) :]
        if self._progress:
            self._progress(len(data))
        return len(data)
