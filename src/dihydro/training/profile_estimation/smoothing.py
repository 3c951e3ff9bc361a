"""Frequencies from few counts: each group of tRNAs takes its prior from wider groups."""

import numpy as np

from dihydro.trna.profile import BIT, Scores
from dihydro.trna.search.adapting import Counts

# How many genera the prior counts for, against those seen: of all tRNAs, of an isotype's or a group's
# in general, and of one isotype in one group. Chosen with genera held out.
_PRIOR_ALL, _PRIOR_MARGIN, _PRIOR_CELL = 3.0, 8.0, 8.0


def smoothed(counts: Counts, expected: Counts, weight: float) -> Counts:
    """Frequencies along the last axis, drawn towards `expected` as if that had been seen `weight` times."""
    expected = expected / expected.sum(axis=-1, keepdims=True)
    return np.asarray((counts + weight * expected) / (counts.sum(axis=-1, keepdims=True) + weight))


def frequencies(counts: Counts, expected: Counts, prior_scale: float = 1) -> tuple[Counts, Counts]:
    """From counts by group and isotype: the frequencies for each, and for each isotype in any group."""
    overall = smoothed(counts.sum(axis=(0, 1)), expected, prior_scale * _PRIOR_ALL)
    by_isotype = smoothed(counts.sum(axis=0), overall, prior_scale * _PRIOR_MARGIN)
    by_group = smoothed(counts.sum(axis=1), overall, prior_scale * _PRIOR_MARGIN)[:, None]
    return smoothed(counts, by_group * by_isotype / overall, prior_scale * _PRIOR_CELL), by_isotype


def scores_of(odds: Counts) -> Scores:
    return np.asarray(np.rint(BIT * np.log2(odds)), np.int16)
