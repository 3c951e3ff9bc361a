"""Regroup what the parsers yield into batches of even size, cutting long records with an overlap."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dihydro.sequences import MARGIN, Bases, Batch, Gene, Indices

BATCH_BASES = 500_000
BATCH_RECORDS = 50_000
UNCUT_BASES = 50_000  # a record no longer than this always lies in one batch


class Piece(NamedTuple):
    """A stretch of one input. Records begin at `starts`; bases before the first continue the last piece's."""

    bases: Bases
    starts: Indices
    ids: list[str]
    genes: Mapping[int, Sequence[Gene]] = {}


def join_pieces(pieces: Sequence[Piece]) -> Piece:
    """Several pieces as one."""
    bases_before = itertools.accumulate((len(piece.bases) for piece in pieces), initial=0)
    records_before = itertools.accumulate((len(piece.ids) for piece in pieces), initial=0)
    return Piece(
        np.concatenate([piece.bases for piece in pieces]),
        np.concatenate([piece.starts + shift for piece, shift in zip(pieces, bases_before, strict=False)]),
        list(itertools.chain.from_iterable(piece.ids for piece in pieces)),
        {
            record + shift: genes
            for piece, shift in zip(pieces, records_before, strict=False)
            for record, genes in piece.genes.items()
        },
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
            head = batch.tail
            carried = origin if len(batch) == 1 else 0
            origin = carried + len(batch.bases) - int(batch.offsets[-2]) - 2 * MARGIN if head else 0
            held, bases, records = [rest], len(rest.bases), len(rest.ids)


def _split(piece: Piece, batch_bases: int, origin: int, head: int) -> tuple[Batch, Piece]:
    """The first batch of a piece that begins with a record, and what is left."""
    target = head + batch_bases
    count = min(int(np.searchsorted(piece.starts, target)), BATCH_RECORDS)
    end = int(piece.starts[count]) if count < len(piece.ids) else len(piece.bases)
    if end > target + UNCUT_BASES:
        cut = max(target, int(piece.starts[count - 1]) + MARGIN)
        end, tail, resume, done = cut + MARGIN, MARGIN, cut - MARGIN, count - 1
    else:
        tail, resume, done = 0, end, count
    offsets = np.append(piece.starts[:count], end)
    genes = {record: genes for record, genes in piece.genes.items() if record < count}
    batch = Batch(piece.bases[:end], offsets, piece.ids[:count], origin, head, tail, genes)
    later_genes = {record - done: genes for record, genes in piece.genes.items() if record >= done}
    later_starts = np.maximum(piece.starts[done:] - resume, 0)
    return batch, Piece(piece.bases[resume:], later_starts, piece.ids[done:], later_genes)
