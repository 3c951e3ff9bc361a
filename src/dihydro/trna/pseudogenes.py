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
from dihydro.trna.profile import BIT, Table
from dihydro.trna.search.bars import CERTAIN, organelle_share
from dihydro.trna.search.whole import intron_costs
from dihydro.trna.shapes import IRREGULAR, REDUCED, STANDARD

_SOUND = 48 * BIT  # 99 in 100 nuclear genes of the gene sets score more, apart from what an intron costs
# A record that is little more than one tRNA was picked as one, whatever its score: a mutant, say. The limit
# is half of `_SOUND` at this flank, and nearly all of it at three times as much.
_HALF_FLANK = 50
_MUTATED = 0.15  # the share of bases that have changed in a copy: as many as leave it just recognisable
_ANYTHING = 0.01  # the odds of a base that a family lacks, or of lacking one
# By how much a decayed copy must be the better explanation. Working genes of odd bacteria reach 6 bits.
_CLEARLY = 10 * BIT
# No family describes a reduced tRNA. By chance, one scores up to about this as a decayed copy.
_REDUCED_BY_CHANCE = 50 * BIT


def are_pseudogenes(fits: Table, aligned: Bases, texts: Table) -> NDArray[np.bool_]:
    """`texts` are those that the fits lie in, one for each."""
    sizes, records = texts["size"], np.unique(texts["record"], return_inverse=True)[1]
    flanks = (sizes - (fits["end"] - fits["start"])).clip(min=0).astype(np.float64)
    scores = fits["score"] + intron_costs(fits["intron_length"])
    reduced = fits["scheme"] >= REDUCED
    has_family = np.isin(fits["scheme"], (STANDARD, IRREGULAR)) | reduced  # selenocysteine tRNA has none
    weak = has_family & (scores < _SOUND * flanks**4 / (flanks**4 + _HALF_FLANK**4))
    weak &= ~(in_animal_mitochondrion(reduced, records) & (np.bincount(records)[records] > 1))
    if not weak.any():
        return weak

    working = family_scores(aligned[weak], bundled_families()).max(axis=(1, 2))
    working = np.maximum(working, _REDUCED_BY_CHANCE * reduced[weak])
    decayed = family_scores(aligned[weak], _decayed_families()).max(axis=(1, 2))
    # Whatever it resembles, no working gene is uncertain, but for an organelle's AU-rich one.
    au_rich = np.isin(aligned[weak], (A, U)).sum(axis=1) > np.isin(aligned[weak], (C, G)).sum(axis=1)
    uncertain = (
        ~reduced[weak]
        & (fits["fragment"][weak] == 0)
        & (scores[weak] < CERTAIN * (1 - au_rich * organelle_share(sizes[weak])))
    )
    pseudogene = weak.copy()
    pseudogene[weak] = uncertain | (decayed > np.maximum(working + _CLEARLY, fits["score"][weak]))
    return np.asarray(pseudogene)


@cache
def _decayed_families() -> Families:
    """The families of eukaryotes, after random mutation."""
    unpaired, pairs = (np.exp2(scores[[LINEAGES.index("eukaryote")]] / BIT) for scores in bundled_families())
    unpaired[..., :N] = _mutate(unpaired[..., :N], axis=-1)
    by_bases = _mutate(_mutate(pairs.reshape(*pairs.shape[:-1], N, N), axis=-1), axis=-2)
    odds = unpaired + _ANYTHING, by_bases.reshape(pairs.shape)
    return Families(*(np.rint(BIT * np.log2(own)).astype(np.int16) for own in odds))


def _mutate(odds: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    return np.asarray((1 - _MUTATED) * odds + _MUTATED * odds.mean(axis, keepdims=True))
