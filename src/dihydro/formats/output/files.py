"""Output files that appear whole or not at all, and never in place of an input."""

import os
import re
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from dihydro.errors import UsageError
from dihydro.formats.output.compression import compressing, split_compression
from dihydro.formats.text import StrPath

# Names of files that are already open: replacing what they lead to would defeat the shell's redirection.
_DESCRIPTOR = re.compile(r"/dev/(stderr$|fd/)|/proc/")
_OPEN_FILES = Path("/proc/self/fd")


def is_standard_output(path: StrPath | None) -> bool:
    return path is None or os.fspath(path) in ("-", "/dev/stdout")


def check_output(path: StrPath | None, inputs: Iterable[object] = ()) -> None:
    """Refuse an output that is one of `inputs`, under any name, or that cannot be a file.

    Call it before long work; writing calls it too. Inputs that are not files are passed over.
    """
    name = "standard output" if path is None or is_standard_output(path) else os.fspath(path)
    target = _status(sys.stdout if is_standard_output(path) else path)
    if target is None:
        if not is_standard_output(path) and not _real(name).parent.is_dir():
            raise UsageError(f"{name}: there is no such folder to write in; create it first")
    elif stat.S_ISDIR(target.st_mode):
        raise UsageError(f"{name} is a folder; name a file to write")
    elif stat.S_ISREG(target.st_mode):
        for source in inputs:
            status = _status(sys.stdin if str(source) == "-" else source)
            if status and os.path.samestat(status, target):
                raise UsageError(f"{name} is also an input and would be overwritten; choose another output")


@contextmanager
def open_output(path: StrPath | None, inputs: Iterable[object] = ()) -> Iterator[IO[bytes]]:
    """An `atomic_file` that is compressed as its name says."""
    compression = split_compression(path)[1]
    with atomic_file(path, inputs) as file, compressing(file, compression) as stream:
        yield stream


@contextmanager
def atomic_file(path: StrPath | None, inputs: Iterable[object] = ()) -> Iterator[IO[bytes]]:
    """A binary file that takes the name `path` only once the block has ended well.

    Standard output (None or `-`), a device or a pipe is written directly.
    """
    check_output(path, inputs)
    if path is None or is_standard_output(path):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    old = _status(path)
    try:
        if _DESCRIPTOR.match(os.fspath(path)) or (old and not stat.S_ISREG(old.st_mode)):
            with Path(path).open("ab") as file:
                yield file
        else:
            with _replacing(_real(path), old) as file:
                yield file
    except OSError as error:
        if error.errno and (error.filename is None or Path(error.filename).suffix == ".partial"):
            error.filename = os.fspath(path)
        raise


@contextmanager
def _replacing(target: Path, old: os.stat_result | None) -> Iterator[IO[bytes]]:
    if old:
        os.close(os.open(target, os.O_WRONLY))  # a write-protected file stays protected
    draft = target.with_name(f".dihydro-{secrets.token_hex(8)}.partial")
    nameless = _open_nameless(target.parent)
    try:
        with nameless or draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:  # only with a dir_fd does Python call linkat, which can follow the link
                os.link(_OPEN_FILES / str(file.fileno()), draft, src_dir_fd=file.fileno())
        if old:
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _open_nameless(folder: Path) -> IO[bytes] | None:
    """Open a file with no name, of which even `kill -9` leaves no trace, if the system has such files."""
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _real(path: StrPath) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _status(file: object) -> os.stat_result | None:
    """The status of a path or an open file, or None for anything else."""
    with suppress(OSError, ValueError, RuntimeError):
        if isinstance(file, str | os.PathLike):
            return Path(file).expanduser().stat()
        if hasattr(file, "fileno"):
            return os.fstat(file.fileno())
    return None
