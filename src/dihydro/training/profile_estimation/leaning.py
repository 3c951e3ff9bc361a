"""Frequencies from few counts: each group of tRNAs leans on what wider groups are like."""

import numpy as np

from dihydro.trna.profile import BIT, Scores
from dihydro.trna.search.adapting import Counts

# How many genera the expectation counts for, against those seen: of all tRNAs, of an isotype's or a group's
# in general, and of one isotype in one group. Chosen with genera held out.
_LEAN_ALL, _LEAN_MARGIN, _LEAN_CELL = 3.0, 8.0, 8.0


def _lean(counts: Counts, expected: Counts, weight: float) -> Counts:
    """Frequencies along the last axis, drawn towards `expected` as if that had been seen `weight` times."""
    expected = expected / expected.sum(axis=-1, keepdims=True)
    return np.asarray((counts + weight * expected) / (counts.sum(axis=-1, keepdims=True) + weight))


def frequencies(counts: Counts, expected: Counts, lean: float = 1) -> tuple[Counts, Counts]:
    """From counts by group and isotype: the frequencies for each, and for each isotype in any group."""
    overall = _lean(counts.sum(axis=(0, 1)), expected, lean * _LEAN_ALL)
    by_isotype = _lean(counts.sum(axis=0), overall, lean * _LEAN_MARGIN)
    by_group = _lean(counts.sum(axis=1), overall, lean * _LEAN_MARGIN)[:, None]
    return _lean(counts, by_group * by_isotype / overall, lean * _LEAN_CELL), by_isotype


def scores_of(odds: Counts) -> Scores:
    return np.asarray(np.rint(BIT * np.log2(odds)), np.int16)
