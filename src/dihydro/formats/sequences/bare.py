"""Sequences as people paste them: with no header, one to a line, under a bare name, or cut from GenBank."""

import itertools
import re
from collections.abc import Iterator

from dihydro.formats.sequences.batching import Piece, join_pieces
from dihydro.formats.sequences.fasta import Scanner
from dihydro.formats.sequences.names import is_name
from dihydro.formats.text import Source

_ORIGIN = re.compile(r"\A(\s*)ORIGIN\b.*")
_END_OF_RECORD = re.compile(r"^ *//\s*\Z", re.MULTILINE)
_TWO_LINES_OF_BASES = re.compile(r"[ACGTUacgtu] *\n\s*[ACGTUacgtu]")
_WINDOW = re.compile(r"[A-Za-z-]{5,}")
_SHORTEST_TRNA = 55
_BY_CHANCE = 5  # so many lines of a wrapped sequence may happen to have a U in the middle
_LEAST_SHARE = 0.8  # of lines that look like windows or tRNAs: a list may have a few odd ones


def holds_one_to_a_line(start: str) -> bool:
    """Whether text with no header is a list of windows or of mature tRNAs, and not one wrapped sequence.

    A wrapped line has an odd length and a U in the middle, or ends in CCA, only by chance.
    """
    lines = [line for line in map(str.strip, start.upper().split("\n")) if line and line[0] != ";"]
    if len(lines) < 2 or ">" in start:
        return False
    plain = [line for line in lines if _WINDOW.fullmatch(line)]
    windows = sum(len(line) % 2 == 1 and line[len(line) // 2] in "UTD" for line in plain)
    trnas = sum(len(line) >= _SHORTEST_TRNA and line.endswith("CCA") for line in plain)
    looks_wrapped = len({len(line) for line in lines[:-1]}) == 1 and len(lines[-1]) < len(lines[0])
    if looks_wrapped and windows <= _BY_CHANCE:
        windows = 0
    return max(windows, trnas) >= _LEAST_SHARE * len(lines)


def bare_pieces(source: Source, remarks: list[str]) -> Iterator[Piece]:
    chunks = (_END_OF_RECORD.sub("", chunk) if "//" in chunk else chunk for chunk in source.text())
    start = _with_headers(_ORIGIN.sub(r"\1", next(chunks, "")), source.name, remarks)
    pieces = map(Scanner(source.name).feed, itertools.chain([start], chunks))
    first = next((piece for piece in pieces if len(piece.bases) or piece.ids), None)
    if first is None:
        return
    if not first.ids or first.starts[0] > 0:
        if _TWO_LINES_OF_BASES.search(start.partition(">")[0]):
            remarks.append(
                f"{source.name}: lines with no header were read as one sequence; "
                "if they are several, put a '>' line above each."
            )
        first = join_pieces([Scanner(source.name).feed(">\n"), first])
    yield first
    yield from pieces


def _with_headers(text: str, source: str, remarks: list[str]) -> str:
    """If the text begins with a name, put a '>' before each name in it."""
    lines = text.split("\n")
    filled = [at for at, line in enumerate(lines) if line.strip() and not line.lstrip().startswith(";")]
    for at, below in itertools.pairwise(filled):
        if not lines[at].lstrip().startswith(">") and is_name(lines[at], lines[below]):
            if at == filled[0]:
                remarks.append(f"{source}: {lines[at].strip()[:40]!r} has no '>', but was read as a name.")
            lines[at] = ">" + lines[at].lstrip(" #＞")
        elif at == filled[0]:
            break
    return "\n".join(lines)
