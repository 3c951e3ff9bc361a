"""The kernel that turns FASTA or FASTQ text into bases and ids, one chunk at a time."""

import numpy as np

from dihydro.kernels import kernel
from dihydro.sequences import Bases, Indices, N, encode

IUPAC = "ACGTUNRYSWKMBDHV"
MAX_ID_BYTES = 10_000  # this much of a whole header line is kept, too

# What a byte is. The codes of the bases come first, and then three that the scanner passes on like bases:
# D and the dot, whose meanings depend on the header, and AMBIGUOUS for any other IUPAC code rarer than N.
DOT, D, AMBIGUOUS, _GAP, _SPACE, _NEWLINE, _DIGIT, _OTHER = range(N + 1, N + 9)
FASTA = np.full(256, _OTHER, np.uint8)
FASTA[list((IUPAC + IUPAC.lower()).encode())] = AMBIGUOUS
FASTA[list(b"ACGTUNacgtun")] = encode("ACGTUNacgtun")
FASTA[list(b"Dd.-")] = D, D, DOT, _GAP
FASTA[list(b" \t\v\f\x1a")] = _SPACE  # 0x1a ends a file from DOS
FASTA[list(b"0123456789")] = _DIGIT
FASTA[ord("\n")] = _NEWLINE
FASTQ = FASTA.copy()
FASTQ[ord(".")] = N  # a base that the sequencer could not call

# Where in a record the scanner is. READ_END is between two FASTQ reads.
LINE_START, _AFTER_SPACE, _AFTER_BASE, _NUMBER, _ID, _DESCRIPTION, _SKIP, _PLUS, _QUALITY, READ_END = range(
    10
)
# Why it stopped.
_FINE, _BAD_SYMBOL, BAD_NUMBER, LONG_ID, BAD_QUALITY, NO_HEADER = range(6)
# The places in `state`: the mode, the line, the record's bases and gaps so far, the length of the header or
# number being read, and that number's last digit.
MODE, LINE, _SYMBOLS, _RUN, DIGIT = range(5)
_GREATER, _AT, _SEMICOLON, _PLUS_SIGN, _ZERO, _LF = b">@;+0\n"


@kernel
def scan(
    text: Bases,
    kinds: Bases,
    fastq: bool,
    state: Indices,
    bases: Bases,
    starts: Indices,
    ids: Bases,
    headers: Bases,
) -> tuple[int, np.int64, np.int64, int, np.int64, np.int64]:
    """Fill `bases`, `starts`, `ids` and `headers` (both one a line) from a chunk. `state` carries over.

    Returns the fault, where it is, and how much of each of the four arrays was filled.
    """
    mode, line, symbols, run, number = state[MODE], state[LINE], state[_SYMBOLS], state[_RUN], state[DIGIT]
    size, one = np.uint64(len(text)), np.uint64(1)  # unsigned indices need no check for wrap-around
    at = filled = id_bytes = header_bytes = np.uint64(0)
    records = 0
    fault = _FINE
    while at < size:
        byte = text[at]
        kind = kinds[byte]
        if mode <= _AFTER_BASE:
            if kind <= AMBIGUOUS:
                first = at
                while at < size and kinds[text[at]] <= AMBIGUOUS:
                    bases[filled] = kinds[text[at]]
                    filled += one
                    at += one
                symbols += np.int64(at - first)
                mode = _AFTER_BASE
                continue
            if kind == _NEWLINE:
                mode = LINE_START
            elif kind == _SPACE:
                mode = min(mode, _AFTER_SPACE)
            elif kind == _GAP:
                symbols += 1
                mode = _AFTER_BASE
            elif kind == _DIGIT and mode != _AFTER_BASE and not fastq:
                mode, run, number = _NUMBER, 1, np.int64(byte) - _ZERO
            elif mode == LINE_START and byte == _GREATER and not fastq:
                mode, run = _ID, 0
            elif mode == LINE_START and byte == _SEMICOLON:
                mode = _SKIP
            elif mode == LINE_START and byte == _PLUS_SIGN and fastq:
                mode = _PLUS
            else:
                fault = _BAD_SYMBOL
        elif mode == _ID:
            while at < size and kinds[text[at]] != _SPACE and text[at] != _LF:
                ids[id_bytes] = headers[header_bytes] = text[at]
                id_bytes += one
                header_bytes += one
                run += 1
                at += one
            if run > MAX_ID_BYTES:
                fault = LONG_ID
            elif at == size:
                break
            elif run > 0 or text[at] == _LF:
                mode = _DESCRIPTION
                continue
        elif mode == _DESCRIPTION:
            first = at
            while at < size and text[at] != _LF:
                at += one
            kept = np.uint64(min(np.int64(at - first), MAX_ID_BYTES - run))
            for offset in range(kept):
                headers[header_bytes + offset] = text[first + offset]
            header_bytes += kept
            run += np.int64(kept)
            if at == size:
                break
            ids[id_bytes] = headers[header_bytes] = _LF
            starts[records] = filled
            id_bytes += one
            header_bytes += one
            records += 1
            mode, symbols = LINE_START, 0
        elif mode == _SKIP or mode == _PLUS:  # noqa: SIM109
            while at < size and text[at] != _LF:
                at += one
            if at == size:
                break
            mode = LINE_START if mode == _SKIP else _QUALITY if symbols else READ_END
        elif mode == _QUALITY:
            while at < size and text[at] != _LF:
                symbols -= kinds[text[at]] != _SPACE
                at += one
            if at == size:
                break
            if symbols < 0:
                fault = BAD_QUALITY
            elif symbols == 0:
                mode = READ_END
        elif mode == READ_END:
            if byte == _AT:
                mode, run = _ID, 0
            elif kind != _NEWLINE and kind != _SPACE:
                fault = NO_HEADER
        elif kind == _DIGIT:
            run, number = run + 1, np.int64(byte) - _ZERO
        # A lone digit is also a MODOMICS base, so it passes for a position only where it is the right one.
        elif (kind == _SPACE or kind == _NEWLINE) and (run > 1 or symbols == 0 or 0 <= number - symbols <= 1):  # noqa: SIM109
            mode = _AFTER_SPACE
            continue
        else:
            fault = BAD_NUMBER
        if fault != _FINE:
            break
        line += text[at] == _LF
        at += one
    state[MODE], state[LINE], state[_SYMBOLS], state[_RUN], state[DIGIT] = mode, line, symbols, run, number
    return fault, np.int64(at), np.int64(filled), records, np.int64(id_bytes), np.int64(header_bytes)
