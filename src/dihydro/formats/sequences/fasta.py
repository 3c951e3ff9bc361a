"""FASTA and FASTQ. All plain sequence text, a table's cells too, is checked here."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from dihydro.errors import InputError, LimitError
from dihydro.formats.sequences import scanning
from dihydro.formats.sequences.batching import Piece, join_pieces
from dihydro.formats.sequences.modomics import is_modomics_symbol
from dihydro.formats.sequences.names import is_name, name_at
from dihydro.formats.sequences.organisms import read_headers
from dihydro.formats.sequences.scanning import AMBIGUOUS, DIGIT, DOT, LINE, MAX_ID_BYTES, MODE, READ_END, D
from dihydro.formats.text import CHUNK_BYTES, Source, plain_spaces
from dihydro.sequences import N, U

_GIVE_A_HEADER = "move it to a header line that begins with '>' or, in a table, to another column"
_IS_AMBIGUOUS = np.isin(scanning.FASTA, [D, AMBIGUOUS]).tobytes()  # a table for `bytes.translate`
_LONGEST_HEADER = MAX_ID_BYTES // 4  # characters, of up to four bytes each
_INDENTED_HEADER = re.compile(r"\s+[>;]")


class Scanner:
    """Turns FASTA or FASTQ text into pieces, wherever its chunks happen to end."""

    def __init__(self, name: str, line: int = 1, fastq: bool = False) -> None:
        self._name = name
        self._fastq = fastq
        self._state = np.array([READ_END if fastq else scanning.LINE_START, line, 0, 0, 0], np.int64)
        self._unfinished_id = self._unfinished_header = b""
        self._in_our_record = False  # whether dihydro wrote the record that the last chunk ended in
        self._column = 0  # how many characters of the current line came in earlier chunks

    def feed(self, chunk: str) -> Piece:
        data, first_line = chunk.encode(errors="replace"), int(self._state[LINE])
        bases, ids, headers = (np.empty(len(data), np.uint8) for _ in range(3))
        starts = np.empty(len(data) // 2 + 1, np.int64)
        kinds = scanning.FASTQ if self._fastq else scanning.FASTA
        fault, at, filled, records, id_bytes, header_bytes = scanning.scan(
            np.frombuffer(data, np.uint8), kinds, self._fastq, self._state, bases, starts, ids, headers
        )
        if fault:
            raise self._refusal(fault, chunk, len(data[:at].decode()))
        names, self._unfinished_id = _whole_lines(self._unfinished_id + ids[:id_bytes].tobytes())
        lines, self._unfinished_header = _whole_lines(
            self._unfinished_header + headers[:header_bytes].tobytes()
        )
        piece = Piece(bases[:filled], starts[:records].copy(), names.split("\n")[:records], headers=lines)
        if not self._fastq:
            piece, ours = read_headers(piece)
            if piece.bases.max(initial=0) > N:
                piece = self._read_d_and_dots(piece, ours)
                if piece.bases.max(initial=0) > N:
                    self._refuse_names(data, first_line)
            if records:
                self._in_our_record = ours[-1:] == [records - 1]
        self._column = self._column_at(chunk, len(chunk))
        return piece._replace(bases=np.minimum(piece.bases, N))

    def _read_d_and_dots(self, piece: Piece, our_records: list[int]) -> Piece:
        """Read D as U and a dot as N in the records that dihydro wrote. In others, drop dots as gaps."""
        bases, starts = piece.bases, piece.starts
        if our_records or self._in_our_record:
            ours = np.append(self._in_our_record, np.isin(np.arange(len(starts)), our_records))
            ours = np.repeat(ours, np.diff(starts, prepend=0, append=len(bases)))
            bases[ours & (bases == D)] = U
            bases[ours & (bases == DOT)] = N
        if not len(gaps := np.flatnonzero(bases == DOT)):
            return piece
        return piece._replace(bases=np.delete(bases, gaps), starts=starts - np.searchsorted(gaps, starts))

    def finish(self) -> None:
        if self._fastq and self._state[MODE] != READ_END:
            reason = (
                "the last read lacks all or part of its qualities, so the file is truncated; copy it again"
            )
            raise InputError(reason, self._name, int(self._state[LINE]) - 1)

    def _refuse_names(self, data: bytes, first_line: int) -> None:
        """Refuse a name such as tRNA-Asn among the bases, which the scanner takes for ambiguity codes."""
        codes = np.frombuffer(data, np.uint8)
        starts = np.append(0, np.flatnonzero(codes == ord("\n")) + 1)
        ambiguous = np.flatnonzero(np.frombuffer(data.translate(_IS_AMBIGUOUS), np.bool_))
        lines = np.unique(np.searchsorted(starts, ambiguous, side="right") - 1)
        lines = lines[~np.isin(codes[starts[lines]], list(b">;")) & ((lines > 0) | (self._column == 0))]
        text = data.decode("latin-1")  # a character for each byte
        for line in lines.tolist():
            name = name_at(text, starts[line])
            if name and not _INDENTED_HEADER.match(text, starts[line]):
                reason = f"{name!r} looks like a name, not like bases; {_GIVE_A_HEADER}"
                raise InputError(reason, self._name, first_line + line)

    def _column_at(self, chunk: str, at: int) -> int:
        """How many characters of its line come before `chunk[at]`."""
        newline = chunk.rfind("\n", 0, at)
        return at - newline - 1 if newline >= 0 else self._column + at

    def _refusal(self, fault: int, chunk: str, at: int) -> InputError:
        line = int(self._state[LINE])
        if fault == scanning.LONG_ID:
            reason = (
                f"the id is longer than the limit of {MAX_ID_BYTES:,} bytes; end the header with a line break"
            )
            return LimitError(reason, self._name, line)
        if fault == scanning.BAD_QUALITY:
            return InputError(
                "the read has not as many qualities as bases; repair or remove it", self._name, line
            )
        if fault == scanning.NO_HEADER:
            reason = "a FASTQ read should begin here, with '@'; repair or remove the read before this line"
            return InputError(reason, self._name, line)
        symbol, column = chunk[at], self._column_at(chunk, at) + 1
        if fault == scanning.BAD_NUMBER:  # the scanner stopped just after it
            symbol, column = str(self._state[DIGIT]), column - 1
        around = chunk[max(chunk.rfind("\n", 0, at) + 1, at - 80) : at + 200]
        reason, option = _why_no_base(symbol, around, self._fastq)
        error = InputError(reason, self._name, line, column)
        return error.mended_by(option) if option else error


def _whole_lines(text: bytes) -> tuple[str, bytes]:
    """Split text into its finished lines and the start of the next."""
    end = text.rfind(b"\n") + 1
    return str(memoryview(text)[:end], errors="replace"), text[end:]


def _why_no_base(symbol: str, around: str, fastq: bool) -> tuple[str, str | None]:
    """Explain why a symbol is refused, and name any option that may help. `around` is the text near it."""
    line, _, below = around.partition("\n")
    letters = re.sub(r"[\s\d.*-]", "", line).upper()
    if symbol == ">" and not fastq and not re.search("[P?#]", line.partition(">")[0]):
        reason = (
            "a header is glued to the end of a sequence, as cat leaves it; put a line break before the '>'"
        )
    elif symbol == "@" and fastq:
        reason = "a read begins before the last one has its '+' line and qualities; repair or remove that one"
    elif symbol in "\0\ufffd":
        reason = "the sequence holds bytes that are not text, so the file is damaged; copy it again"
    elif re.match(r"\s*5\s*['′’]", line):
        reason = f"{symbol!r} is no base; remove the 5′ and 3′ marks from the ends of the sequence"
    elif not fastq and ((name := name_at(line)) or is_name(line, below)):
        shown = name or line
        reason = f"{symbol!r} is no base, and {shown.strip()[:40]!r} looks like a name; {_GIVE_A_HEADER}"
    elif 2 * sum(map(letters.count, "ACGTUN")) < len(letters):
        reason = f"{symbol!r} is no base, in {line[:40]!r}; remove that, or {_GIVE_A_HEADER}"
        if re.fullmatch(r"[\d\s]*([A-Z\d\s.*-]{8,}|[a-z\d.*-]{12,}|([a-z]{10} ).*)\s*", line):
            reason = f"{symbol!r} is no base: this looks like a protein; give RNA or DNA sequences"
    elif is_modomics_symbol(symbol):  # training has no option for the alphabet
        remedy = "if it is a MODOMICS symbol, write its parent base or predict with the MODOMICS alphabet"
        return f"{symbol!r} is no base; remove it or, {remedy}", "alphabet"
    else:
        reason = f"{symbol!r} is no base; remove it, or write N for an unknown base"
    return reason, None


def fasta_pieces(source: Source, fastq: bool = False) -> Iterator[Piece]:
    scanner = Scanner(source.name, fastq=fastq)
    yield from map(scanner.feed, source.text())
    scanner.finish()


def clean_records(
    ids: list[str],
    sequences: Sequence[str],
    name: str,
    lines: Sequence[int] | None,
    headers: Sequence[str] = (),
) -> Piece:
    """Check and encode separate sequences, such as a table's cells. `lines` says where each came from.

    `headers` are the records' whole header lines, if they have more than their ids.
    """
    flat = (plain_spaces(sequence).replace("\n", " ").replace("\r", " ").lstrip() for sequence in sequences)
    # Behind a gap, a '>' or ';' is a stray symbol and cannot pass for a header or a comment.
    cells = (f"-{cell}" if cell.startswith((">", ";")) else cell for cell in flat)
    text = "".join(
        f">{top[:_LONGEST_HEADER]}\n{cell}\n" for top, cell in zip(headers or ids, cells, strict=True)
    )
    scanner = Scanner(name)
    try:
        pieces = [scanner.feed(text[at : at + CHUNK_BYTES]) for at in range(0, len(text) + 1, CHUNK_BYTES)]
    except InputError as error:
        record = (error.line or 2) // 2 - 1
        if lines is None:
            refusal = InputError(f"record {ids[record]!r}: {error.reason}", name)
        else:
            refusal = InputError(error.reason, name, lines[record])
        raise refusal.mended_by(error.option) if error.option else refusal from None
    return join_pieces(pieces)._replace(ids=ids)
