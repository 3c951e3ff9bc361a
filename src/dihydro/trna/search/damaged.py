"""Find tRNAs with a damaged arm, such as mutants, from the part of them that is sound.

The search for whole cloverleaves gives up early where the T-arm or the acceptor is poor. A fragment that
breaks off inside its record may be the other half of such a tRNA, so there the filters are loosened.
"""

from dihydro.trna.profile import BIT
from dihydro.trna.search.fits import MISSING, Fits, joined
from dihydro.trna.search.fragments import BREAK_COST
from dihydro.trna.search.seeds import Search
from dihydro.trna.search.whole import find_t_arms, fit_whole
from dihydro.trna.shapes import IRREGULAR, STANDARD

_LOOSENING = 12 * BIT  # of the threshold, and so of the filters: about what an indel costs
_MAX_RECORD = 120  # a tRNA with a long variable arm or a short intron. In a longer record, damage is decay


def fit_damaged(search: Search, fragments: Fits) -> Fits:
    """Whole fits in the targets of these fragments, where they score more than the fragment does."""
    broken_off = (fragments["d_arm"] == MISSING) | (fragments["t_arm"] == MISSING)
    halves = fragments[broken_off & (search.strands.targets["size"][fragments["target"]] <= _MAX_RECORD)]
    if not len(halves):
        return halves
    reads = search.strands._replace(targets=search.strands.targets[halves["target"]])
    lenient = search._replace(strands=reads, thresholds=search.thresholds.lowered(_LOOSENING))
    t_arms = find_t_arms(lenient)
    fits = joined([fit_whole(lenient, t_arms, kind) for kind in (STANDARD, IRREGULAR)])
    # The other half must add to the score, and not merely spare the fragment its cost for breaking off.
    fits = fits[fits["score"] > halves["score"][fits["target"]] + BREAK_COST]
    fits["net_score"] -= _LOOSENING
    fits["target"] = halves["target"][fits["target"]]
    return fits
