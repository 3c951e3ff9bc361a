"""Fitted cloverleaves, many at once: where each Sprinzl position lies in a batch."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import COMPLEMENT, A, Bases, Batch, C, G, Indices, N, U
from dihydro.trna import search as fit
from dihydro.trna.profile import BIT, LONGEST_SHAPE, Profile, bundled_profile
from dihydro.trna.sprinzl import COLUMN, INTRON_COLUMN, LABELS, columns_of

GAP = N + 1  # in an alignment: the molecule has no such position. N there means that it is not known.
SHORT_RECORD = 200  # up to this length a record may be one tRNA of any kind, with flanks, or a fragment
_LARGEST_MITOGENOME = 25_000  # of animals
_SHARED_BASES = 8  # neighbouring genes, in mitochondria above all, may overlap by this much


@dataclass(frozen=True)
class Cloverleaves:
    """One row for each tRNA or fragment, in the order of their places in the batch.

    A gene across the origin of a circular record has `sites` that wrap round, and `last < first`.
    """

    records: Indices
    reverse: NDArray[np.bool_]
    reduced: NDArray[np.bool_]  # fits best as an animal's mitochondrial tRNA
    fragment: NDArray[np.bool_]
    scores: NDArray[np.float64]  # bits
    sites: Indices  # [row, column of LABELS]: buffer index, or -1
    aligned: Bases  # [row, column of LABELS]: the base as read on the tRNA's strand, N or GAP
    pseudogene: NDArray[np.bool_]  # a decayed copy, or a repeat derived from a tRNA
    bounds: Indices  # [row]: where its record starts and ends in the buffer. Read only where sites wrap round

    def __len__(self) -> int:
        return len(self.records)

    def take(self, rows: Indices | NDArray[np.bool_]) -> "Cloverleaves":
        return Cloverleaves(*(getattr(self, field.name)[rows] for field in fields(self)))

    def join(self, other: "Cloverleaves") -> "Cloverleaves":
        names = [field.name for field in fields(self)]
        both = Cloverleaves(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))
        return both.take(np.argsort(both.first, kind="stable"))

    @cached_property
    def five_prime(self) -> Indices:
        """The buffer index of each one's 5′ base."""
        return self.sites[np.arange(len(self)), (self.sites >= 0).argmax(axis=1)]

    @cached_property
    def three_prime(self) -> Indices:
        backwards = self.sites[:, ::-1]
        return backwards[np.arange(len(self)), (backwards >= 0).argmax(axis=1)]

    @cached_property
    def first(self) -> Indices:
        """The buffer index of each one's leftmost base, as the plus strand is read."""
        return np.where(self.reverse, self.three_prime, self.five_prime)

    @cached_property
    def last(self) -> Indices:
        return np.where(self.reverse, self.five_prime, self.three_prime)

    @cached_property
    def lengths(self) -> Indices:
        """How many bases each spans, introns included."""
        return self.last - self.first + 1 + self._circles

    @cached_property
    def _circles(self) -> Indices:
        """The record's length for a gene across its origin, and 0 for the others."""
        return np.where(self.last < self.first, self.bounds[:, 1] - self.bounds[:, 0], 0)

    def along(self) -> tuple[Indices, Indices, Indices]:
        """The row, buffer index and column of every base from 5′ to 3′. Introns have `INTRON_COLUMN`."""
        directions = np.where(self.reverse, -1, 1)
        starts = np.cumsum(self.lengths) - self.lengths
        rows = np.repeat(np.arange(len(self)), self.lengths)
        sites = self.five_prime[rows] + directions[rows] * (np.arange(len(rows)) - starts[rows])
        row, column = np.nonzero(self.sites >= 0)
        steps = directions[row] * (self.sites[row, column] - self.five_prime[row])
        if self._circles.any():
            outside = (sites < self.bounds[rows, 0]) | (sites >= self.bounds[rows, 1])
            sites -= outside * (directions * self._circles)[rows]
            steps += (steps < 0) * self._circles[row]
        columns = np.full(len(rows), INTRON_COLUMN)
        columns[starts[row] + steps] = column
        return rows, sites, columns


def bounds_of(batch: Batch, records: Indices) -> Indices:
    """The `bounds` of cloverleaves that lie in these records."""
    return np.column_stack([batch.offsets[records], batch.offsets[records + 1]])


def _without_overlaps(low: Indices, high: Indices, merits: Indices) -> Indices:
    """Rows of the fits that no better one overlaps, by place."""
    order = np.argsort(low, kind="stable")
    low, high, merits = low[order], high[order], merits[order]
    kept = np.ones(len(order), np.bool_)
    for step in range(1, len(order)):
        overlap = low[step:] + _SHARED_BASES < high[:-step]
        if not overlap.any():
            break
        later_wins = merits[step:] > merits[:-step]
        kept[:-step] &= ~(overlap & later_wins)
        kept[step:] &= ~(overlap & ~later_wins)
    return order[kept]


