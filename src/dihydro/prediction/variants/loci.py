"""The reference's tRNA genes, each cut out with its flanks and turned to run from 5′ to 3′."""

from dataclasses import dataclass

import numpy as np

from dihydro.features.sums import Doubles
from dihydro.models.protocol import Classification
from dihydro.prediction.numbered import Trna, column_scores, trnas_of
from dihydro.prediction.score import Scored
from dihydro.sequences import Batch, Indices, spans
from dihydro.trna.cloverleaves import Cloverleaves, placed_in
from dihydro.trna.sprinzl import INTRON_COLUMN

FLANK = -1  # the column of a base beside the gene
FLANK_BASES = 10  # on each side, which a mutant may take in to make up for a deletion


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


def cut_loci(scored: Scored) -> Loci:
    """The tRNAs and fragments among the genes. A pseudogene has no D to lose."""
    rows = np.flatnonzero(~scored.cloverleaves.pseudogene)
    found, offsets = scored.cloverleaves.take(rows), scored.sequences.offsets
    sizes = np.diff(offsets)[rows]
    gene_of, indices = spans(offsets[rows], sizes)
    bases = scored.sequences.bases[indices]
    batch = Batch(bases, np.append(0, np.cumsum(sizes)), [""] * len(rows))
    sites = found.sites + (batch.offsets[:-1] - offsets[rows])[:, None]
    cloverleaves = placed_in(batch, found, sites, np.arange(len(rows)), found.reverse)

    genes, in_genes, gene_columns = cloverleaves.along()
    columns, scores = np.full(len(bases), FLANK), np.zeros(len(bases))
    columns[in_genes] = gene_columns
    exon = gene_columns != INTRON_COLUMN
    scores[in_genes[exon]] = np.nan_to_num(column_scores(scored)[rows[genes[exon]], gene_columns[exon]])
    return Loci(
        batch,
        cloverleaves,
        scored.classification.take(rows),
        trnas_of(scored, rows),
        scored.record_of[rows] + scored.records.first_number,
        scored.reverse[rows],
        scored.positions_of(indices, rows[gene_of]),
        columns,
        scores,
    )
