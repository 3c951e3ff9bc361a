"""Find tRNAs with a damaged arm, such as mutants, from the part of them that is sound.

The search for whole cloverleaves gives up early where the T-arm or the acceptor is poor. A fragment that
breaks off inside its record may be the other half of such a tRNA, so there the search is tried harder.
"""

from dihydro.trna.profile import BIT, Profile, Table
from dihydro.trna.search.bars import Bars
from dihydro.trna.search.fits import MISSING
from dihydro.trna.search.fragments import BREAK_COST
from dihydro.trna.search.strands import Strands, Words, joined
from dihydro.trna.search.whole import find_t_arms, fit_whole
from dihydro.trna.shapes import IRREGULAR, STANDARD

_PATIENCE = 12 * BIT  # by how much the limits on partial fits sink: about what a base more or less costs
_LONGEST_RECORD = 120  # a tRNA with a long variable arm or a short intron. In longer ones, this is decay


def fit_damaged(strands: Strands, fragments: Table, t_loops: Words, profile: Profile, bars: Bars) -> Table:
    """Whole fits in the texts of these fragments, where they score more than the fragment does."""
    broken_off = (fragments["d_arm"] == MISSING) | (fragments["t_arm"] == MISSING)
    halves = fragments[broken_off & (strands.texts["size"][fragments["text"]] <= _LONGEST_RECORD)]
    if not len(halves):
        return halves
    own = strands._replace(texts=strands.texts[halves["text"]])
    lenient = bars._replace(whole=bars.whole - _PATIENCE)
    t_arms = find_t_arms(own, t_loops, lenient)
    fits = joined([fit_whole(own, t_arms, kind, profile, lenient) for kind in (STANDARD, IRREGULAR)])
    # The other half must add to the score, and not merely spare the fragment its cost for breaking off.
    fits = fits[fits["score"] > halves["score"][fits["text"]] + BREAK_COST]
    fits["merit"] -= _PATIENCE
    fits["text"] = halves["text"][fits["text"]]
    return fits
