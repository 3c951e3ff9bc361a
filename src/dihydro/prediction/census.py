"""What lineage each tRNA is from, and at which positions its tRNAs suggest that its organism makes D.

It takes two passes. `Census.add` sees all the genes of a run and keeps a sample of each organism's tRNAs.
Only then does `Census.classify` give each record one class, from its own tRNAs and its organism's sample.

A sample holds each distinct molecule once, however many copies or reads it has. If there are too many, it
holds those with the lowest hashes. So memory is flat, and no result depends on the order of the records.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dihydro.kernels import map_in_order
from dihydro.lineages import IN_EUKARYOTE, LINEAGE_CHOICES
from dihydro.models.protocol import Classification, LineageModel, Pool, Sample
from dihydro.models.trna.molecule import shown
from dihydro.prediction.grouping import Grouped
from dihydro.sequences import Bases, Indices
from dihydro.trna.sprinzl import LABELS

MAX_SAMPLE = 2000  # molecules of an organism or a record: more than a genome's distinct tRNAs
_POOLED_AT_ONCE = 128  # organisms: many small ones share the fixed cost of a call

Hashes = NDArray[np.uint64]


class _Molecules(NamedTuple):
    aligned: Bases  # as the model sees them
    stated: Indices  # the index in LINEAGE_CHOICES of what the option or the file says
    organisms: Indices  # the number of each one's organism
    hashes: Hashes  # of `aligned` and `stated`

    def take(self, rows: Indices) -> "_Molecules":
        return _Molecules(self.aligned[rows], self.stated[rows], self.organisms[rows], self.hashes[rows])


class Census:
    """The tRNAs of a whole run. Call `add` for all its genes, then `close`, and then `classify`."""

    def __init__(self, model: LineageModel, lineage: str) -> None:
        self.model, self.lineage = model, lineage
        self.pooling = None if lineage == "each" else model.pooling
        self._samples: list[_Molecules] = []  # the first is merged, and the others have come since
        self._pool: Pool | None = None

    def add(self, genes: Grouped) -> None:
        if self.pooling is None:
            return
        molecules = self._molecules(genes)
        rows = _sample_of_records(genes, molecules.hashes)
        self._samples.append(molecules.take(rows[~genes.cloverleaves.pseudogene[rows]]))
        # Merging only when the size has doubled keeps the time linear.
        merged, *since = (len(sample.hashes) for sample in self._samples)
        if sum(since) > max(merged, MAX_SAMPLE):
            self._merge()

    def close(self, organisms: int, threads: int) -> None:
        """Pool the sample of each of so many organisms."""
        if (pooling := self.pooling) is None or not organisms:
            return
        molecules = self._merge()

        def pool(first: int) -> Pool:
            count = min(_POOLED_AT_ONCE, organisms - first)
            block = molecules.take(np.arange(*np.searchsorted(molecules.organisms, [first, first + count])))
            return pooling.pool(Sample(block.aligned, block.stated, block.organisms - first), count)

        pools = map_in_order(pool, range(0, organisms, _POOLED_AT_ONCE), threads)
        self._pool, self._samples = Pool.joined(list(pools)), []

    def classify(self, genes: Grouped) -> Classification:
        """What each gene's record is taken for. Several threads may call this at once."""
        if self.pooling is None or self._pool is None or not len(genes):
            return self.model.classify_alone(genes.cloverleaves, self.lineage)
        molecules = self._molecules(genes)
        rows = _sample_of_records(genes, molecules.hashes)
        records, starts, record_of_row = np.unique(
            genes.record_of[rows], return_index=True, return_inverse=True
        )

        # Records of one organism with equal samples, such as equal reads, are classified once.
        fingerprints = np.add.reduceat(_scrambled(molecules.hashes[rows]), starts)
        fingerprints += molecules.organisms[rows[starts]].astype(np.uint64)
        _, examples, example_of = np.unique(fingerprints, return_index=True, return_inverse=True)
        needed = np.flatnonzero(np.isin(record_of_row, examples))
        needed = needed[np.argsort(example_of[record_of_row[needed]], kind="stable")]

        chosen = molecules.take(rows[needed])
        sample = Sample(chosen.aligned, chosen.stated, chosen.organisms)
        classified = self.pooling.classify(
            sample, example_of[record_of_row[needed]], self._pool, self.lineage
        )
        return classified.take(example_of[np.searchsorted(records, genes.record_of)])

    def _merge(self) -> _Molecules:
        every = _Molecules(*map(np.concatenate, zip(*self._samples, strict=True)))
        self._samples.clear()  # so that they are never in memory three times
        self._samples = [every.take(_sample(every.organisms, every.hashes))]
        return self._samples[0]

    def _molecules(self, genes: Grouped) -> _Molecules:
        stated = np.full(len(genes.records), LINEAGE_CHOICES.index(self.lineage))
        for record, said in genes.records.lineages.items():
            if self.lineage == "auto" or (self.lineage == "eukaryote" and said in IN_EUKARYOTE):
                stated[record] = LINEAGE_CHOICES.index(said)
        aligned, stated = shown(genes.cloverleaves.aligned), stated[genes.record_of]
        hashes = np.einsum("rc,c->r", np.column_stack([aligned, stated.astype(np.uint8)]), _multipliers())
        return _Molecules(aligned, stated, genes.organism_of, hashes)


def _sample_of_records(genes: Grouped, hashes: Hashes) -> Indices:
    """The rows that stand for each record: its whole tRNAs, else its fragments, else its pseudogenes."""
    ranks = np.select([genes.cloverleaves.pseudogene, genes.cloverleaves.fragment], [2, 1], 0)
    best_rank = np.full(len(genes.records), 2)
    np.minimum.at(best_rank, genes.record_of, ranks)
    rows = np.flatnonzero(ranks == best_rank[genes.record_of])
    return rows[_sample(genes.record_of[rows], hashes[rows])]


def _sample(groups: Indices, hashes: Hashes) -> Indices:
    """The rows of each group's distinct molecules, up to `MAX_SAMPLE`, sorted by group and then by hash."""
    rows = np.lexsort([hashes, groups])
    is_copy = np.zeros(len(rows), np.bool_)
    is_copy[1:] = (np.diff(groups[rows]) == 0) & (np.diff(hashes[rows]) == 0)
    rows = rows[~is_copy]
    rank_in_group = np.arange(len(rows)) - np.searchsorted(groups[rows], groups[rows])
    return rows[rank_in_group < MAX_SAMPLE]


def _scrambled(hashes: Hashes) -> Hashes:
    """Hashed again. The hash is linear, so sums of it would not notice two molecules swapping a base."""
    return pl.Series(hashes).hash().to_numpy()


@cache
def _multipliers() -> Hashes:
    """The hash's factor for each column and for the stated lineage, the same in every NumPy release."""
    return np.random.PCG64(0).random_raw(len(LABELS) + 1)