def _places(fits: NDArray[np.int64], profile: Profile) -> tuple[Indices, NDArray[np.bool_]]:
    """For each fit and column: the place along the fit's strand, and whether the fit has the column."""
    places = np.zeros((len(fits), len(LABELS) + 1), np.int64)
    present = np.zeros(places.shape, np.bool_)
    rows, steps = np.arange(len(fits))[:, None], np.arange(LONGEST_SHAPE)
    start, end = fits[:, fit.START], fits[:, fit.END]
    at = start + (fits[:, fit.D_ARM] >= 0) * profile.shapes[fits[:, fit.ACCEPTOR], fit.BEFORE_GAP]
    for part in range(5):
        shape = fits[:, part]
        length, before_gap = (
            profile.shapes[shape, fit.LENGTH] * (shape >= 0),
            profile.shapes[shape, fit.BEFORE_GAP],
        )
        after_gap = steps >= before_gap[:, None]
        used = steps < length[:, None]
        if part == fit.ACCEPTOR:
            origin, gap = start, end - start - length
            used &= np.where(after_gap, fits[:, [fit.T_ARM]], fits[:, [fit.D_ARM]]) >= 0
        else:
            origin, gap = at, fits[:, fit.INTRON] * (part == fit.ANTICODON_ARM)
            at = at + length + gap
        columns = np.where(used, profile.columns[shape], len(LABELS))
        places[rows, columns] = origin[:, None] + steps + after_gap * gap[:, None]
        present[rows, columns] = True
    places[:, COLUMN["-1"]] = start - 1
    places[:, COLUMN["74"] : len(LABELS)] = end[:, None] + np.arange(3)
    present[:, COLUMN["-1"]] = present[:, COLUMN["1"]]
    present[:, COLUMN["74"] : len(LABELS)] = present[:, [COLUMN["73"]]]
    return places[:, :-1], present[:, :-1]


_PART_COLUMNS = {
    fit.D_ARM: slice(COLUMN["1"], COLUMN["27"]),
    fit.ANTICODON_ARM: slice(COLUMN["27"], COLUMN["44"]),
    fit.T_ARM: slice(COLUMN["44"], COLUMN["74"]),
}


def _best_fits(batch: Batch, efforts: Bases, strands: int, profile: Profile) -> Indices:
    fits = fit.search(batch.bases, batch.offsets, efforts, strands, profile)
    records = fits[:, fit.RECORD]
    low = np.where(
        fits[:, fit.REVERSE], np.diff(batch.offsets)[records] - fits[:, fit.END], fits[:, fit.START]
    )
    low += batch.offsets[records] + records * 4 * fit.PADDING  # keeps fits that overhang their records apart
    return fits[_without_overlaps(low, low + fits[:, fit.END] - fits[:, fit.START], fits[:, fit.MERIT])]


def _fit_records(batch: Batch, strands: int, mitochondrial: bool, profile: Profile) -> Indices:
    sizes = np.diff(batch.offsets)
    efforts = np.full(len(sizes), fit.AT_SEEDS, np.uint8)
    efforts[sizes <= _LARGEST_MITOGENOME] = fit.REDUCED_EVERYWHERE if mitochondrial else fit.REDUCED_AT_SEEDS
    efforts[sizes <= SHORT_RECORD] = fit.EXHAUSTIVELY
    efforts[batch.cut_records] = fit.AT_SEEDS
    fits = _best_fits(batch, efforts, strands, profile)
    # One clear reduced tRNA marks its record as an animal's mitochondrial DNA.
    marked = fits[fits[:, fit.KIND] == fit.REDUCED, fit.RECORD]
    marked = marked[efforts[marked] == fit.REDUCED_AT_SEEDS]
    efforts[marked] = fit.REDUCED_EVERYWHERE
    return _best_fits(batch, efforts, strands, profile) if len(marked) else fits


def find_cloverleaves(
    batch: Batch, *, both_strands: bool = True, mitochondrial: bool = False, profile: Profile | None = None
) -> Cloverleaves:
    """The tRNAs and fragments in a batch. `mitochondrial` says that its records are known to be."""
    profile = bundled_profile() if profile is None else profile
    fits = _fit_records(batch, 1 + both_strands, mitochondrial, profile)
    records, reverse = fits[:, fit.RECORD], fits[:, fit.REVERSE].astype(np.bool_)
    sizes = np.diff(batch.offsets)[records, None]

    places, present = _places(fits, profile)
    inside = present & (places >= 0) & (places < sizes)
    sites = np.where(reverse[:, None], sizes - 1 - places, places) + batch.offsets[records, None]
    aligned = batch.bases.take(sites, mode="clip") if len(fits) else np.zeros(sites.shape, np.uint8)
    aligned[reverse] = COMPLEMENT[aligned[reverse]]
    aligned[~inside] = N
    aligned[~present] = GAP
    for part, columns in _PART_COLUMNS.items():
        aligned[fits[:, part] < 0, columns] = N

    # The base before 1 belongs if the record starts with it, or if it is histidine tRNA's G.
    histidine = (aligned[:, columns_of(["-1", "34", "35", "36"])] == (G, G, U, G)).all(axis=1)
    inside[:, 0] &= histidine | (places[:, 0] == 0)
    # So does CCA, or as much of it as the record has room for.
    tail = slice(COLUMN["74"], None)
    inside[:, tail] &= ((aligned[:, tail] == (C, C, A)) | ~inside[:, tail]).all(axis=1, keepdims=True)
    sites[~inside] = -1
    fragment = fits[:, fit.FRAGMENT].astype(np.bool_)
    return Cloverleaves(
        records,
        reverse,
        fits[:, fit.KIND] == fit.REDUCED,
        fragment,
        fits[:, fit.SCORE] / BIT,
        sites,
        aligned,
        np.zeros(len(fits), np.bool_),
        bounds_of(batch, records),
    )
