"""Tell decayed copies of tRNA genes, and repeats that derive from them, from working genes.

A low score alone will not do, since the working genes of organelles and archaea may score as low. But those
do not look like a eukaryote's nuclear tRNA that has mutated at random.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from dihydro.lineages import LINEAGES
from dihydro.sequences import A, Bases, C, G, N, U
from dihydro.trna.animals import in_animal_mitochondrion
from dihydro.trna.families import Families, bundled_families, family_scores
from dihydro.trna.profile import BIT
from dihydro.trna.search.fits import Fits
from dihydro.trna.search.strands import Targets
from dihydro.trna.search.thresholds import CONFIDENT, organelle_weight
from dihydro.trna.search.whole import short_intron_costs
from dihydro.trna.shapes import IRREGULAR, REDUCED, STANDARD

_WORKING_SCORE = 48 * BIT  # 99 in 100 nuclear genes score more, apart from what an intron costs
# A record that is little more than one tRNA was picked as one, whatever its score: a mutant, say. The limit
# is half of `_WORKING_SCORE` at this flank, and nearly all of it at three times as much.
_HALF_FLANK = 50
_MUTATED = 0.15  # the share of bases that have changed in a copy: as many as leave it just recognisable
_ODDS_FLOOR = 0.01  # the odds of a base that a family lacks, or of lacking one
# By how much a decayed copy must be the better explanation. Working genes of odd bacteria reach 6 bits.
_MIN_LOG_ODDS = 10 * BIT
# No family describes a reduced tRNA. By chance, one scores up to about this as a decayed copy.
_REDUCED_BY_CHANCE = 50 * BIT


def are_pseudogenes(fits: Fits, aligned: Bases, targets: Targets) -> NDArray[np.bool_]:
    """Which fits are pseudogenes. `targets` has the target of each."""
    sizes, records = targets["size"], np.unique(targets["record"], return_inverse=True)[1]
    flanks = (sizes - (fits["end"] - fits["start"])).clip(min=0).astype(np.float64)
    scores = fits["score"] + short_intron_costs(fits["intron_length"])
    reduced = fits["scheme"] >= REDUCED
    has_family = np.isin(fits["scheme"], (STANDARD, IRREGULAR)) | reduced  # selenocysteine tRNA has none
    weak = has_family & (scores < _WORKING_SCORE * flanks**4 / (flanks**4 + _HALF_FLANK**4))
    weak &= ~(in_animal_mitochondrion(reduced, records) & (np.bincount(records)[records] > 1))
    if not weak.any():
        return weak

    working = family_scores(aligned[weak], bundled_families()).max(axis=(1, 2))
    working = np.maximum(working, _REDUCED_BY_CHANCE * reduced[weak])
    decayed = family_scores(aligned[weak], _decayed_families()).max(axis=(1, 2))
    # A working gene is a confident fit, with two exceptions: an organelle's AU-rich gene, and a clear member
    # of a family that departs from the average tRNA, as Staphylococcus's tRNA-Gly for the cell wall does.
    au_rich = np.isin(aligned[weak], (A, U)).sum(axis=1) > np.isin(aligned[weak], (C, G)).sum(axis=1)
    too_weak = scores[weak] < CONFIDENT * (1 - au_rich * organelle_weight(sizes[weak]))
    too_weak &= ~reduced[weak] & (fits["fragment"][weak] == 0)
    too_weak &= (working < np.maximum(CONFIDENT, decayed + _MIN_LOG_ODDS)) | (fits["intron_length"][weak] > 0)
    pseudogene = weak.copy()
    pseudogene[weak] = too_weak | (decayed > np.maximum(working + _MIN_LOG_ODDS, fits["score"][weak]))
    return np.asarray(pseudogene)


@cache
def _decayed_families() -> Families:
    """The families of eukaryotes, after random mutation."""
    unpaired, pairs = (np.exp2(scores[[LINEAGES.index("eukaryote")]] / BIT) for scores in bundled_families())
    unpaired[..., :N] = _mutate(unpaired[..., :N], axis=-1)
    by_bases = _mutate(_mutate(pairs.reshape(*pairs.shape[:-1], N, N), axis=-1), axis=-2)
    odds = unpaired + _ODDS_FLOOR, by_bases.reshape(pairs.shape)
    return Families(*(np.rint(BIT * np.log2(part)).astype(np.int16) for part in odds))


def _mutate(odds: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    return np.asarray((1 - _MUTATED) * odds + _MUTATED * odds.mean(axis, keepdims=True))
