"""FASTA, FASTQ and bare sequences. All plain sequence text, a table's cells too, is checked here."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from dihydro.errors import InputError, LimitError
from dihydro.formats.sequences.batching import Piece, join_pieces
from dihydro.formats.sequences.modomics import is_modomics_symbol
from dihydro.formats.text import CHUNK_BYTES, Source, plain_spaces
from dihydro.kernels import kernel
from dihydro.sequences import Bases, Indices, N, encode

IUPAC = "ACGTUNRYSWKMBDHV"
MAX_ID_BYTES = 10_000

# What a byte is. The codes of the bases come first.
_GAP, _SPACE, _NEWLINE, _DIGIT, _OTHER = range(N + 1, N + 6)
_FASTA = np.full(256, _OTHER, np.uint8)
_FASTA[list((IUPAC + IUPAC.lower()).encode())] = encode(IUPAC * 2)
_FASTA[list(b"-.")] = _GAP
_FASTA[list(b" \t\v\f\x1a")] = _SPACE  # 0x1a ends a file from DOS
_FASTA[list(b"0123456789")] = _DIGIT
_FASTA[ord("\n")] = _NEWLINE
_FASTQ = _FASTA.copy()
_FASTQ[ord(".")] = N  # a base that the sequencer could not call

# Where in a record the scanner is. _READ_END is between two FASTQ reads.
_LINE_START, _AFTER_SPACE, _AFTER_BASE, _NUMBER, _ID, _SKIP, _PLUS, _QUALITY, _READ_END = range(9)
# Why it stopped.
_FINE, _BAD_SYMBOL, _BAD_NUMBER, _LONG_ID, _BAD_QUALITY, _NO_HEADER = range(6)
_GREATER, _AT, _SEMICOLON, _PLUS_SIGN, _ZERO, _LF = b">@;+0\n"


@kernel
def _scan(
    text: Bases, kinds: Bases, fastq: bool, state: Indices, bases: Bases, starts: Indices, ids: Bases
) -> tuple[int, np.int64, np.int64, int, int]:
    """Fill `bases`, `starts` and `ids` (one a line) from a chunk. `state` carries over to the next chunk.

    Returns the fault, where it is, and how much of each of the three arrays was filled.
    """
    mode, line, symbols, run, number = state[0], state[1], state[2], state[3], state[4]
    size, one = np.uint64(len(text)), np.uint64(1)  # unsigned indices need no check for wrap-around
    at = filled = np.uint64(0)
    records = id_bytes = 0
    fault = _FINE
    while at < size:
        byte = text[at]
        kind = kinds[byte]
        if mode <= _AFTER_BASE:
            if kind <= N:
                first = at
                while at < size and kinds[text[at]] <= N:
                    bases[filled] = kinds[text[at]]
                    filled += one
                    at += one
                symbols += np.int64(at - first)
                mode = _AFTER_BASE
                continue
            if kind == _NEWLINE:
                mode = _LINE_START
            elif kind == _SPACE:
                mode = min(mode, _AFTER_SPACE)
            elif kind == _GAP:
                symbols += 1
                mode = _AFTER_BASE
            elif kind == _DIGIT and mode != _AFTER_BASE and not fastq:
                mode, run, number = _NUMBER, 1, np.int64(byte) - _ZERO
            elif mode == _LINE_START and byte == _GREATER and not fastq:
                mode, run = _ID, 0
            elif mode == _LINE_START and byte == _SEMICOLON:
                mode = _SKIP
            elif mode == _LINE_START and byte == _PLUS_SIGN and fastq:
                mode = _PLUS
            else:
                fault = _BAD_SYMBOL
        elif mode == _ID:
            while at < size and kinds[text[at]] != _SPACE and text[at] != _LF:
                ids[id_bytes] = text[at]
                id_bytes += 1
                run += 1
                at += one
            if run > MAX_ID_BYTES:
                fault = _LONG_ID
            elif at == size:
                break
            elif run > 0 or text[at] == _LF:
                ids[id_bytes] = _LF
                starts[records] = filled
                id_bytes += 1
                records += 1
                mode, symbols = _SKIP, 0
                continue
        elif mode == _SKIP or mode == _PLUS:  # noqa: SIM109
            while at < size and text[at] != _LF:
                at += one
            if at == size:
                break
            mode = _LINE_START if mode == _SKIP else _QUALITY if symbols else _READ_END
        elif mode == _QUALITY:
            while at < size and text[at] != _LF:
                symbols -= kinds[text[at]] != _SPACE
                at += one
            if at == size:
                break
            if symbols < 0:
                fault = _BAD_QUALITY
            elif symbols == 0:
                mode = _READ_END
        elif mode == _READ_END:
            if byte == _AT:
                mode, run = _ID, 0
            elif kind != _NEWLINE and kind != _SPACE:
                fault = _NO_HEADER
        elif kind == _DIGIT:
            run, number = run + 1, np.int64(byte) - _ZERO
        # A lone digit is also a MODOMICS base, so it passes for a position only where it is the right one.
        elif (kind == _SPACE or kind == _NEWLINE) and (run > 1 or symbols == 0 or 0 <= number - symbols <= 1):  # noqa: SIM109
            mode = _AFTER_SPACE
            continue
        else:
            fault = _BAD_NUMBER
        if fault != _FINE:
            break
        line += text[at] == _LF
        at += one
    state[0], state[1], state[2], state[3], state[4] = mode, line, symbols, run, number
    return fault, np.int64(at), np.int64(filled), records, id_bytes


class Scanner:
    """Turns FASTA or FASTQ text into pieces, wherever its chunks happen to end."""

    def __init__(self, name: str, line: int = 1, fastq: bool = False) -> None:
        self._name = name
        self._fastq = fastq
        self._state = np.array([_READ_END if fastq else _LINE_START, line, 0, 0, 0], np.int64)
        self._unfinished_id = b""

    def feed(self, chunk: str) -> Piece:
        data = chunk.encode(errors="replace")
        bases, ids = np.empty(len(data), np.uint8), np.empty(len(data), np.uint8)
        starts = np.empty(len(data) // 2 + 1, np.int64)
        kinds = _FASTQ if self._fastq else _FASTA
        fault, at, filled, records, id_bytes = _scan(
            np.frombuffer(data, np.uint8), kinds, self._fastq, self._state, bases, starts, ids
        )
        if fault:
            raise self._refusal(fault, data, at)
        names, _, self._unfinished_id = (self._unfinished_id + ids[:id_bytes].tobytes()).rpartition(b"\n")
        return Piece(bases[:filled].copy(), starts[:records].copy(), names.decode().split("\n")[:records])

    def finish(self) -> None:
        if self._fastq and self._state[0] != _READ_END:
            reason = (
                "the last read lacks all or part of its qualities, so the file is truncated; copy it again"
            )
            raise InputError(reason, self._name, int(self._state[1]) - 1)

    def _refusal(self, fault: int, data: bytes, at: int) -> InputError:
        line = int(self._state[1])
        if fault == _LONG_ID:
            reason = (
                f"the id is longer than the limit of {MAX_ID_BYTES:,} bytes; end the header with a line break"
            )
            return LimitError(reason, self._name, line)
        if fault == _BAD_QUALITY:
            reason = "the read has not as many qualities as bases; repair or remove it"
        elif fault == _NO_HEADER:
            reason = "a FASTQ read should begin here, with '@'; repair or remove the read before this line"
        else:
            symbol = (
                str(self._state[4]) if fault == _BAD_NUMBER else data[at : at + 4].decode(errors="replace")[0]
            )
            around = data[max(data.rfind(b"\n", 0, at) + 1, at - 80) : at + 80].split(b"\n")[0]
            reason = _why_no_base(symbol, around.decode(errors="replace"), self._fastq)
        return InputError(reason, self._name, line)


def _why_no_base(symbol: str, around: str, fastq: bool) -> str:
    letters = re.sub(r"[\s\d.*-]", "", around).upper()
    if symbol == ">" and not fastq and not re.search("[P?#]", around.partition(">")[0]):
        return "a header is glued to the end of a sequence, as cat leaves it; put a line break before the '>'"
    if symbol == "@" and fastq:
        return "a read begins before the last one has its '+' line and qualities; repair or remove that one"
    if symbol in "\0\ufffd":
        return "the sequence holds bytes that are not text; save the file as UTF-8, or copy it again"
    if 2 * sum(map(letters.count, "ACGTUN")) < len(letters):
        if re.fullmatch("[A-Z]{5,}", letters) and not re.search(
            r"\b[A-Z]?[a-z]{1,9} [a-z]{1,9}[,. ]", around
        ):
            return f"{symbol!r} is no base: this looks like a protein; give RNA or DNA sequences"
        return (
            f"{symbol!r} is no base, in {around[:40]!r}; remove that, or move it to a header that begins "
            "with '>' or, in a table, to another column"
        )
    if re.match(r"\s*5\s*['′’]", around):
        return f"{symbol!r} is no base; remove the 5′ and 3′ marks from the ends of the sequence"
    if is_modomics_symbol(symbol):
        return (  # training has no such option
            f"{symbol!r} is no base; remove it or, if it is a MODOMICS symbol, write its parent base or "
            "predict with --alphabet modomics"
        )
    return f"{symbol!r} is no base; remove it, or write N for an unknown base"


def fasta_pieces(source: Source, fastq: bool = False) -> Iterator[Piece]:
    scanner = Scanner(source.name, fastq=fastq)
    yield from map(scanner.feed, source.text())
    scanner.finish()


def clean_records(ids: list[str], sequences: Sequence[str], name: str, lines: Sequence[int] | None) -> Piece:
    """Records whose sequences come one by one, as a table's cells do. `lines` says where each came from."""
    flat = (plain_spaces(sequence).replace("\n", " ").replace("\r", " ").lstrip() for sequence in sequences)
    # Behind a gap, a '>' or ';' is a stray symbol and cannot pass for a header or a comment.
    text = "".join(f">\n-{cell}\n" if cell.startswith((">", ";")) else f">\n{cell}\n" for cell in flat)
    scanner = Scanner(name)
    try:
        pieces = [scanner.feed(text[at : at + CHUNK_BYTES]) for at in range(0, len(text) + 1, CHUNK_BYTES)]
    except InputError as error:
        record = (error.line or 2) // 2 - 1
        if lines is None:
            raise InputError(f"record {ids[record]!r}: {error.reason}", name) from None
        raise InputError(error.reason, name, lines[record]) from None
    return join_pieces(pieces)._replace(ids=ids)
