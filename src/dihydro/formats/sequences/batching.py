"""Regroup what the parsers yield into batches of even size, cutting long records with an overlap."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from dihydro.sequences import MARGIN, UNCUT_BASES, Bases, Batch, Gene, Indices, Input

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
    inputs: Mapping[int, Input] = {}


def join_pieces(pieces: Sequence[Piece]) -> Piece:
    """Several pieces as one."""
    bases_before = itertools.accumulate((len(piece.bases) for piece in pieces), initial=0)
    records_before = list(itertools.accumulate((len(piece.ids) for piece in pieces), initial=0))

    def joined(notes: Iterable[Mapping[int, Note]]) -> dict[int, Note]:
        shifted = zip(notes, records_before, strict=False)
        return {record + shift: note for own, shift in shifted for record, note in own.items()}

    return Piece(
        np.concatenate([piece.bases for piece in pieces]),
        np.concatenate([piece.starts + shift for piece, shift in zip(pieces, bases_before, strict=False)]),
        list(itertools.chain.from_iterable(piece.ids for piece in pieces)),
        joined(piece.genes for piece in pieces),
        joined(piece.lineages for piece in pieces),
        joined(piece.inputs for piece in pieces),
    )


def make_batches(pieces: Iterable[Piece], batch_bases: int) -> Iterator[Batch]:
    """Batches that each report on about `batch_bases` bases."""
    held: list[Piece] = []
    bases = records = origin = head = 0
    for piece in itertools.chain(pieces, [None]):
        if piece is not None:
            held.append(piece)
            bases += len(piece.bases)
            records += len(piece.ids)
        # Reading ahead shows whether the record at a cut is long enough to be cut.
        while (
            records > BATCH_RECORDS or bases > head + batch_bases + UNCUT_BASES or (records and piece is None)
        ):
            batch, rest = _split(join_pieces(held) if len(held) > 1 else held[0], batch_bases, origin, head)
            yield batch
            # The next batch repeats a margin on each side of a cut, so it begins that far before the end.
            head = batch.tail
            origin = batch.length(len(batch) - 1) - 2 * MARGIN if head else 0
            held, bases, records = [rest], len(rest.bases), len(rest.ids)


def _split(piece: Piece, batch_bases: int, origin: int, head: int) -> tuple[Batch, Piece]:
    """The first batch of a piece that begins with a record, and what is left."""
    target = head + batch_bases
    count = min(int(np.searchsorted(piece.starts, target)), BATCH_RECORDS)
    end = int(piece.starts[count]) if count < len(piece.ids) else len(piece.bases)
    tail, resume, done = 0, end, count  # what is left begins at the base `resume`, in the record `done`
    if end > target + UNCUT_BASES:  # cut the last record, and give both sides a margin of the other's bases
        cut = max(target, int(piece.starts[count - 1]) + MARGIN)
        end, tail = cut + MARGIN, MARGIN
        resume, done = cut - MARGIN, count - 1
    offsets = np.append(piece.starts[:count], end)
    notes = _before(piece.genes, count), _before(piece.lineages, count), _before(piece.inputs, count)
    batch = Batch(piece.bases[:end], offsets, piece.ids[:count], origin, head, tail, *notes)
    going_on = piece.inputs[max(record for record in piece.inputs if record <= done)]
    return batch, Piece(
        piece.bases[resume:],
        np.maximum(piece.starts[done:] - resume, 0),
        piece.ids[done:],
        _from(piece.genes, done),
        _from(piece.lineages, done),
        {0: going_on} | _from(piece.inputs, done),
    )


def _before(notes: Mapping[int, Note], record: int) -> dict[int, Note]:
    return {own: note for own, note in notes.items() if own < record}


def _from(notes: Mapping[int, Note], record: int) -> dict[int, Note]:
    return {own - record: note for own, note in notes.items() if own >= record}
