"""Variants as edits to the genes that they touch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dihydro.prediction.variants.loci import FLANK, Loci
from dihydro.prediction.variants.reference import Reference
from dihydro.sequences import COMPLEMENT, Bases, Indices, N, encode, spans
from dihydro.trna.sprinzl import INTRON_COLUMN


class Edits(NamedTuple):
    """Each replaces `starts` to `stops` of the buffer of some `Loci` by the next `sizes` bases of `bases`."""

    genes: Indices
    starts: Indices
    stops: Indices
    sizes: Indices
    bases: Bases

    def part(self, rows: slice) -> "Edits":
        skipped, sizes = self.sizes[: rows.start].sum(), self.sizes[rows]
        bases = self.bases[skipped : skipped + sizes.sum()]
        return Edits(self.genes[rows], self.starts[rows], self.stops[rows], sizes, bases)


def every_substitution(loci: Loci) -> Edits:
    """Each other base, at each known base of each exon."""
    bases = loci.batch.bases
    mutable = (loci.columns != FLANK) & (loci.columns != INTRON_COLUMN) & (bases != N)
    starts, new = np.nonzero(mutable[:, None] & (bases[:, None] != np.arange(N)))
    return Edits(
        loci.batch.records_of(starts), starts, starts + 1, np.ones_like(starts), new.astype(np.uint8)
    )


class _Stretch(NamedTuple):
    """A gene's places in the reference. One across the origin has two."""

    start: int
    stop: int
    group: int
    gene: int


class GeneIndex:
    """Finds the genes that variants touch."""

    def __init__(self, groups: Sequence[Loci], reference: Reference) -> None:
        self.groups, self.reference = groups, reference
        stretches = []
        for group, loci in enumerate(groups):
            for gene, (trna, record) in enumerate(zip(loci.trnas, loci.records.tolist(), strict=True)):
                start, stop = reference.offsets[record : record + 2].tolist()
                first, last = start + trna.start - 1, start + trna.end
                own = [(first, last)] if first < last else [(first, stop), (start, last)]
                stretches += [_Stretch(*span, group, gene) for span in own]
        self._stretches = sorted(stretches)
        self._starts = np.array([each.start for each in self._stretches], np.int64)
        self._reach = np.maximum.accumulate(np.array([each.stop for each in self._stretches], np.int64))

    def edits(self, variants: pl.DataFrame) -> Iterator[tuple[Loci, Indices, Edits]]:
        """For each group of genes that is touched: the row in `variants` of each edit, and the edits."""
        places, lengths = variants["place"].to_numpy(), variants["length"].to_numpy()
        lows = np.searchsorted(self._reach, places, side="right")
        highs = np.searchsorted(self._starts, places + lengths)
        near = np.flatnonzero(lows < highs)  # of a genome's variants, very few
        _, replaced = spans(places[near], lengths[near])
        refs = np.split(self.reference.bases_at(replaced), np.cumsum(lengths[near]))
        found = defaultdict(list)
        for row, ref, alt in zip(near.tolist(), refs, variants["alt"].gather(near), strict=False):
            start, stop, bases = _trimmed(int(places[row]), ref, encode(alt))
            touched = {
                (each.group, each.gene)
                for each in self._stretches[lows[row] : highs[row]]
                if each.start < stop and start < each.stop
            }
            for group, gene in sorted(touched):
                found[group].append((row, gene, *self._edit(self.groups[group], gene, start, stop, bases)))
        for group in sorted(found):
            rows, genes, starts, stops, alts = zip(*found[group], strict=True)
            sizes = np.array([len(alt) for alt in alts])
            edits = Edits(np.array(genes), np.array(starts), np.array(stops), sizes, np.concatenate(alts))
            yield self.groups[group], np.array(rows), edits

    def _edit(self, loci: Loci, gene: int, start: int, stop: int, bases: Bases) -> tuple[int, int, Bases]:
        """The same change, in the gene's own buffer and direction. The part beyond its flanks is dropped."""
        offset, end = loci.batch.offsets[gene : gene + 2]
        places = loci.positions[offset:end] + self.reference.offsets[loci.records[gene]] - 1
        replaced = np.flatnonzero((start <= places) & (places < stop))
        if not len(replaced):  # an insertion goes before `start`, as the reference is read
            at = offset + int(np.argmax(places == start)) + loci.reverse[gene]
            return at, at, COMPLEMENT[bases[::-1]] if loci.reverse[gene] else bases
        if len(bases) == stop - start:
            bases = bases[np.sort(places[replaced]) - start]
        own = COMPLEMENT[bases[::-1]] if loci.reverse[gene] else bases
        return offset + replaced[0], offset + replaced[-1] + 1, own


def _trimmed(place: int, ref: Bases, alt: Bases) -> tuple[int, int, Bases]:
    """Without the bases that both alleles share, such as the one that a VCF puts before an indel."""
    if np.array_equal(ref, alt):
        return place, place + len(ref), alt
    before = _shared_start(ref, alt)
    after = _shared_start(ref[before:][::-1], alt[before:][::-1])
    return place + before, place + len(ref) - after, alt[before : len(alt) - after]


def _shared_start(one: Bases, other: Bases) -> int:
    size = min(len(one), len(other))
    return int(np.argmax(np.append(one[:size] != other[:size], True)))
