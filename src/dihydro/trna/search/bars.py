"""How many bits a fit must score. All explanations of a record compete by merit: the score less its bar.

Random sequence scores s bits at fewer than one place in 2^s. So the bar rises by a bit each time the number
of places doubles, and that number is about the fit's `flank`: how many of the record's bases it leaves over.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import UNCUT_BASES, Indices
from dihydro.trna.profile import BIT

# The bars rise no further past this flank. A longer record may be cut into batches, which hide its length.
LARGEST_FLANK = 40_000

# A record that a cloverleaf fills from end to end. Under one shuffled tRNA in 2,000 scores this much.
_FILLS_RECORD = 9
# Most records with room to spare hold no tRNA at all, which is worth this many bits more. Half of them are
# due at a flank of `_HALF_DOUBT` bases, so that a base or two at the end of a gene cost little.
DOUBT, _HALF_DOUBT = 9, 4
# A fragment that fills its record. It has some twenty ways to lie there, where a whole tRNA has one.
_FRAGMENT_FILLS_RECORD = 12
# Fragments are found in reads. Their bar gains a bit for each so many bases of flank, to stay out of genomes.
_FRAGMENT_FADE = 32

# A known tRNA must still be told from a misplaced annotation: no random stretch in 20,000 scores this.
_KNOWN = 4
# Chance hardly ever gives this much, even in a mammal's genome. No other explanation of the place is sought.
CERTAIN = 40 * BIT
# Up to this size a record may well be an organelle's genome, whose genes vouch for each other.
_LARGE_ORGANELLE = 160_000


class Bars(NamedTuple):
    """By flank."""

    whole: Indices
    fragment: Indices


@cache
def search_bars() -> Bars:
    flanks = np.arange(LARGEST_FLANK + 1)
    places = np.log2(1 + flanks)
    whole = _FILLS_RECORD + places + DOUBT * flanks / (flanks + _HALF_DOUBT)
    fragment = _FRAGMENT_FILLS_RECORD + places + flanks / _FRAGMENT_FADE
    return Bars(*(np.rint(BIT * bits).astype(np.int64) for bits in (whole, fragment)))


@cache
def known_bars() -> Bars:
    """The bars for a record that is known to be one tRNA."""
    return Bars(*(bars - (_FILLS_RECORD - _KNOWN) * BIT for bars in search_bars()))


def organelle_share(sizes: Indices) -> NDArray[np.float64]:
    """How far records of these sizes count as organelles: from 1 down to 0, where they may be cut."""
    return np.asarray(np.interp(sizes, [_LARGE_ORGANELLE, UNCUT_BASES], [1, 0]))
