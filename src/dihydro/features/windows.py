"""Cut fixed windows around sites, and count the k-mers in them.

Inside this package and `dihydro.models`, sites lie along the last axis of every array, so that the inner loop
of a kernel runs over sites and compiles to vector instructions.
"""

from collections.abc import Callable
from functools import wraps
from itertools import product
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from dihydro.errors import UsageError
from dihydro.kernels import kernel
from dihydro.sequences import Bases, Batch, Indices, N

Features = NDArray[np.float32]
Result = TypeVar("Result")

MAX_WINDOW = 1001
_TILE = 96  # sites whose tallies fit the first-level cache


def check_window(length: int) -> int:
    """Refuse a window length that has no middle base or is past the limit."""
    whole = isinstance(length, Integral) and not isinstance(length, bool)
    if not whole or length % 2 == 0 or not 1 <= length <= MAX_WINDOW:
        raise UsageError(f"the window must be an odd number of bases from 1 to {MAX_WINDOW}, not {length!r}")
    return int(length)


def kmer_names(k: int) -> list[str]:
    return ["".join(letters) for letters in product("ACGU", repeat=k)]


def cut_windows(batch: Batch, sites: Indices, length: int) -> Bases:
    """One row of base codes for each buffer index, centred on it, with N beyond the ends of its record."""
    return np.ascontiguousarray(Block.cut(batch, sites, length).bases.T)


def once_per_block(compute: Callable[["Block", int], Result]) -> Callable[["Block", int], Result]:
    """Keep the result for each k for as long as the block lives."""

    @wraps(compute)
    def recall(block: "Block", k: int) -> Result:
        if (compute, k) not in block.results:
            block.results[compute, k] = compute(block, k)
        return block.results[compute, k]

    return recall


class Block:
    """Windows as the columns of `bases`, with the tallies that several encoders share, each made once.

    A k-mer's code counts from 0 in A, C, G, U order; one that holds an unknown base has the code 4^k. Tallies
    have a row for each code, and positions are 1-based.
    """

    def __init__(self, bases: Bases) -> None:
        self.bases = np.require(bases, np.uint8, ["C", "W"])
        self.length, self.size = bases.shape
        self.results: dict[tuple[object, int], Any] = {}

    @classmethod
    def cut(cls, batch: Batch, sites: Indices, length: int) -> "Block":
        bases = np.empty((check_window(length), len(sites)), np.uint8)
        offsets, sites = (np.require(indices, np.int64, ["C", "W"]) for indices in (batch.offsets, sites))
        if len(sites) and not 0 <= sites.min() <= sites.max() < offsets[-1]:
            raise IndexError("a site lies outside the batch")
        _cut(np.require(batch.bases, np.uint8, ["C", "W"]), offsets, sites, bases)
        return cls(bases)

    @once_per_block
    def kmers(self, k: int) -> Bases:
        """The code of the k-mer that starts at each position."""
        if k == 1:
            return self.bases
        codes = np.empty((max(self.length - k + 1, 0), self.size), np.uint8)
        _extend(self.kmers(k - 1), self.bases[k - 1 :], 4**k, codes)
        return codes

    @once_per_block
    def counts(self, k: int) -> Features:
        return self._tally(_add_up, k, False)

    @once_per_block
    def position_sums(self, k: int) -> Features:
        return self._tally(_add_up, k, True)

    def reverse_position_sums(self, k: int) -> Features:
        """The position sums of the reversed list of n k-mers, where position p becomes n + 1 - p."""
        return self.counts(k) * (len(self.kmers(k)) + 1) - self.position_sums(k)

    def first_positions(self, k: int, reverse: bool) -> Features:
        """Each k-mer's first position in the list or in the reversed list, or 0 where it is absent."""
        return self._tally(_mark_first, k, reverse)

    def _tally(self, fill: Callable[[Bases, bool, Features], None], k: int, option: bool) -> Features:
        table = np.zeros((4**k + 1, self.size), np.float32)
        fill(self.kmers(k), option, table)
        return table[:-1]


@kernel
def _cut(bases: Bases, offsets: Indices, sites: Indices, out: Bases) -> None:
    length = out.shape[0]
    start = stop = 0
    for site in range(len(sites)):
        centre = sites[site]
        if not start <= centre < stop:
            record = np.searchsorted(offsets, centre, "right") - 1
            start, stop = offsets[record], offsets[record + 1]
        first = centre - length // 2
        if start <= first and first + length <= stop:
            for position in range(length):
                out[position, site] = bases[np.uint64(first + position)]
        else:
            for position in range(length):
                out[position, site] = bases[first + position] if start <= first + position < stop else N


@kernel
def _extend(prefixes: Bases, last: Bases, unknown: int, out: Bases) -> None:
    for position in range(out.shape[0]):
        for site in range(out.shape[1]):
            code = np.uint8(prefixes[position, site] * 4 + last[position, site])
            known = (code < np.uint8(unknown)) & (last[position, site] < N)
            out[position, site] = code if known else np.uint8(unknown)


@kernel
def _add_up(kmers: Bases, by_position: bool, table: Features) -> None:
    # Unsigned indices spare Numba's test for negative ones, here and in the other kernels.
    for start in range(0, kmers.shape[1], _TILE):
        stop = min(start + _TILE, kmers.shape[1])
        for position in range(len(kmers)):
            weight = np.float32(position + 1 if by_position else 1)
            for site in range(np.uint64(start), np.uint64(stop)):
                table[kmers[position, site], site] += weight


@kernel
def _mark_first(kmers: Bases, reverse: bool, table: Features) -> None:
    for start in range(0, kmers.shape[1], _TILE):
        stop = min(start + _TILE, kmers.shape[1])
        for position in range(len(kmers), 0, -1):  # the lowest position is written last
            row = np.uint64(len(kmers) - position if reverse else position - 1)
            for site in range(np.uint64(start), np.uint64(stop)):
                table[kmers[row, site], site] = position


@kernel
def count_codes(codes: Bases, wanted: Indices, factors: NDArray[Any], out: Features) -> None:
    """Count each `wanted` code in each column of `codes`, and multiply the count by that code's factor.

    A model keeps few of the codes, and comparing with those is quicker than tallying them all.
    """
    counts = np.empty(out.shape[1], np.uint16)
    for row in range(len(wanted)):
        code, factor = np.uint8(wanted[row]), factors[wanted[row]]
        for site in range(len(counts)):
            counts[site] = 0
        for position in range(len(codes)):
            for site in range(len(counts)):
                counts[site] += codes[position, site] == code
        for site in range(len(counts)):
            out[row, site] = counts[site] * factor
