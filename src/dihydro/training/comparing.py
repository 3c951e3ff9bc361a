"""What grouping into families and removing redundancy share: comparing many sequences with many."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dihydro.errors import LimitError
from dihydro.sequences import Batch, Indices, N

Mask = NDArray[np.bool_]

MAX_BASES = 10_000_000  # every pair is compared, so time grows with the square of this
ROUNDING = 1e-9  # 1 - 0.9 is a little under 0.1
_BLOCK = 256  # sequences that are compared with all others at once, which bounds the memory
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, with well-mixed bits: 2**64 / the golden ratio


def check_size(bases: int, remedy: str = "give fewer or shorter ones") -> None:
    if bases > MAX_BASES:
        raise LimitError(f"comparing sequences is limited to {MAX_BASES:,} bases in all; {remedy}")


def distinct(items: Sequence) -> tuple[list, Indices]:
    """The distinct items in order of appearance, and which of them each item is."""
    numbers: dict[object, int] = {}
    copies = np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int64)
    return list(numbers), copies


def in_blocks(indices: Indices) -> Iterator[Indices]:
    return (indices[start : start + _BLOCK] for start in range(0, len(indices), _BLOCK))


def lengths_of(sequences: Sequence[str]) -> Indices:
    return np.fromiter(map(len, sequences), np.int64, len(sequences))


def allowed_edits(lengths: Indices, identity: float) -> Indices:
    """The most edits that leave sequences of these lengths at `identity`."""
    return (lengths * (1 - identity) + ROUNDING).astype(np.int64)


def hashed_words(sequences: Sequence[str], length: int) -> tuple[NDArray[np.uint64], Indices]:
    """A 64-bit hash of every word of known bases, and the sequence that holds it."""
    batch = Batch.of([sequence + "N" for sequence in sequences])
    count = max(len(batch.bases) - length + 1, 0)
    hashes, unknown = np.zeros(count, np.uint64), np.zeros(count, np.bool_)
    for shift in range(length):
        bases = batch.bases[shift : shift + count]
        hashes *= _HASH_MULTIPLIER
        hashes += bases
        unknown |= bases == N
    starts = np.flatnonzero(~unknown)
    return hashes[starts], batch.records_of(starts)
