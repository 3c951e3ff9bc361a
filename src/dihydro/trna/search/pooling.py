"""Let the mitochondrial tRNAs of a record vouch for each other.

The more of them a record shows, the further their bar sinks: from that of any record of its size to that of a
genome which is known to hold one tRNA of each isotype.
"""

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Indices
from dihydro.trna.animals import ANY_ISOTYPE
from dihydro.trna.profile import BIT, Table, clade_and_isotype
from dihydro.trna.search.fits import HOPELESS
from dihydro.trna.search.overlaps import winners
from dihydro.trna.search.strands import Strands, joined, seam_costs
from dihydro.trna.shapes import REDUCED

_GENOME, _SMALL_GENOME = 16_000, 13_000  # the usual size, and about the least
# What a fit scores beyond this is evidence. Other DNA of that size has over 5 bits once in 50 times.
_CHANCE = 8 * BIT
# With this much evidence from the rest of its record, a fit's bar has sunk all the way. Bacterial and nuclear
# DNA reach 13 bits, and the oddest nematodes about this much.
_CONVINCING = 30 * BIT
_POOLED_BAR = 6 * BIT  # about the best that chance gives an isotype in a whole genome
# In a piece of a genome most isotypes have no true gene to beat the chance fits, so the bar gains this.
_IN_A_PIECE = 12 * BIT
_SAME_SCORE = 2 * BIT  # a repeat of a gene scores within this of it. Only their surroundings differ
# The reduced kind has many schemes to pick from, so it must win by this to show that a tRNA is odd.
_FULL_KIND_EDGE = 4 * BIT


def evidence_by_isotype(strands: Strands, fits: Table, others: Table) -> tuple[Indices, Indices]:
    """What speaks for records being an animal's mitochondrial DNA: rows of `fits`, and a score for each.

    Only the best of an isotype counts, so a repeat says little, and none that `others` explain better.
    """
    both = joined([fits, others])
    rows = winners(strands, both, both["score"] + _FULL_KIND_EDGE * (both["scheme"] < REDUCED))
    rows = rows[rows < len(fits)]
    rows = rows[np.unique(_slots(strands, fits[rows]), return_index=True)[1]]
    sizes = strands.texts["size"][fits["text"][rows]]
    return rows, (fits["score"][rows] - _CHANCE - _more_places(sizes)).clip(min=0)


class Pool:
    """The bars of records' fits, as a first set of fits shows them."""

    def __init__(self, strands: Strands, fits: Table, others: Table, other_evidence: Indices) -> None:
        """`other_evidence` is by record."""
        rows, evidence = evidence_by_isotype(strands, fits, others)
        self._strands = strands
        self._by_record = other_evidence.copy()
        np.add.at(self._by_record, strands.texts["record"][fits["text"][rows]], evidence)
        # The rows come in the order of their slots. One more slot ends the list, for searches that miss.
        self._slots = np.append(_slots(strands, fits[rows]), np.iinfo(np.int64).max)
        self._by_slot = np.append(evidence, 0)

    def merits(self, fits: Table) -> Indices:
        """Each fit's score less the bar that its record's other isotypes give it."""
        texts, slots = self._strands.texts[fits["text"]], _slots(self._strands, fits)
        nearest = np.searchsorted(self._slots, slots)
        own = self._by_slot[nearest] * (self._slots[nearest] == slots)
        doubt = np.maximum(0, _CONVINCING - (self._by_record[texts["record"]] - own))
        bars = _POOLED_BAR + doubt + _more_places(texts["size"]) + seam_costs(texts)
        bars += np.interp(texts["size"], [0, _SMALL_GENOME], [_IN_A_PIECE, 0]).astype(np.int64)
        expected = (clade_and_isotype(fits["scheme"])[1] != ANY_ISOTYPE) & (fits["fragment"] == 0)
        return np.where(expected, fits["score"] - bars, HOPELESS)

    def best(self, fits: Table, slack: int = 0) -> Table:
        """The fits that no better one overlaps and that come within `slack` of a bar, with their merits."""
        pooled, slots = self.merits(fits), _slots(self._strands, fits)
        # A fit of an isotype that has a better gene elsewhere must pass alone, and may then lose its place.
        second = np.zeros(len(fits), np.bool_)
        while True:
            merits = np.where(second, fits["merit"], np.maximum(fits["merit"], pooled))
            taken = winners(self._strands, fits, merits)
            taken = taken[merits[taken] > -slack]
            rivalled = taken[_is_rivalled(slots[taken], fits["score"][taken])]
            if second[rivalled].all():
                chosen = fits[taken]
                chosen["merit"] = merits[taken]
                return chosen
            second[rivalled] = True


def _is_rivalled(slots: Indices, scores: Indices) -> NDArray[np.bool_]:
    """Which fits, given best first, are neither the first of their slot nor a repeat of it."""
    _, firsts, slot_of = np.unique(slots, return_index=True, return_inverse=True)
    return np.asarray(abs(scores - scores[firsts[slot_of]]) > _SAME_SCORE)


def _slots(strands: Strands, fits: Table) -> Indices:
    """A number for each record and isotype."""
    records, isotypes = strands.texts["record"][fits["text"]], clade_and_isotype(fits["scheme"])[1]
    return np.asarray(records * (ANY_ISOTYPE + 1) + isotypes)


def _more_places(sizes: Indices) -> Indices:
    """A bit for each time that a record is twice as long as the usual genome."""
    return np.asarray(np.rint(BIT * np.log2(np.maximum(sizes, _GENOME) / _GENOME)), np.int64)
