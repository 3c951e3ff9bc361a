"""What grouping into families and removing redundancy share: comparing many sequences with many."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dihydro.errors import LimitError
from dihydro.sequences import Indices

Mask = NDArray[np.bool_]

MAX_BASES = 10_000_000  # every pair is compared, so time grows with the square of this
ROUNDING = 1e-9  # 1 - 0.9 is a little under 0.1
_BLOCK = 256  # sequences that are compared with all others at once, which bounds the memory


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
