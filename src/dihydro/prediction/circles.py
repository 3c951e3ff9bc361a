"""Genes across the origin of a record that is cut over several batches.

The search finds such a gene by itself when a record lies in one batch. For a longer record, the batch with
its end is lent its first bases, and reports the whole gene.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from dihydro.sequences import MARGIN, Batch
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves
from dihydro.trna.placing import placed_in
from dihydro.trna.sprinzl import COLUMN


def with_openings(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The batches, told their place in the run and, where a long record ends, how it began."""
    opening = np.empty(0, np.uint8)
    records = 0
    for batch in batches:
        records -= bool(batch.head)  # the first record was counted with the batch before
        placed = replace(batch, records_before=records)
        if batch.head and batch.ends(0):
            placed = replace(
                placed,
                bases=np.concatenate([opening, batch.bases]),
                offsets=np.append(0, batch.offsets[1:] + len(opening)),
                origin=batch.origin - len(opening),
                head=batch.head + len(opening),
                opening=len(opening),
            )
        if batch.begins_long_record:
            opening = batch.bases[batch.offsets[-2] :][:MARGIN].copy()
        records += len(batch)
        yield placed


def across_origin(batch: Batch, found: Cloverleaves) -> Cloverleaves:
    """The gene, if any, that runs from the end of the batch's first record into its `opening`."""
    places = np.append(np.arange(batch.opening), np.arange(batch.offsets[1] - MARGIN, batch.offsets[1]))
    ends_joined = Batch(batch.bases[places], np.array([0, len(places)]), batch.ids[:1])
    genes = find_cloverleaves(ends_joined)
    genes = genes.take(genes.last < genes.first)
    genes = placed_in(batch, genes, places[genes.sites], genes.records, genes.reverse)
    # One that lacks only a few bases on one side of the origin has been found already.
    anticodons = genes.sites[:, COLUMN["34"]]
    return genes.take(~np.isin(anticodons, found.sites))


class Origins:
    """Remembers which first bases of long records belong to a gene that a later batch reports."""

    def __init__(self) -> None:
        self._claimed: dict[int, int] = {}  # by the record's number in the run

    def note(self, batch: Batch, found: Cloverleaves) -> None:
        # Uridines of the plus strand are no part of a gene on the minus strand.
        lent = (found.last < batch.opening) & (found.last < found.first) & ~found.reverse
        if lent.any():
            self._claimed[batch.records_before] = int(found.last[lent].max()) + 1

    def ceded(self, batch: Batch) -> range:
        """The buffer indices of the claimed bases of the long record that begins in this batch."""
        if not batch.begins_long_record:
            return range(0)
        last_record, start = batch.records_before + len(batch) - 1, int(batch.offsets[-2])
        return range(start, start + self._claimed.get(last_record, 0))
