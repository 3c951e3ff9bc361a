"""Apply edits to genes, fold the mutants, and score them as tRNAs of the reference's organism."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.formats.output.writers import round_scores
from dihydro.models.protocol import Model, TrnaUridines
from dihydro.prediction.variants.edits import Edits
from dihydro.prediction.variants.loci import FLANK, Loci
from dihydro.prediction.variants.search import Search
from dihydro.sequences import Batch, Indices, U, spans
from dihydro.trna.cloverleaves import Cloverleaves, placed_in, stacked
from dihydro.trna.known import fit_known, rescore
from dihydro.trna.sprinzl import INTRON_COLUMN

INSERTED = -1  # the origin of a base that the reference lacks
_REFOLDING_FLANK = 4  # bases on each side that a refolded gene may take in, to make up for a deletion


@dataclass(frozen=True)
class Mutants:
    """A record of `batch` for each edit."""

    loci: Loci
    edits: Edits
    noise: float  # the model's
    batch: Batch
    cloverleaves: Cloverleaves  # of those that still fold
    # For each base of `batch`:
    origins: Indices  # the base of the loci that it is or replaces, or INSERTED
    columns: Indices
    scores: Doubles

    @property
    def folded(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.batch)), self.cloverleaves.records)

    def moves(self, sites: Indices) -> NDArray[np.bool_]:
        """Which of these bases score further from their origins than the noise."""
        return np.abs(self.scores[sites] - self.loci.scores[self.origins[sites]]) > self.noise


def make_mutants(loci: Loci, edits: Edits, model: Model, search: Search | None) -> Mutants:
    """`search` is None where an annotation names the genes, so that `predict` would not search for them."""
    batch, origins = _apply(loci, edits)
    keeps_shape = (edits.growth == 0) | _in_intron(loci, edits)
    found = _same_cloverleaves(loci, edits, batch, np.flatnonzero(keeps_shape))
    if not keeps_shape.all():
        found = stacked(found, _refolded(loci, edits, batch, origins, np.flatnonzero(~keeps_shape)))
    if search:
        found = search.confirm(loci, edits, batch, found)
    found = found.take(~found.fragment | loci.cloverleaves.fragment[edits.genes[found.records]])

    molecules, indices, gene_columns = found.along()
    columns, scores = np.full(len(batch.bases), FLANK), np.zeros(len(batch.bases))
    columns[indices] = gene_columns
    scored = (batch.bases[indices] == U) & (gene_columns != INTRON_COLUMN)
    uridines = TrnaUridines(indices[scored], molecules[scored], gene_columns[scored])
    organisms = loci.organisms.take(edits.genes[found.records])
    scores[uridines.indices] = round_scores(model.score_trnas(batch, found, uridines, organisms))
    if edits.growth.any():
        edits = _by_numbering(loci, edits, batch, columns)
        _, origins = _apply(loci, edits)
    return Mutants(loci, edits, model.noise, batch, found, origins, columns, scores)


def _apply(loci: Loci, edits: Edits) -> tuple[Batch, Indices]:
    """The mutants, and the origin of each of their bases."""
    locus_starts, locus_stops = loci.batch.offsets[edits.genes], loci.batch.offsets[edits.genes + 1]
    growth = edits.growth
    sizes = locus_stops - locus_starts + growth
    # New bases take the places of the old from the edit's start, but for those from beyond a deletion.
    cuts_flank = (growth != 0) & ((edits.starts == locus_starts) | (edits.stops == locus_stops))
    replaced_up_to = np.where(cuts_flank, edits.starts, edits.stops)
    # Count along each locus as if it had grown, and then set right the bases in and after the edit.
    mutants, origins = spans(locus_starts, sizes)
    after = origins >= (edits.starts + edits.sizes)[mutants]
    new = (origins >= edits.starts[mutants]) & ~after
    origins[new & (origins >= replaced_up_to[mutants])] = INSERTED
    origins[after] -= growth[mutants[after]]
    bases = loci.batch.bases[origins]
    bases[new] = edits.bases
    return Batch(bases, np.append(0, np.cumsum(sizes)), [""] * len(sizes)), origins


def _by_numbering(loci: Loci, edits: Edits, batch: Batch, columns: Indices) -> Edits:
    """Move each indel 5′ along its repeat for as long as that lets a base keep its Sprinzl position.

    So of U47 and U48, the one that is deleted is the one that the mutant's cloverleaf lacks.
    """
    shifts, in_mutants = np.zeros_like(edits.starts), batch.offsets[:-1] - loci.batch.offsets[edits.genes]
    rows = np.flatnonzero((edits.sizes == 0) | (edits.starts == edits.stops))
    while len(rows := rows[(edits.starts - shifts > loci.cloverleaves.first[edits.genes])[rows]]):
        old = (edits.stops - shifts - 1)[rows]
        new = (in_mutants + edits.starts + edits.sizes - shifts - 1)[rows]
        same = (batch.bases[new] == loci.batch.bases[old]) & (columns[new] == loci.columns[old])
        rows = rows[same & (columns[new] != INTRON_COLUMN) & (columns[new] != FLANK)]
        shifts[rows] += 1
    starts = edits.starts - shifts
    _, new = spans(in_mutants + starts, edits.sizes)
    return edits._replace(starts=starts, stops=edits.stops - shifts, bases=batch.bases[new])


def _in_intron(loci: Loci, edits: Edits) -> NDArray[np.bool_]:
    """Which edits change nothing but an intron. An insertion at its edge counts as part of it."""
    intron = np.append(loci.columns == INTRON_COLUMN, False)
    exon_bases_before = np.append(0, np.cumsum(~intron))
    spares_exons = exon_bases_before[edits.stops] == exon_bases_before[edits.starts]
    return spares_exons & (intron[edits.starts] | intron[edits.starts - 1])


def _same_cloverleaves(loci: Loci, edits: Edits, batch: Batch, rows: Indices) -> Cloverleaves:
    """The reference's cloverleaf on each of these mutants, where it still fits."""
    genes = edits.genes[rows]
    reference = loci.cloverleaves.take(genes)
    growth = edits.growth[rows, None]
    # Bases after an indel in an intron move by its size, and all move from the locus to the mutant.
    sites = reference.sites + growth * (reference.sites >= edits.stops[rows, None])
    sites += (batch.offsets[rows] - loci.batch.offsets[genes])[:, None]
    aligned = np.where(reference.sites >= 0, batch.bases.take(sites, mode="clip"), reference.aligned)
    bits, fits = rescore(reference, aligned)
    moved = placed_in(batch, reference, sites, rows, reference.reverse)
    return replace(moved, aligned=aligned, scores=bits).take(fits)


def _refolded(loci: Loci, edits: Edits, batch: Batch, origins: Indices, rows: Indices) -> Cloverleaves:
    """The best cloverleaf of each of these mutants, spliced and fitted as an annotated gene is."""
    mutants, places = spans(batch.offsets[rows], np.diff(batch.offsets)[rows])
    genes, origins = edits.genes[rows][mutants], origins[places]
    near = (origins >= loci.cloverleaves.first[genes] - _REFOLDING_FLANK) & (
        origins <= loci.cloverleaves.last[genes] + _REFOLDING_FLANK
    )
    kept = (origins == INSERTED) | (near & (loci.columns[origins] != INTRON_COLUMN))
    places, sizes = places[kept], np.bincount(mutants[kept], minlength=len(rows))
    spliced = Batch(batch.bases[places], np.append(0, np.cumsum(sizes)), [""] * len(rows))

    found = fit_known(spliced)
    return placed_in(batch, found, places[found.sites], rows[found.records], found.reverse)
