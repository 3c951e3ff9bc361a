"""Variants as edits to the genes that they touch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dihydro.prediction.variants.loci import FLANK, Loci
from dihydro.prediction.variants.reference import Reference
from dihydro.sequences import COMPLEMENT, Bases, Batch, Indices, N, encode, spans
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


class _Change(NamedTuple):
    """`start` to `stop`, of the reference or of a gene's buffer, is replaced by `bases`."""

    start: int
    stop: int
    bases: Bases

    @property
    def size(self) -> int:
        return self.stop - self.start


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
        # Genes may overlap: this is the furthest stop of each stretch and of all before it.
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
            change = _trimmed(int(places[row]), ref, encode(alt))
            touched = {
                (each.group, each.gene)
                for each in self._stretches[lows[row] : highs[row]]
                if each.start < change.stop and change.start < each.stop
            }
            for group, gene in sorted(touched):
                if edit := self._in_gene(self.groups[group], gene, change):
                    found[group].append((row, gene, *edit))
        for group in sorted(found):
            rows, genes, starts, stops, alts = zip(*found[group], strict=True)
            sizes = np.array([len(alt) for alt in alts])
            edits = Edits(np.array(genes), np.array(starts), np.array(stops), sizes, np.concatenate(alts))
            yield self.groups[group], np.array(rows), edits

    def _in_gene(self, loci: Loci, gene: int, change: _Change) -> _Change | None:
        """The same change, in the gene's own buffer and direction, or None if it leaves the gene as it is.

        The part beyond the gene's flanks is dropped.
        """
        offset, end = loci.batch.offsets[gene : gene + 2]
        places = loci.positions[offset:end] + self.reference.offsets[loci.records[gene]] - 1
        replaced = np.flatnonzero((change.start <= places) & (places < change.stop))
        bases = change.bases
        if len(bases) == change.size:
            bases = bases[np.sort(places[replaced]) - change.start]
        if loci.reverse[gene]:
            bases = COMPLEMENT[bases[::-1]]
        if change.size:
            edit = _Change(offset + replaced[0], offset + replaced[-1] + 1, bases)
        else:  # an insertion goes before `start`, as the reference is read
            at = offset + int(np.argmax(places == change.start)) + loci.reverse[gene]
            edit = _Change(at, at, bases)
        is_whole_indel = edit.size == change.size and not (edit.size and len(bases))
        return _clear_of_exons(loci, gene, edit) if is_whole_indel else edit


def _clear_of_exons(loci: Loci, gene: int, indel: _Change) -> _Change | None:
    """An indel in a repeat can be written anywhere along it, so one at an exon's end may spare the exon.

    This moves it into the intron where it can, and gives None where it can lie beside the gene.
    """
    five_prime, three_prime = loci.cloverleaves.first[gene], loci.cloverleaves.last[gene]
    for each in _same_indels(loci.batch, gene, indel):
        if each.stop <= five_prime or each.start > three_prime:
            return None
        deletes_intron = each.size and (loci.columns[each.start : each.stop] == INTRON_COLUMN).all()
        adds_to_intron = not each.size and INTRON_COLUMN in loci.columns[each.start - 1 : each.start + 1]
        if deletes_intron or adds_to_intron:
            return each
    return indel


def _same_indels(batch: Batch, record: int, indel: _Change) -> Iterator[_Change]:
    """Every way to write an insertion or a deletion that gives the same sequence, with itself first."""
    yield indel
    bases = batch.bases
    start, stop, new = indel
    while stop < batch.offsets[record + 1] and bases[stop] == (new[0] if len(new) else bases[start]):
        start, stop, new = start + 1, stop + 1, np.roll(new, -1)
        yield _Change(start, stop, new)
    start, stop, new = indel
    while start > batch.offsets[record] and bases[start - 1] == (new[-1] if len(new) else bases[stop - 1]):
        start, stop, new = start - 1, stop - 1, np.roll(new, 1)
        yield _Change(start, stop, new)


def _trimmed(place: int, ref: Bases, alt: Bases) -> _Change:
    """Without the bases that both alleles share, such as the one that a VCF puts before an indel."""
    if len(ref) == len(alt) == 1 or np.array_equal(ref, alt):
        return _Change(place, place + len(ref), alt)
    before = _shared_start(ref, alt)
    after = _shared_start(ref[before:][::-1], alt[before:][::-1])
    return _Change(place + before, place + len(ref) - after, alt[before : len(alt) - after])


def _shared_start(one: Bases, other: Bases) -> int:
    size = min(len(one), len(other))
    return int(np.argmax(np.append(one[:size] != other[:size], True)))
