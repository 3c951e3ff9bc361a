"""Choose encoders by name and run them over windows."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from dihydro.errors import InputError, UsageError
from dihydro.features.definitions import ENCODERS, SETS
from dihydro.features.windows import Block, Features, check_window
from dihydro.sequences import Bases, Indices, N

__all__ = ["ENCODERS", "SETS", "FeatureSet", "blocks", "default_window", "encode", "expand", "feature_names"]

Names = str | Iterable[str]

_BLOCK_VALUES = 1_000_000  # 4 MB of features, which stay in a core's cache
_BLOCK_SITES = 12_000  # for narrow tables, whose working arrays outweigh their features


def expand(encoders: Names) -> tuple[str, ...]:
    """Turn a list of names, or "NAME,NAME", into single encoders, in the order asked and each once."""
    asked = encoders.split(",") if isinstance(encoders, str) else encoders
    if not isinstance(asked, Iterable):
        raise UsageError(f"encoders must be a name or a list of names, not {encoders!r}")
    words = [word for name in asked if (word := str(name).strip().lower())]
    names = tuple(dict.fromkeys(name for word in words for name in SETS.get(word, [word])))
    unknown = [name for name in names if name not in ENCODERS]
    if unknown or not names:
        problem = f"unknown encoder {unknown[0]!r}" if unknown else "no encoder is named"
        raise UsageError(f"{problem}: choose from {', '.join([*ENCODERS, *SETS])}")
    return names


def default_window(encoders: Names) -> int:
    """The window of the encoders' paper; the longest, if they come from several."""
    return max(ENCODERS[name].window for name in expand(encoders))


def feature_names(encoders: Names, window: int) -> list[str]:
    """The name of each column of `encode`. Its encoder's name comes before the first underscore."""
    check_window(window)
    return [f"{name}_{feature}" for name in expand(encoders) for feature in ENCODERS[name].names(window)]


def encode(windows: Bases, encoders: Names) -> Features:
    """One row of features for each row of base codes. The result is stored column by column."""
    if windows.ndim != 2 or windows.dtype != np.uint8 or windows.max(initial=0) > N:
        raise InputError("windows must be a uint8 matrix of the base codes 0 to 4")
    features = FeatureSet(encoders, windows.shape[1])
    out = np.empty((len(features), len(windows)), np.float32)
    for part in blocks(len(windows), len(features)):
        out[:, part] = features.compute(Block(windows[part].T))
    return out.T


def blocks(sites: int, width: int) -> Iterator[slice]:
    """Cut sites of `width` values each into blocks that fit the cache, yet repay a call from Python."""
    _keep_freed_memory()
    # An odd multiple of 32 keeps the rows of a block from falling on the same cache lines.
    step = (min(_BLOCK_VALUES // max(width, 1), _BLOCK_SITES) // 32 | 1) * 32 if width < _BLOCK_VALUES else 1
    return (slice(start, start + step) for start in range(0, sites, step))


@cache
def _keep_freed_memory() -> None:
    """Stop glibc from giving each block's arrays back to the system, which would halve the speed.

    It keeps twice the size of the largest allocation freed so far, up to 32 MiB: see M_MMAP_THRESHOLD in
    mallopt(3). This one is never touched, so it costs nothing, there or on other systems.
    """
    np.empty(30 << 20, np.uint8)


class FeatureSet:
    """The features of some encoders, or only the given `columns` of them. No others are computed."""

    def __init__(self, encoders: Names, window: int, columns: Indices | None = None) -> None:
        self.window = check_window(window)
        names = expand(encoders)
        starts = np.cumsum([0, *(len(ENCODERS[name].names(window)) for name in names)])
        columns = np.arange(starts[-1]) if columns is None else np.asarray(columns, np.int64)
        if np.any((columns < 0) | (columns >= starts[-1])):
            raise UsageError(f"a column lies outside the {starts[-1]} features of {', '.join(names)}")
        wanted, order = np.unique(columns, return_inverse=True)
        cuts = wanted.searchsorted(starts)
        self._parts = [
            (name, wanted[low:high] - start, slice(low, high))
            for name, start, low, high in zip(names, starts, cuts, cuts[1:], strict=False)
            if low < high
        ]
        self._distinct = len(wanted)
        self._order = None if np.array_equal(wanted, columns) else order

    def __len__(self) -> int:
        return self._distinct if self._order is None else len(self._order)

    def compute(self, block: Block) -> Features:
        """One row for each feature and one column for each window."""
        if block.length != self.window:
            raise ValueError(f"windows of {block.length} bases, not {self.window}")
        out = np.empty((self._distinct, block.size), np.float32)
        for name, wanted, rows in self._parts:
            ENCODERS[name].fill(block, wanted, out[rows])
        return out if self._order is None else out[self._order]
