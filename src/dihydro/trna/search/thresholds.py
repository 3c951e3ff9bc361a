"""How many bits a fit must score. Fits of all kinds compete by net score: the score less its threshold.

Random sequence scores s bits at fewer than one place in 2^s. So a threshold rises by a bit each time that the
number of places doubles. That number is about the fit's flank: the bases of the record that lie outside it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import UNCUT_BASES, Indices
from dihydro.trna.profile import BIT

# Thresholds rise no further past this flank, so a part of a long record is searched as the whole would be.
MAX_FLANK = 40_000

# Thresholds with no flank, in bits. Under one shuffled tRNA in 2,000 passes the first. A fragment has some
# twenty ways to fill its record, where a whole tRNA has one.
_WHOLE_BITS, _FRAGMENT_BITS = 9, 12
# A known tRNA must still be told from a misplaced annotation: no random stretch in 20,000 scores this.
_KNOWN_BITS = 4
# The prior odds that a record with room to spare holds no tRNA, in bits. Half of them apply at a flank of
# `_HALF_PRIOR_FLANK` bases, so that a base or two at the end of a gene cost little.
PRIOR_BITS, _HALF_PRIOR_FLANK = 9, 4
_FRAGMENT_FLANK_PER_BIT = 32  # fragments occur in reads, so this added rise keeps them out of genomes

# Chance hardly ever gives this score, even in a mammal's genome, so no other fit is sought at its place.
CONFIDENT = 40 * BIT
_LARGE_ORGANELLE = 160_000  # a record of up to this size may well be an organelle's genome


class Thresholds(NamedTuple):
    """The thresholds for whole tRNAs and for fragments, indexed by flank."""

    whole: Indices
    fragment: Indices

    def lowered(self, by: int) -> "Thresholds":
        return Thresholds(self.whole - by, self.fragment - by)


@cache
def search_thresholds() -> Thresholds:
    flanks = np.arange(MAX_FLANK + 1)
    places = np.log2(1 + flanks)
    whole = _WHOLE_BITS + places + PRIOR_BITS * flanks / (flanks + _HALF_PRIOR_FLANK)
    fragment = _FRAGMENT_BITS + places + flanks / _FRAGMENT_FLANK_PER_BIT
    return Thresholds(*(np.rint(BIT * bits).astype(np.int64) for bits in (whole, fragment)))


@cache
def known_thresholds() -> Thresholds:
    """The lower thresholds for a record that is known to be one tRNA."""
    return search_thresholds().lowered((_WHOLE_BITS - _KNOWN_BITS) * BIT)


def organelle_weight(sizes: Indices) -> NDArray[np.float64]:
    """How far records of these sizes count as organelles' genomes, from 1 down to 0 for long records."""
    return np.asarray(np.interp(sizes, [_LARGE_ORGANELLE, UNCUT_BASES], [1, 0]))
