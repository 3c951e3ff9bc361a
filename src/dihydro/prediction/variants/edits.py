"""Variants as edits to the genes that they touch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dihydro.prediction.variants.alignment import Replacement, equivalent_shifts, replacement_of
from dihydro.prediction.variants.loci import FLANK, FLANK_BASES, Loci
from dihydro.prediction.variants.reference import Reference, other_strand
from dihydro.sequences import MARGIN, Bases, Indices, N, spans
from dihydro.trna.sprinzl import INTRON_COLUMN

PLACE_COLUMNS = ("record", "start", "length", "inserted", "kind")  # as `replacement_of` takes them


class Edits(NamedTuple):
    """Each replaces `starts` to `stops` of the buffer of some `Loci` by the next `sizes` bases of `bases`."""

    genes: Indices
    starts: Indices
    stops: Indices
    sizes: Indices
    bases: Bases

    @property
    def growth(self) -> Indices:
        return self.sizes - (self.stops - self.starts)

    def take(self, rows: slice | Indices) -> "Edits":
        _, new = spans((np.cumsum(self.sizes) - self.sizes)[rows], self.sizes[rows])
        return Edits(self.genes[rows], self.starts[rows], self.stops[rows], self.sizes[rows], self.bases[new])


def every_substitution(loci: Loci) -> Edits:
    """Each other base, at each known base of each exon."""
    bases = loci.batch.bases
    mutable = (loci.columns != FLANK) & (loci.columns != INTRON_COLUMN) & (bases != N)
    starts, new = np.nonzero(mutable[:, None] & (bases[:, None] != np.arange(N)))
    genes = loci.batch.records_of(starts)
    return Edits(genes, starts, starts + 1, np.ones_like(starts), new.astype(np.uint8))


class Touched(NamedTuple):
    """The edits to one group of genes, and the row of each one's variant."""

    loci: Loci
    edits: Edits
    rows: Indices


class _Gene(NamedTuple):
    start: int  # in its record, give or take a turn of the circle
    stop: int
    group: int
    row: int  # in its group


