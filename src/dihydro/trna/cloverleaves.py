"""Fitted cloverleaves, many at once: where each Sprinzl position lies in a batch."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Bases, Batch, Indices, spans
from dihydro.trna.profile import BIT
from dihydro.trna.pseudogenes import are_pseudogenes
from dihydro.trna.search import Scoring, best_fits, bundled_scoring
from dihydro.trna.search.fits import Fits
from dihydro.trna.search.numbering import number
from dihydro.trna.search.strands import Strands, in_record, lay_out, likely_contigs
from dihydro.trna.search.thresholds import search_thresholds
from dihydro.trna.shapes import REDUCED
from dihydro.trna.sprinzl import GAP as GAP
from dihydro.trna.sprinzl import INTRON_COLUMN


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
    bounds: Indices  # [row]: where its record starts and ends in the buffer
    schemes: Indices  # the scores that it was fitted by: see `dihydro.trna.profile`

    def __len__(self) -> int:
        return len(self.records)

    def take(self, rows: Indices | NDArray[np.bool_]) -> "Cloverleaves":
        return Cloverleaves(*(getattr(self, field.name)[rows] for field in fields(self)))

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
        return self.last - self.first + 1 + (self.last < self.first) * np.diff(self.bounds)[:, 0]

    def along(self) -> tuple[Indices, Indices, Indices]:
        """The row, buffer index and column of every base from 5′ to 3′. Introns have `INTRON_COLUMN`."""
        directions: Indices = np.where(self.reverse, -1, 1)
        rows, steps = spans(np.zeros(len(self), np.int64), self.lengths)
        sites = self.five_prime[rows] + directions[rows] * steps
        row, column = np.nonzero(self.sites >= 0)
        numbered_steps = directions[row] * (self.sites[row, column] - self.five_prime[row])
        if (self.last < self.first).any():
            starts, sizes = self.bounds[:, 0], np.diff(self.bounds)[:, 0]
            sites = (sites - starts[rows]) % sizes[rows] + starts[rows]
            numbered_steps %= sizes[row]
        columns = np.full(len(rows), INTRON_COLUMN)
        columns[(np.cumsum(self.lengths) - self.lengths)[row] + numbered_steps] = column
        return rows, sites, columns


def bounds_of(batch: Batch, records: Indices) -> Indices:
    """The `bounds` of cloverleaves that lie in these records."""
    return np.column_stack([batch.offsets[records], batch.offsets[records + 1]])


def placed_in(
    batch: Batch, found: Cloverleaves, sites: Indices, records: Indices, reverse: NDArray[np.bool_]
) -> Cloverleaves:
    """Move cloverleaves to these `sites` of another batch. A position that one lacks stays absent."""
    sites = np.where(found.sites >= 0, sites, -1)
    return replace(found, records=records, reverse=reverse, sites=sites, bounds=bounds_of(batch, records))


def stacked(*parts: Cloverleaves) -> Cloverleaves:
    """Join the rows of several sets of cloverleaves, in order."""
    names = [field.name for field in fields(Cloverleaves)]
    return Cloverleaves(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def find_cloverleaves(
    batch: Batch,
    *,
    both_strands: bool = True,
    circular: bool = True,
    mitochondrial: bool = False,
    scoring: Scoring | None = None,
    sizes: Indices | None = None,
) -> Cloverleaves:
    """The tRNAs and fragments in a batch. `mitochondrial` says that its records are known to be.

    With `sizes`, its records are linear pieces of genomes that long, and must pass those genomes' thresholds.
    """
    settings = scoring or bundled_scoring(), search_thresholds(), mitochondrial
    strands = lay_out(batch, both_strands, circular and sizes is None)
    if sizes is not None:
        strands.targets["size"] = sizes[strands.targets["record"]]
    fits = best_fits(strands, *settings)
    if contigs := likely_contigs(strands, fits):
        strands = lay_out(batch, both_strands, circular, contigs)
        fits = best_fits(strands, *settings)
    return cloverleaves_of(batch, strands, fits)


def cloverleaves_of(batch: Batch, strands: Strands, fits: Fits) -> Cloverleaves:
    """Number the fits, and place them in the batch that `strands` was laid out from."""
    targets = strands.targets[fits["target"]]
    places, aligned = number(strands, fits)
    bounds = bounds_of(batch, targets["record"])
    sites = in_record(targets[:, None], places)
    wrapping = np.flatnonzero(targets["wrap"])
    sites[wrapping] %= targets["size"][wrapping, None]
    sites += bounds[:, :1]
    sites[places < 0] = -1
    found = Cloverleaves(
        records=targets["record"],
        reverse=targets["reverse"],
        reduced=fits["scheme"] >= REDUCED,
        fragment=fits["fragment"].astype(np.bool_),
        scores=fits["score"] / BIT,
        sites=sites,
        aligned=aligned,
        pseudogene=are_pseudogenes(fits, aligned, targets),
        bounds=bounds,
        schemes=fits["scheme"],
    )
    return found.take(np.argsort(found.first, kind="stable"))
