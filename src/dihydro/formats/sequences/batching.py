"""Regroup what the parsers yield into batches of even size, cutting long records with an overlap."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from dihydro.sequences import MARGIN, UNCUT_BASES, Bases, Batch, Gene, Indices, Input, Part

BATCH_BASES = 500_000  # enough to hide the cost of Python's calls, and little memory for each thread
BATCH_RECORDS = 5_000  # each may be a tRNA, which takes kilobytes on its way through

Note = TypeVar("Note")


class Piece(NamedTuple):
    """A stretch of one input. Records begin at `starts`; bases before the first continue the last piece's."""

    bases: Bases
    starts: Indices
    ids: list[str]
    # These are by record, as in `Batch`.
    genes: Mapping[int, Sequence[Gene]] = {}
    lineages: Mapping[int, str] = {}
    organisms: Mapping[int, str] = {}
    inputs: Mapping[int, Input] = {}
    headers: str = ""  # a line for each record: its FASTA header, or else its id. The reader drops them


def join_pieces(pieces: Sequence[Piece]) -> Piece:
    """Several pieces as one."""
    bases_before = itertools.accumulate((len(piece.bases) for piece in pieces), initial=0)
    records_before = list(itertools.accumulate((len(piece.ids) for piece in pieces), initial=0))

    def joined(notes: Iterable[Mapping[int, Note]]) -> dict[int, Note]:
        shifted = zip(notes, records_before, strict=False)
        return {record + shift: note for by_record, shift in shifted for record, note in by_record.items()}

    return Piece(
        np.concatenate([piece.bases for piece in pieces]),
        np.concatenate([piece.starts + shift for piece, shift in zip(pieces, bases_before, strict=False)]),
        list(itertools.chain.from_iterable(piece.ids for piece in pieces)),
        joined(piece.genes for piece in pieces),
        joined(piece.lineages for piece in pieces),
        joined(piece.organisms for piece in pieces),
        joined(piece.inputs for piece in pieces),
        "".join(piece.headers for piece in pieces),
    )


def make_batches(pieces: Iterable[Piece], batch_bases: int) -> Iterator[Batch]:
    """Batches of about `batch_bases` bases."""
    part_bases = max(batch_bases, UNCUT_BASES) + 2 * MARGIN
    longest_uncut = part_bases + UNCUT_BASES
    held: list[Piece] = []
    bases = records = 0
    start = 0  # how many bases of the first record held have gone out in earlier parts
    for piece in itertools.chain(pieces, [None]):
        if piece is not None:
            held.append(piece)
            bases += len(piece.bases)
            records += len(piece.ids)
        # Reading this far ahead shows whether the first record ends in time, or must be cut.
        while records > BATCH_RECORDS or bases > longest_uncut or (records and piece is None):
            whole = join_pieces(held) if len(held) > 1 else held[0]
            ends = np.append(whole.starts[1:], len(whole.bases))
            if ends[0] > longest_uncut:
                yield _first_records(whole, 1, part_bases, Part(start, last=False))
                step = part_bases - 2 * MARGIN  # the next part repeats a margin on each side of the cut
                rest, start = _rest(whole, 0, step), start + step
            else:
                fitting = int(np.searchsorted(ends, batch_bases, side="right"))
                count = 1 if start else min(max(fitting, 1), BATCH_RECORDS)
                end = int(ends[count - 1])
                yield _first_records(whole, count, end, Part(start, last=True) if start else None)
                rest, start = _rest(whole, count, end), 0
            held, bases, records = [rest], len(rest.bases), len(rest.ids)


def _first_records(piece: Piece, count: int, end: int, part: Part | None) -> Batch:
    """The first `count` records of a piece, as far as the base `end`."""

    def kept(notes: Mapping[int, Note]) -> dict[int, Note]:
        return {record: note for record, note in notes.items() if record < count}

    return Batch(
        piece.bases[:end],
        np.append(piece.starts[:count], end),
        piece.ids[:count],
        kept(piece.genes),
        kept(piece.lineages),
        kept(piece.organisms),
        kept(piece.inputs),
        part,
    )


def _rest(piece: Piece, first_record: int, first_base: int) -> Piece:
    """What is left of a piece from this record and base on."""

    def kept(notes: Mapping[int, Note]) -> dict[int, Note]:
        return {record - first_record: note for record, note in notes.items() if record >= first_record}

    current_input = piece.inputs[max(record for record in piece.inputs if record <= first_record)]
    return Piece(
        piece.bases[first_base:],
        np.maximum(piece.starts[first_record:] - first_base, 0),
        piece.ids[first_record:],
        kept(piece.genes),
        kept(piece.lineages),
        kept(piece.organisms),
        {0: current_input} | kept(piece.inputs),
    )
