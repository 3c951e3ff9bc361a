"""Relatives on both sides of a fold: those to withhold from its training, and those that remain."""

import numpy as np

from dihydro.sequences import Indices
from dihydro.training.comparing import Mask
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.splits.groups import genera, labelled, like_any
from dihydro.training.splits.similarity import Likeness
from dihydro.training.splits.similarity import families as find_families
from dihydro.training.splits.split import NEVER_TESTED


def same_genus(data: Dataset, folds: Indices) -> dict[int, Mask]:
    """For each fold, the untested records of the genera that it tests."""
    names, untested = genera(data), folds == NEVER_TESTED
    return {fold: untested & np.isin(names, names[folds == fold]) for fold in range(folds.max() + 1)}


def similar(data: Dataset, folds: Indices, families: Indices, likeness: Likeness) -> dict[int, Mask]:
    """For each fold, the other records that are like one that it tests."""
    found = {}
    for fold in range(folds.max() + 1):
        tested = folds == fold
        candidates = ~tested
        if data.kind == "windows":  # unlike tRNAs, windows of different families cannot be alike
            candidates &= (folds == NEVER_TESTED) | np.isin(families, families[tested])
        found[fold] = like_any(data, candidates, tested, likeness)
    return found


def like_training(data: Dataset, folds: Indices, withheld: dict[int, Mask], likeness: Likeness) -> Mask:
    """Which tested records are like a labelled one that their fold learns from."""
    found, teaching = np.zeros(len(folds), np.bool_), labelled(data)
    for fold in range(folds.max() + 1):
        tested = folds == fold
        found |= like_any(data, tested, teaching & ~(tested | withheld.get(fold, False)), likeness)
    return found


def like_any_other(data: Dataset, folds: Indices, families: Indices, likeness: Likeness) -> Mask:
    """Answer `like_training` for a jackknife, in which the rest of a record's family is always learned."""
    tested = folds != NEVER_TESTED
    found = like_any(data, tested, ~tested & labelled(data), likeness)
    found[tested] |= np.bincount(families[tested])[families[tested]] > 1
    if data.kind == "molecules":
        by_core = find_families([data.trna_cores[i] for i in np.flatnonzero(tested)], likeness=likeness)
        found[tested] |= np.bincount(by_core)[by_core] > 1
    return found
