"""Where a search starts: at seeds, the places where a short word such as a T-loop scores well enough."""

from typing import NamedTuple

import numpy as np

from dihydro.kernels import kernel
from dihydro.sequences import Bases, Indices
from dihydro.trna.profile import Profile, Scores, StructuredArray
from dihydro.trna.search.strands import Strands, is_wrapped
from dihydro.trna.search.thresholds import Thresholds

Seeds = StructuredArray
SEED = np.dtype([("target", "i8"), ("at", "i8"), ("score", "i8")])


class SeedTable(NamedTuple):
    """The score of every word of one length."""

    scores: Scores  # by the word's bases, two bits each. An unknown base is read as A
    length: int
    to_seed: int  # from the word's last base to the place that is reported


class Search(NamedTuple):
    """What every stage of a search is given."""

    strands: Strands
    thresholds: Thresholds
    profile: Profile
    d_arms: SeedTable
    t_loops: SeedTable
    anticodon_loops: SeedTable
    known_mitochondrial: bool = False  # the user says that the records are


def find_seeds(strands: Strands, table: SeedTable, first: Indices, end: Indices, minimum: Indices) -> Seeds:
    """The seeds from `first` up to `end` that score at least `minimum`. These three are given by target."""
    targets = strands.targets
    wrapped = is_wrapped(targets)
    first = np.where(wrapped, np.maximum(first, targets["start"] + targets["wrap"]), first)
    end = np.where(wrapped, np.minimum(end, targets["end"] - targets["wrap"]), end)
    seeds, room = np.empty(0, SEED), len(strands.bases) // 16 + 1 if (first < end).any() else 0
    while room > len(seeds):
        seeds = np.empty(room, SEED)
        room = _scan(strands.bases, table, first, end, minimum, seeds)
    return seeds[:room]


@kernel
def _scan(bases: Bases, table: SeedTable, first: Indices, end: Indices, minima: Indices, seeds: Seeds) -> int:
    """Fill `seeds` as far as there is room, and count them all."""
    scores, mask, found = table.scores, len(table.scores) - 1, 0
    for target in range(len(first)):
        start, minimum, word = first[target], minima[target], 0
        if start >= end[target]:
            continue
        for at in range(start - table.length + 1, end[target]):
            # Unsigned indices spare Numba's check for negative ones.
            word = (word << 2 | bases[np.uint64(at - table.to_seed)] & 3) & mask
            score = scores[np.uint64(word)]
            if score >= minimum and at >= start:
                if found < len(seeds):
                    seed = seeds[found]
                    seed["target"], seed["at"], seed["score"] = target, at, score
                found += 1
    return found
