"""What a Python caller may give as sequences, sorted into files, tables and single records."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple

from dihydro.errors import InputError, UsageError
from dihydro.formats.kinds import refuse_binary
from dihydro.formats.sequences.scanning import IUPAC
from dihydro.formats.tables.columns import TextTable
from dihydro.formats.tables.frames import frame_table
from dihydro.formats.text import StrPath, open_source

_ONE_LINE_SEQUENCE = re.compile(rf"(?:[{IUPAC}\s-]|(?<!\S)\d+(?!\S)|\.(?!\w{{1,5}}$))+", re.IGNORECASE)
_PLAIN_SEQUENCE = re.compile("[ACGTUNacgtun]{30,}+")
_PATH_MARK = re.compile(r"^[~.]?/|[a-z]{2}[/\\_]|:\\|\.\w{1,8}$|[a-z]-[a-z]*[eio]")


class File(NamedTuple):
    """A path, or an open file that messages call `name`. `source` is the user's name for it, if any."""

    content: StrPath | IO[bytes]
    source: str | None
    name: str = ""


class Record(NamedTuple):
    """`sequence` is a str, a Biopython `Seq` or a `SeqRecord`. The id may be empty."""

    id: str
    sequence: Any


def sort_out(given: Any) -> Iterator[File | TextTable | Record]:
    """Give the files, tables and records in what was given, in order."""
    if isinstance(given, os.PathLike) or (isinstance(given, str) and _is_path(given)):
        yield File(given, os.fsencode(given).decode(errors="backslashreplace"))
    elif isinstance(given, str):
        is_document = "\n" in given or "\r" in given or ">" in given
        yield text_file(given) if is_document else Record("", given)
    elif isinstance(given, bytes | bytearray):
        yield text_file(given)
    elif isinstance(given, Mapping):
        yield from (Record(str(key), value) for key, value in given.items())
    elif (table := frame_table(given)) is not None:  # first, as a frame has its columns for attributes
        yield table
    elif hasattr(given, "read"):
        name = given.name if isinstance(getattr(given, "name", None), str) else None
        binary = text_file(given.read()).content if isinstance(given, io.TextIOBase) else given
        yield File(binary, "-" if name == "<stdin>" else name, name or "the text")
    elif hasattr(given, "seq") and hasattr(given, "features"):
        yield Record("" if given.id in (None, "<unknown id>") else str(given.id), given)
    elif hasattr(given, "reverse_complement"):
        yield Record("", given)
    elif isinstance(given, Iterable):
        for part in given:
            yield from sort_out(part)
    else:
        raise UsageError(
            f"cannot read sequences from a {type(given).__name__}; "
            "give a path, a sequence, a mapping from ids to sequences, a data frame, or Biopython records"
        )


def read_input_list(path: StrPath) -> list[Path]:
    """Read a list of files, one to a line. Blank lines and lines that begin with # are passed over."""
    with open_source(path) as source:
        refuse_binary(source)
        lines = [line.strip() for line in source.document().split("\n")]
    # Windows copies a path in quotes.
    paths = [Path(line.strip('"')) for line in lines if line and not line.startswith("#")]
    if not paths or str(paths[0]).startswith((">", "LOCUS ")):
        raise InputError("this is no list of files; write the path of one file on each line", source.name)
    return paths


def text_file(text: str | bytes | bytearray) -> File:
    data = text.encode(errors="replace") if isinstance(text, str) else text
    return File(io.BytesIO(data), None, "the text")


def _is_path(text: str) -> bool:
    """Whether a string names a file. What may be a mistyped path counts, and is never read as bases."""
    if text == "-":
        return True
    if _PLAIN_SEQUENCE.fullmatch(text):  # the usual item of a long list, so it must be quick
        return False
    if not text.strip() or "\n" in text or "\r" in text or text.lstrip().startswith(">"):
        return False
    if os.path.lexists(text[:4096]):
        return True
    start = text[:4096]
    letters = re.sub("[^A-Z]", "", start.upper())
    bases = sum(map(letters.count, "ACGTUN"))
    # Names such as "data" or "human-trna" consist of IUPAC codes, so a short sequence must be plainer.
    share = 0.65 if len(letters) >= (5 if start.isupper() else 20) else 1
    if _ONE_LINE_SEQUENCE.fullmatch(start) and bases >= share * len(letters) > 0:
        return False
    # A long one is a sequence with a fault, or a protein, and deserves the message for that.
    return len(text) < 4096 and (len(letters) < 20 or bool(_PATH_MARK.search(text)))
