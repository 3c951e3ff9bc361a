"""The reference's tRNA genes, each cut out with its flanks and turned to run from 5′ to 3′."""

from dataclasses import dataclass

import numpy as np

from dihydro.features.sums import Doubles
from dihydro.models.protocol import Classification
from dihydro.prediction.numbered import Trna, column_scores, trnas_of
from dihydro.prediction.score import Scored
from dihydro.prediction.trna_table import steps_from_five_prime
from dihydro.sequences import COMPLEMENT, Batch, Indices
from dihydro.trna.cloverleaves import Cloverleaves
from dihydro.trna.placing import placed_in
from dihydro.trna.sprinzl import INTRON_COLUMN

FLANK = -1  # the column of a base beside the gene


@dataclass(frozen=True)
class Loci:
    """The genes of one batch. Each has a record in `batch`, a row in `cloverleaves`, and so on."""

    batch: Batch
    cloverleaves: Cloverleaves  # as they lie in `batch`
    organisms: Classification
    trnas: list[Trna]
    records: Indices  # of the reference
    reverse: np.ndarray  # whether the gene lies on the reference's minus strand
    # For each base of `batch`:
    positions: Indices  # on the reference, from 1
    columns: Indices  # of LABELS, or INTRON_COLUMN or FLANK
    scores: Doubles  # 0 but for the uridines of exons

    def __len__(self) -> int:
        return len(self.trnas)


def cut_loci(scored: Scored, flank: int) -> Loci:
    """The batch's tRNAs and fragments. A pseudogene has no D to lose."""
    rows = np.flatnonzero(scored.owned & ~scored.cloverleaves.pseudogene)
    source, found = scored.batch, scored.cloverleaves.take(rows)
    _, indices, _ = found.along()
    paths, five_prime_flanks = [], []
    for row, gene in enumerate(np.split(indices, np.cumsum(found.lengths))[:-1]):
        start, stop = source.offsets[found.records[row] : found.records[row] + 2]
        left = np.arange(max(found.first[row] - flank, start), found.first[row])
        right = np.arange(found.last[row] + 1, min(found.last[row] + 1 + flank, stop))
        before, after = (right[::-1], left[::-1]) if found.reverse[row] else (left, right)
        paths.append(np.concatenate([before, gene, after]))
        five_prime_flanks.append(len(before))

    sizes = [len(path) for path in paths]
    places = np.concatenate([np.empty(0, np.int64), *paths])
    bases = np.where(np.repeat(found.reverse, sizes), COMPLEMENT[source.bases[places]], source.bases[places])
    batch = Batch(bases, np.cumsum([0, *sizes]), [""] * len(paths))
    five_primes = batch.offsets[:-1] + np.array(five_prime_flanks, np.int64)
    sites = five_primes[:, None] + steps_from_five_prime(found)
    cloverleaves = placed_in(batch, found, sites, np.arange(len(rows)), np.zeros(len(rows), np.bool_))

    genes, in_genes, gene_columns = cloverleaves.along()
    columns, scores = np.full(len(bases), FLANK), np.zeros(len(bases))
    columns[in_genes] = gene_columns
    exon = gene_columns != INTRON_COLUMN
    scores[in_genes[exon]] = np.nan_to_num(column_scores(scored)[rows[genes[exon]], gene_columns[exon]])
    return Loci(
        batch,
        cloverleaves,
        scored.organisms.take(rows),
        trnas_of(scored, rows),
        found.records + source.records_before,
        found.reverse,
        source.positions_of(places, np.repeat(found.records, sizes)),
        columns,
        scores,
    )
