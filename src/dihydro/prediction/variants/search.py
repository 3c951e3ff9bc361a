"""Search for mutant genes as `predict` would, if it were given the mutated reference."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from dihydro.lineages import LINEAGES
from dihydro.prediction.options import Options
from dihydro.prediction.variants.edits import Edits
from dihydro.prediction.variants.loci import FLANK_BASES, Loci
from dihydro.prediction.variants.reference import Reference, other_strand
from dihydro.sequences import MARGIN, UNCUT_BASES, Bases, Batch, Indices
from dihydro.trna.anticodons import ANTICODON
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves, placed_in, stacked

# A substitution that leaves a cloverleaf this score needs no search to be found.
_SAFE_BITS, _SAFE_BITS_IN_ORGANELLE = 55, 20
_ORGANELLES = [LINEAGES.index(name) for name in ("mitochondrion", "plastid")]
_NEIGHBOURHOOD = 200  # bases on each side, within which another gene can compete for a mutant's arms
_BASES_AT_ONCE = 1_000_000  # so that memory stays flat


class Search(NamedTuple):
    reference: Reference
    options: Options

    def confirm(self, loci: Loci, edits: Edits, mutants: Batch, fitted: Cloverleaves) -> Cloverleaves:
        """The `fitted` cloverleaves, with the search's in their place wherever it might find otherwise."""
        genes, bits = edits.genes, np.zeros(len(mutants))
        bits[fitted.records] = fitted.scores
        # An organelle's genes pass a lower threshold, and a reduced one only as the best of its isotype.
        in_organelle = np.isin(loci.organisms.lineages[genes], _ORGANELLES)
        in_organelle &= self.reference.lengths[loci.records[genes]] > MARGIN
        safe_bits = np.where(in_organelle, _SAFE_BITS_IN_ORGANELLE, _SAFE_BITS)
        at_risk = bits < np.minimum(loci.cloverleaves.scores[genes], safe_bits)
        anticodons = loci.cloverleaves.aligned[:, ANTICODON][genes[fitted.records]]
        at_risk[fitted.records] |= fitted.reduced & (fitted.aligned[:, ANTICODON] != anticodons).any(axis=1)
        is_left = np.diff(mutants.offsets) > 2 * FLANK_BASES
        rows = np.flatnonzero((at_risk | (edits.growth != 0)) & is_left)
        if not len(rows):
            return fitted
        found = self._find(loci, genes, mutants, rows)

        # A gene that only its GenBank feature shows is not found even without a change, and keeps its fit.
        missing = np.unique(genes[np.setdiff1d(np.intersect1d(rows, fitted.records), found.records)])
        unchanged = self._find(loci, np.arange(len(loci)), loci.batch, missing)
        unsearchable = np.setdiff1d(missing, unchanged.records)
        searched = np.union1d(rows[~np.isin(genes[rows], unsearchable)], found.records)
        return stacked(fitted.take(~np.isin(fitted.records, searched)), found)

    def _find(self, loci: Loci, genes: Indices, mutants: Batch, rows: Indices) -> Cloverleaves:
        """The working gene that each of these mutants holds, if it has one.

        A mutant is searched in its neighbourhood, under its record's thresholds. In a record that may be an
        organelle's genome the genes support each other, so a missing or reduced one needs the whole record.
        """
        lengths = self.reference.lengths[loci.records[genes]]
        is_long = lengths > UNCUT_BASES
        is_alone = is_long | ((lengths > MARGIN) & ~loci.cloverleaves.reduced[genes])
        found = self._search(loci, genes, mutants, rows[is_alone[rows]], whole=False)
        found = found.take(is_long[found.records] | ~found.reduced)
        rows = np.setdiff1d(rows[~is_long[rows]], found.records)
        return stacked(found, self._search(loci, genes, mutants, rows, whole=True))

    def _search(self, loci: Loci, genes: Indices, mutants: Batch, rows: Indices, whole: bool) -> Cloverleaves:
        lengths, reach = self.reference.lengths[loci.records[genes]], UNCUT_BASES if whole else _NEIGHBOURHOOD
        around = cache(partial(self._around, loci, reach))
        parts = [loci.cloverleaves.take(rows[:0])]
        batch_of = np.cumsum(lengths[rows].clip(max=2 * reach)) // _BASES_AT_ONCE
        for part in (rows[batch_of == number] for number in np.unique(batch_of)):
            stretches = []
            for row in part:
                before, after = around(genes[row])
                stretches += [before, mutants.bases[mutants.offsets[row] : mutants.offsets[row + 1]], after]
            offsets = np.cumsum([0, *map(len, stretches)])
            searched = Batch(np.concatenate(stretches), offsets[::3].copy(), [""] * len(part))
            found = find_cloverleaves(
                searched,
                both_strands=self.options.strand == "both",
                mitochondrial=self.options.lineage == "mitochondrion",
                sizes=None if whole else np.maximum(lengths[part], np.diff(searched.offsets)),
            )
            starts, stops = offsets[1::3][found.records], offsets[2::3][found.records]
            inside = (starts <= found.first) & (found.first <= found.last) & (found.last < stops)
            sites = found.sites + (mutants.offsets[part[found.records]] - starts)[:, None]
            found = placed_in(mutants, found, sites, part[found.records], found.reverse)
            parts.append(found.take(inside & ~found.reverse & ~found.pseudogene))
        found = stacked(*parts)
        return found.take(np.unique(found.records, return_index=True)[1])

    def _around(self, loci: Loci, reach: int, gene: int) -> tuple[Bases, Bases]:
        """Up to `reach` bases 5′ and 3′ of a locus, on its strand."""
        record = loci.records[gene]
        positions = loci.positions[loci.batch.offsets[gene] : loci.batch.offsets[gene + 1]]
        length, start = self.reference.lengths[record], positions[-1 if loci.reverse[gene] else 0] - 1
        stop = start + len(positions)
        on_left, on_right = start, length - stop
        if stop > length:  # across the origin, the rest of the circle is shared between both sides
            on_left = on_right = max(length - len(positions), 0) // 2
        before = self.reference.stretch(record, start - min(on_left, reach), start)
        after = self.reference.stretch(record, stop, stop + min(on_right, reach))
        return (other_strand(after), other_strand(before)) if loci.reverse[gene] else (before, after)