class GeneIndex:
    """Finds the genes that variants touch.

    It lays each record out three times over, so that what crosses the origin needs no case of its own.
    """

    def __init__(self, groups: Sequence[Loci], reference: Reference) -> None:
        self.groups, self.reference = groups, reference
        self._origins = 3 * reference.offsets[:-1] + reference.lengths
        genes = [np.empty((0, len(_Gene._fields)), np.int64)]
        for group, loci in enumerate(groups):
            turns = np.tile(reference.lengths[loci.records], 3) * np.repeat([-1, 0, 1], len(loci))
            rows = np.tile(np.arange(len(loci)), 3)
            starts = np.array([trna.start - 1 for trna in loci.trnas], np.int64)[rows] + turns
            starts += self._origins[loci.records[rows]]
            stops = starts + loci.cloverleaves.lengths[rows]
            genes.append(np.column_stack([starts, stops, np.full_like(rows, group), rows]))
        table = np.vstack(genes)
        self._genes = table[np.argsort(table[:, 0], kind="stable")]
        self._starts = self._genes[:, 0].copy()
        # Genes may overlap: this is the furthest stop of each gene and of all before it.
        self._reach = np.maximum.accumulate(self._genes[:, 1])

    def edits(self, variants: pl.DataFrame) -> tuple[list[Touched], list[int]]:
        """The edits, and the rows of the variants that put an ambiguous base in a gene and have none."""
        placed = variants.select(PLACE_COLUMNS).with_row_index().drop_nulls("start")
        starts = self._origins[placed["record"].to_numpy()] + placed["start"].to_numpy()
        lows, highs = self._bounds(starts, starts + placed["length"].to_numpy())
        found, ambiguous = defaultdict(list), []
        in_genes = placed[np.flatnonzero(lows < highs)]  # of a genome's variants, very few
        for row, record, start, length, inserted, kind in in_genes.iter_rows():
            change = replacement_of(self.reference, record, start, length, inserted, kind)
            change = self._normalised(record, change) if change.is_indel else change
            genes = self._overlapping(record, change.start, change.stop)
            if genes and not kind and change.size == len(change.bases) and N in change.bases.tolist():
                ambiguous.append(row)
                continue
            for gene in genes:
                found[gene.group].append((row, gene.row, *self._in_gene(record, gene, change, kind)))
        touched = []
        for group in sorted(found):
            rows, genes, starts, stops, alts = zip(*found[group], strict=True)
            sizes = np.array([len(alt) for alt in alts])
            edits = Edits(np.array(genes), np.array(starts), np.array(stops), sizes, np.concatenate(alts))
            touched.append(Touched(self.groups[group], edits, np.array(rows)))
        return touched, ambiguous

    def _bounds(self, starts: Any, stops: Any) -> tuple[Any, Any]:
        return self._reach.searchsorted(starts, side="right"), self._starts.searchsorted(stops)

    def _overlapping(self, record: int, start: int, stop: int) -> list[_Gene]:
        origin = self._origins.item(record)
        low, high = self._bounds(origin + start, origin + stop)
        return [
            _Gene(first - origin, last - origin, group, row)
            for first, last, group, row in self._genes[low:high].tolist()
            if start < last - origin
        ]

    def _normalised(self, record: int, change: Replacement) -> Replacement:
        """Write an indel where it harms least: beside the genes, else in an intron, else furthest 3′."""
        shifts = equivalent_shifts(self.reference, record, change)
        starts, stops = change.start + np.array(shifts), change.stop + np.array(shifts)
        costs, reverse = [], []
        for gene in self._overlapping(record, starts[0], stops[-1]):
            loci = self.groups[gene.group]
            columns = loci.columns[loci.cloverleaves.first[gene.row] : loci.cloverleaves.last[gene.row] + 1]
            reverse.append(loci.reverse[gene.row])
            weights = np.pad(np.where(columns == INTRON_COLUMN, 1, MARGIN)[:: -1 if reverse[-1] else 1], 1)
            low, high = ((bounds - gene.start).clip(0, len(columns)) for bounds in (starts, stops))
            deleted = weights.cumsum()[high] - weights.cumsum()[low]
            costs.append(deleted if change.size else np.minimum(weights[low], weights[low + 1]))
        if not costs:
            return change
        best = np.flatnonzero(np.sum(costs, axis=0) == np.sum(costs, axis=0).min())
        return change.shifted(shifts[best[0] if reverse[np.sum(costs, axis=1).argmax()] else best[-1]])

    def _in_gene(self, record: int, gene: _Gene, change: Replacement, kind: str | None) -> Replacement:
        """The same change in the gene's own buffer and direction."""
        loci, (start, stop, bases) = self.groups[gene.group], change
        first, last = loci.cloverleaves.first[gene.row], loci.cloverleaves.last[gene.row]
        reverse = loci.reverse[gene.row]
        low, high = max(start, gene.start), min(stop, gene.stop)
        edit = Replacement(first + low - gene.start, first + high - gene.start, bases)
        if reverse:
            edit = Replacement(first + gene.stop - high, first + gene.stop - low, other_strand(bases))
        if (low, high) == (start, stop):
            return edit

        whole = loci.batch.bases[first : last + 1]
        holds_gene = any(whole.tobytes() in each.tobytes() for each in (bases, other_strand(bases)))
        if edit.size == len(whole) and (holds_gene or kind == "inv"):
            return Replacement(first, first + 1, whole[:1])
        if change.size == len(bases):
            inside = bases[low - start : high - start]
            edit = edit._replace(bases=other_strand(inside) if reverse else inside)
            return edit.trimmed(loci.batch.bases[edit.start : edit.stop])
        # Where a deletion takes an end of the gene, the bases from beyond it become the flank.
        left = self.reference.before(record, start, FLANK_BASES * (start < low))
        right = self.reference.after(record, stop, FLANK_BASES * (stop > high))
        bases = np.concatenate([left, bases, right])
        past_five_prime, past_three_prime = start < low, stop > high
        if reverse:
            bases, past_five_prime, past_three_prime = other_strand(bases), stop > high, start < low
        start = loci.batch.offsets[gene.row] if past_five_prime else edit.start
        stop = loci.batch.offsets[gene.row + 1] if past_three_prime else edit.stop
        return Replacement(start, stop, bases)
