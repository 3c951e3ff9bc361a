"""Weigh the evidence that a record is an animal's mitochondrial DNA, and lower its thresholds to match.

The evidence is the score of the best fit of each isotype. The more that the other isotypes give, the further
a fit's threshold falls: from that of any record to that of a genome which is known to hold each isotype once.
"""

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Indices
from dihydro.trna.animals import ANY_ISOTYPE
from dihydro.trna.profile import BIT, clade_and_isotype
from dihydro.trna.search.fits import IMPOSSIBLE, Fits, joined
from dihydro.trna.search.overlaps import non_overlapping
from dihydro.trna.search.strands import Strands, junction_costs
from dihydro.trna.shapes import REDUCED

_USUAL_GENOME, _SMALL_GENOME = 16_000, 13_000  # bases
# What a fit scores beyond this is evidence. Other DNA of that size has over 5 bits of it once in 50 times.
_CHANCE_SCORE = 8 * BIT
# With this much evidence a threshold is at its lowest. Bacterial and nuclear DNA reach 13 bits, and the
# oddest nematodes about this much.
_FULL_EVIDENCE = 30 * BIT
_LOWEST_THRESHOLD = 6 * BIT  # about the best that chance gives an isotype in a whole genome
# In a piece of a genome most isotypes have no true gene to beat the chance fits, so the threshold gains this.
_PARTIAL_GENOME_COST = 12 * BIT
_SAME_SCORE = 2 * BIT  # a repeat of a gene scores within this of it. Only their surroundings differ
_REDUCED_HANDICAP = 4 * BIT  # the reduced kind has many schemes to pick from, so it must beat others by this


def evidence_by_isotype(strands: Strands, fits: Fits, others: Fits) -> tuple[Indices, Indices]:
    """The row of the best fit of each record and isotype, in that order, and the evidence that it gives.

    A fit does not count where one of the `others`, which are not reduced, explains its bases better.
    """
    both = joined([fits, others])
    rows = non_overlapping(strands, both, both["score"] + _REDUCED_HANDICAP * (both["scheme"] < REDUCED))
    rows = rows[rows < len(fits)]
    rows = rows[np.unique(_isotype_keys(strands, fits[rows]), return_index=True)[1]]
    sizes = strands.targets["size"][fits["target"][rows]]
    return rows, (fits["score"][rows] - _CHANCE_SCORE - _size_costs(sizes)).clip(min=0)


class Evidence:
    """The evidence in a first set of fits, by which those and later ones are judged."""

    def __init__(self, strands: Strands, fits: Fits, others: Fits, from_cox1: Indices) -> None:
        rows, evidence = evidence_by_isotype(strands, fits, others)
        self._strands = strands
        self._by_record = from_cox1.copy()
        np.add.at(self._by_record, strands.targets["record"][fits["target"][rows]], evidence)
        # One more key ends the sorted list, for look-ups that miss.
        self._keys = np.append(_isotype_keys(strands, fits[rows]), np.iinfo(np.int64).max)
        self._by_key = np.append(evidence, 0)

    def best(self, fits: Fits, slack: int) -> Fits:
        """The fits that no better one overlaps, with new net scores, down to `slack` below the threshold."""
        keys = _isotype_keys(self._strands, fits)
        supported = np.maximum(fits["net_score"], self._net_scores(fits, keys))
        # A fit whose isotype has a better gene elsewhere must pass alone, and may then lose its place.
        alone = np.zeros(len(fits), np.bool_)
        while True:
            net_scores = np.where(alone, fits["net_score"], supported)
            taken = non_overlapping(self._strands, fits, net_scores)
            taken = taken[net_scores[taken] > -slack]
            surplus = taken[_is_surplus(keys[taken], fits["score"][taken])]
            if alone[surplus].all():
                chosen = fits[taken]
                chosen["net_score"] = net_scores[taken]
                return chosen
            alone[surplus] = True

    def _net_scores(self, fits: Fits, keys: Indices) -> Indices:
        """Each fit's score less the threshold that its record's other isotypes give it."""
        targets, nearest = self._strands.targets[fits["target"]], np.searchsorted(self._keys, keys)
        from_isotype = self._by_key[nearest] * (self._keys[nearest] == keys)
        from_others = self._by_record[targets["record"]] - from_isotype
        thresholds = _LOWEST_THRESHOLD + np.maximum(0, _FULL_EVIDENCE - from_others)
        thresholds += _size_costs(targets["size"]) + junction_costs(targets)
        thresholds += np.interp(targets["size"], [0, _SMALL_GENOME], [_PARTIAL_GENOME_COST, 0]).astype(int)
        expected = (clade_and_isotype(fits["scheme"])[1] != ANY_ISOTYPE) & (fits["fragment"] == 0)
        return np.where(expected, fits["score"] - thresholds, IMPOSSIBLE)


def _is_surplus(keys: Indices, scores: Indices) -> NDArray[np.bool_]:
    """Which fits, given best first, are neither the first of their record and isotype nor a repeat of it."""
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(abs(scores - scores[firsts[groups]]) > _SAME_SCORE)


def _isotype_keys(strands: Strands, fits: Fits) -> Indices:
    """One number for each pair of record and isotype."""
    records, isotypes = strands.targets["record"][fits["target"]], clade_and_isotype(fits["scheme"])[1]
    return np.asarray(records * (ANY_ISOTYPE + 1) + isotypes)


def _size_costs(sizes: Indices) -> Indices:
    """A bit for each time that a record is twice as long as the usual genome."""
    return np.asarray(np.rint(BIT * np.log2(np.maximum(sizes, _USUAL_GENOME) / _USUAL_GENOME)), np.int64)
