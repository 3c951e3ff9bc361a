"""Present each batch to the search as whole records, even if it is only a part of a long one.

Parts overlap, so each gene lies whole in the part where it starts, and that part reports it. The origin of a
circle is treated as one more cut: the record's first bases are put before its last part, which the search
then takes for a circle, as it does any whole record. So the last part reports the genes near both ends.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.errors import InputError
from dihydro.sequences import MARGIN, Bases, Batch, Gene, Indices
from dihydro.trna.annotated import Unfitted

_NO_BASES = np.empty(0, np.uint8)


class Region(NamedTuple):
    batch: Batch  # as it was read
    searched: Batch  # the same bases after `lead` others, with annotated genes counted along this buffer
    lead: int = 0  # how many of the record's first bases were put before its last part

    @property
    def ends_record(self) -> bool:
        return self.batch.part is None or self.batch.part.last

    def reports(self, firsts: Indices) -> NDArray[np.bool_]:
        """Whether genes that start at these indices of `searched` are this region's to report."""
        if self.batch.part is None:
            return np.ones(len(firsts), np.bool_)
        if self.batch.part.last:
            return (firsts < MARGIN) | (firsts >= self.lead + MARGIN)
        return (firsts >= MARGIN) & (firsts < self.batch.core.stop)

    def positions_of(self, sites: Indices, records: Indices) -> Indices:
        """Indices of `searched` as 1-based positions in the whole records."""
        return np.where(sites < self.lead, sites + 1, self.batch.positions_of(sites - self.lead, records))

    def describe(self, unfitted: list[Unfitted]) -> list[str]:
        """Name the unfitted genes that the region reports, by their places in the whole record."""
        descriptions = []
        for record, gene, respliced in unfitted:
            if self.reports(np.array([gene.start]))[0]:
                gene = gene if gene.start < self.lead else _shifted(gene, self.batch.start - self.lead)
                place = f"{self.batch.ids[record]}:{gene.start + 1}-{gene.exons[-1][1]}"
                name = f"{gene.name} ({place})" if gene.name else place
                descriptions.append(name + " (listed with its intron moved)" * respliced)
        return descriptions


def regions(batches: Iterable[Batch]) -> Iterator[Region]:
    first_bases = _NO_BASES
    for batch in batches:
        if batch.part is None:
            region = Region(batch, batch)
        else:
            if not batch.start:
                first_bases = batch.bases[: 2 * MARGIN].copy()
            region = _part_as_record(batch, first_bases if batch.part.last else _NO_BASES)
        if region.ends_record:
            _check_annotation(batch)
        yield region


def _part_as_record(batch: Batch, lead: Bases) -> Region:
    bases = np.concatenate([lead, batch.bases]) if len(lead) else batch.bases
    annotated = batch.genes.get(0, ())
    genes = [gene for gene in annotated if gene.start < len(lead)] + [
        _shifted(gene, len(lead) - batch.start)
        for gene in annotated
        if 0 <= gene.start - batch.start < len(batch.bases)
    ]
    searched = Batch(bases, np.array([0, len(bases)]), batch.ids, {0: genes} if genes else {})
    return Region(batch, searched, len(lead))


def _shifted(gene: Gene, by: int) -> Gene:
    """The gene moved along its record. Bounds past the origin count from there, and so stay."""

    def moved(bound: int) -> int:
        return bound + by if bound >= gene.exons[0][0] else bound

    return gene._replace(exons=tuple((moved(start), moved(end)) for start, end in gene.exons))


def _check_annotation(batch: Batch) -> None:
    for record, genes in batch.genes.items():
        length = batch.start + batch.offsets[record + 1] - batch.offsets[record]
        for gene in genes:
            if gene.start >= length:
                raise InputError(
                    f"an annotated tRNA starts at {gene.start + 1:,}, but {batch.ids[record]!r} has only "
                    f"{length:,} bases; give the annotation of this version of the sequence"
                )
