"""Choose among fits that cover the same bases."""

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import kernel
from dihydro.sequences import Indices
from dihydro.trna.profile import BIT
from dihydro.trna.search.fits import Fits
from dihydro.trna.search.strands import Strands, Targets, in_record, is_wrapped
from dihydro.trna.search.thresholds import CONFIDENT
from dihydro.trna.shapes import REDUCED

_TRIM = 4  # bases at each end of a fit that do not count: neighbouring genes may overlap by twice as many
# A cloverleaf's reverse complement folds too. But a record of about one tRNA is far likelier to be given on
# the tRNA's strand, which so gets a bonus. That is halved at `_HALF_BONUS_SIZE` bases, and a genome has none.
FORWARD_BONUS, _HALF_BONUS_SIZE = 6 * BIT, 300


def is_confident(fits: Fits) -> NDArray[np.bool_]:
    """Which fits are whole, not reduced, and so good that no other is sought at their place."""
    return np.asarray((fits["score"] >= CONFIDENT) & (fits["scheme"] < REDUCED) & (fits["fragment"] == 0))


def within(strands: Strands, fits: Fits, places: Indices) -> NDArray[np.bool_]:
    """Which buffer indices lie inside one of the fits, on either strand."""
    targets = strands.targets[fits["target"]]
    bounds, wrapped = np.array([fits["start"], fits["end"]]), is_wrapped(targets)
    # A wrapped target holds some bases twice, a record's length apart.
    circles = targets[wrapped]
    turns = (bounds[:, wrapped] + turn * circles["size"] for turn in (-1, 1))
    bounds = np.hstack([[[0], [0]], bounds, *(turn.clip(circles["start"], circles["end"]) for turn in turns)])
    starts, ends = np.hstack([bounds, len(strands.bases) - bounds[::-1]])
    order = np.argsort(starts)
    reached = np.maximum.accumulate(ends[order])
    return np.asarray(places < reached[np.searchsorted(starts[order], places, side="right") - 1])


def non_overlapping(strands: Strands, fits: Fits, scores: Indices) -> Indices:
    """The rows of the fits that are taken, best first: each is, unless it overlaps one that was taken."""
    targets = strands.targets[fits["target"]]
    five_prime = in_record(targets, np.maximum(fits["start"], targets["start"]))
    three_prime = in_record(targets, np.minimum(fits["end"], targets["end"]) - 1)
    bounds = np.array([np.minimum(five_prime, three_prime), np.maximum(five_prime, three_prime) + 1])
    lows, highs = bounds - targets["size"] * (bounds[1] > targets["size"])  # across the origin, low is < 0

    bonuses = FORWARD_BONUS / (1 + (targets["size"] / _HALF_BONUS_SIZE) ** 2) * ~targets["reverse"]
    order = np.lexsort([targets["reverse"], lows, -(scores + bonuses.astype(np.int64))])
    used, taken = np.zeros(len(strands.bases) // 2, np.bool_), np.zeros(len(order), np.bool_)
    _take(strands.targets[targets["record"][order]], lows[order] + _TRIM, highs[order] - _TRIM, used, taken)
    return order[taken]


@kernel
def _take(records: Targets, lows: Indices, highs: Indices, used: np.ndarray, taken: np.ndarray) -> None:
    for row in range(len(taken)):
        start = records[row]["start"]
        in_use = used[start : start + records[row]["size"]]  # a negative index counts from the record's end
        taken[row] = True
        for i in range(lows[row], highs[row]):
            if in_use[i]:
                taken[row] = False
                break
        if taken[row]:
            for i in range(lows[row], highs[row]):
                in_use[i] = True
